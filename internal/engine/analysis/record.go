package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// record turns the run's records into entries.
func (s *session) record(into *results, ran *vitest.Ran) {
	ids := make([]inputs.Digest, len(ran.Records.Loads))
	for i := range ids {
		ids[i] = s.ledger.addLoad(&ran.Records.Loads[i])
	}
	for _, record := range ran.Records.Tests {
		r := into.specs[record.Spec]
		if r == nil {
			continue
		}
		r.entry, r.untracked = &entry{Groups: s.addGroups(record.Inputs)}, record.Untracked != ""
		for _, at := range record.Loads {
			r.entry.Loads = append(r.entry.Loads, ids[at])
		}
		if reason := cmp.Or(record.Untracked, s.whyNotKept(r, ran.Unhandled)); reason != "" {
			s.log.Debug("not kept", "test", s.relative(record.File), "project", record.Project, "because", reason)
		} else if text, err := json.Marshal(r.FileResult, lenient); err == nil {
			r.entry.Result = text
			s.ledger.promote(record.Spec, r.entry)
		}
	}
}

func (s *session) whyNotKept(r *result, unhandled []testrun.Error) string {
	if r.Failed() {
		return "it failed"
	}
	if slices.ContainsFunc(unhandled, func(e testrun.Error) bool { return e.File == r.File || e.File == "" }) {
		return "an error went unhandled"
	}
	for _, id := range r.entry.Groups {
		for _, seen := range s.ledger.Groups[id] {
			if seen.Digest == 0 {
				_, name := seen.Input.Split()
				return s.relative(name) + " changed while it ran, or cannot be tracked"
			}
		}
	}
	for _, id := range r.entry.Loads {
		if load := s.ledger.Loads[id]; load.Module != "" && !isSettled(s.workspace.host.files[load.File]) {
			return s.relative(load.File) + " changed while it ran"
		}
	}
	return ""
}

// addGroups stores inputs by package, since most test files load the same files of the same packages.
func (s *session) addGroups(list []inputs.Input) []inputs.Digest {
	slices.Sort(list)
	byPackage := map[string][]inputs.Input{}
	for _, in := range list {
		_, name := in.Split()
		dir := packageDir(name)
		if dir != "" && byPackage[dir] == nil {
			byPackage[dir] = []inputs.Input{inputs.Manifest.Of(dir + "/package.json")}
		}
		byPackage[dir] = append(byPackage[dir], in)
	}
	var ids []inputs.Digest
	for _, dir := range slices.Sorted(maps.Keys(byPackage)) {
		seen := s.settle(byPackage[dir])
		ids = append(ids, s.ledger.addGroup(seen))
		if !isSettled(seen) && dir != "" && !strings.HasPrefix(path.Base(dir), ".") {
			s.overtaken[dir] = true // It is being installed again.
		}
		for _, each := range seen {
			// Vite remembers how an import resolved, and a spare worker holds the packages that it has loaded.
			if _, known := s.workspace.host.pinned[each.Input]; !known && (dir != "" || each.Input.DecidesImports()) {
				s.workspace.host.pinned[each.Input] = each.Digest
			}
		}
	}
	return ids
}

// packageDir returns the directory of the installed package that holds a file, or "".
func packageDir(file string) string {
	const modules = "/node_modules/"
	at := strings.LastIndex(file, modules)
	if at < 0 {
		return ""
	}
	rest := file[at+len(modules):]
	parts := strings.SplitN(rest, "/", 3)
	return file[:at+len(modules)] + strings.Join(parts[:min(len(parts), 1+count(strings.HasPrefix(rest, "@")))], "/")
}

// checkRecorded makes sure that no passing test file's hits are missing, or taken for another's.
func (s *session) checkRecorded(ran *vitest.Ran) error {
	records := map[testrun.Spec]int{}
	for _, record := range ran.Records.Tests {
		records[record.Spec]++
	}
	for spec, file := range ran.Files {
		if records[spec] != 1 && !file.Failed() && len(ran.Unhandled) == 0 && s.whyPlain(spec) == "" {
			s.untracked = "a test file left no record of its own"
			return fmt.Errorf("%s passed, but its coverage was not taken: check that the config runs each test file by itself, with Vitest's own runner", s.relative(spec.File))
		}
	}
	return nil
}

// modulesOf returns the keys of the modules that the results hold hits of, but for their own test files.
func (s *session) modulesOf(results *results) []string {
	keys := map[string]bool{}
	for spec, r := range results.specs {
		if r.entry == nil {
			continue
		}
		for _, id := range r.entry.Loads {
			if load := s.ledger.Loads[id]; load.Module != "" && load.File != spec.File && len(load.Scripts) > 0 {
				keys[load.Module] = true
			}
		}
	}
	return slices.Collect(maps.Keys(keys))
}
