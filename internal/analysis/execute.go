package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vitest-mcp/vitest-mcp/internal/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/vitest"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// results are the answers for a set of specs, run or reused.
type results struct {
	specs     map[vitest.Spec]*result
	unhandled []vitest.Error
	// plain is the coverage of the specs that were not recorded.
	plain []*istanbul.File
}

type result struct {
	*vitest.FileResult
	// entry is nil if the run was not recorded. It is in the ledger only if it may be reused.
	entry             *entry
	reused, untracked bool
}

// plan is what is known of a set of specs before any of them runs.
type plan struct {
	*results
	pending []vitest.Spec
}

func (s *session) plan(specs []vitest.Spec, counts func(file string) bool) (*plan, error) {
	reused, err := s.reuse(specs, counts)
	if err != nil {
		return nil, err
	}
	p := &plan{results: &results{specs: make(map[vitest.Spec]*result, len(specs))}}
	for _, spec := range specs {
		if reused[spec] == nil {
			p.pending = append(p.pending, spec)
			continue
		}
		file, err := reused[spec].result()
		if err != nil {
			return nil, err
		}
		p.specs[spec] = &result{FileResult: file, entry: reused[spec], reused: true}
		s.noteResult(file)
	}
	s.slowestFirst(p.pending)
	return p, nil
}

// slowestFirst orders specs so that no long one is left to run alone at the end. As in Vitest, those that have never
// run come first, by size.
func (s *session) slowestFirst(specs []vitest.Spec) {
	weight := memoize(func(spec vitest.Spec) float64 {
		if millis, ok := s.ledger.History.Millis[spec]; ok {
			return millis
		}
		const unknown = 1e12
		if info, err := os.Stat(spec.File); err == nil {
			return unknown + float64(info.Size())
		}
		return unknown
	})
	slices.SortStableFunc(specs, func(a, b vitest.Spec) int { return cmp.Compare(weight(b), weight(a)) })
}

// execute runs what is pending, records it, and keeps what may be reused.
func (s *session) execute(p *plan, onFile func(*vitest.FileResult)) error {
	if len(p.pending) == 0 {
		return nil
	}
	// The test files count byte for byte, and may have been saved a moment ago.
	for _, spec := range p.pending {
		s.view.Digest(inputs.File.Of(spec.File))
	}
	ran, err := s.run(vitest.Run{Specs: p.pending, Record: true, Coverage: s.measuring != nil}, onFile)
	if ran == nil {
		return err
	}
	p.unhandled, p.plain = ran.Unhandled, ran.Coverage
	for spec, file := range ran.Files {
		p.specs[spec] = &result{FileResult: file}
	}
	s.record(p.results, ran)
	if err != nil {
		return err
	}
	if err := s.checkRecorded(ran); err != nil {
		return err
	}
	return s.outline(s.modulesOf(p.results), false)
}

// checkRecorded makes sure that no passing test file's hits are missing, or taken for another's.
func (s *session) checkRecorded(ran *vitest.Ran) error {
	records := map[vitest.Spec]int{}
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

// run has the driver run specs, and notes which failed.
func (s *session) run(request vitest.Run, onFile func(*vitest.FileResult)) (*vitest.Ran, error) {
	driver, err := s.driver()
	if err != nil {
		return nil, err
	}
	s.ranTests = true
	inBrowser := slices.ContainsFunc(request.Specs, func(spec vitest.Spec) bool { return s.projectOf(spec).Browser })
	if inBrowser || len(request.TypeSpecs) > 0 {
		s.workspace.host.spent = true
	}
	done, total := 0, len(request.Specs)+len(request.TypeSpecs)
	s.progress("running tests", 0, total)
	ran, err := driver.Run(s.ctx, request, func(file *vitest.FileResult) {
		done++
		s.progress("running tests", done, total)
		if onFile != nil {
			onFile(file)
		}
	})
	if ran != nil {
		s.workspace.host.spent = s.workspace.host.spent || ran.Spent
		s.noteRun(ran)
	}
	return ran, err
}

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

func (s *session) whyNotKept(r *result, unhandled []vitest.Error) string {
	if r.Failed() {
		return "it failed"
	}
	if slices.ContainsFunc(unhandled, func(e vitest.Error) bool { return e.File == r.File || e.File == "" }) {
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
