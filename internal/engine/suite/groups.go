package suite

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/host"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/installed"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// grouper stores the inputs of one run by package, since most test files load the same files of the same packages.
type grouper struct {
	turn  *turn.Turn
	reply host.Reply
	// loadedByNode holds the scripts that Node loaded by itself, for any of the test files.
	loadedByNode map[string]bool
}

// listedKinds returns the kinds of worker whose preloaded files are as the ledger has them, and drops the rest.
func listedKinds(t *turn.Turn) []string {
	preloads := t.Ledger.Setup.Preloads
	maps.DeleteFunc(preloads, func(_ string, groups []inputs.Digest) bool {
		return slices.ContainsFunc(
			groups,
			func(id inputs.Digest) bool { return t.View().FirstChange(t.Ledger.Groups[id]) != "" },
		)
	})
	return slices.Collect(maps.Keys(preloads))
}

func newGrouper(t *turn.Turn, reply host.Reply, records *vitest.Records) grouper {
	g := grouper{t, reply, map[string]bool{}}
	for _, record := range records.Tests {
		for _, e := range record.Effects {
			if e.Kind == effects.Load {
				g.loadedByNode[e.Target] = true
			}
		}
	}
	for kind, files := range records.Preloaded {
		files = sets.Filter(files, func(file string) bool {
			return !slices.ContainsFunc(reply.Place().DriverTemps, func(dir string) bool { return fspath.Within(dir, file) })
		})
		slices.Sort(files)
		t.Ledger.Setup.Preloads[kind] = g.add(sets.Map(slices.Compact(files), inputs.File.Of))
	}
	for _, groups := range t.Ledger.Setup.Preloads {
		for _, id := range groups {
			reply.Pin(t.Ledger.Groups[id])
		}
	}
	return g
}

// fill gives a recording its groups.
func (g grouper) fill(rec *recording, workerKind string) {
	list := rec.Inputs
	if rec.Unrepeatable != "" {
		// Its record tells only what it loads, which its own output and the date are taken not to decide.
		list = sets.Filter(list, func(in inputs.Input) bool {
			kind, name := in.Split()
			isOutput := slices.ContainsFunc(rec.Written, func(file string) bool { return fspath.Within(file, name) })
			return kind != inputs.Clock && kind != inputs.Absent && !isOutput
		})
	}
	preloads, listed := g.turn.Ledger.Setup.Preloads[workerKind]
	if !listed {
		rec.unsettled = inputs.Unknown.Of("what Vitest loads for " + workerKind)
	}
	rec.groups = slices.Concat(g.add(list), preloads)
	for _, id := range rec.groups {
		rec.unsettled = cmp.Or(rec.unsettled, inputs.Unsettled(g.turn.Ledger.Groups[id]))
	}
}

// dependencies returns the inputs that say which packages Node finds for the scripts in a package, or outside any.
func (g grouper) dependencies(packageDir string, files []inputs.Seen) []inputs.Input {
	var list []inputs.Input
	for _, seen := range files {
		kind, file := seen.Input.Split()
		if (kind == inputs.File || kind == inputs.Manifest) && (packageDir != "" || g.loadedByNode[file]) {
			for _, name := range g.turn.Ledger.WantedBy(seen) {
				if from := cmp.Or(packageDir, path.Dir(file)); name == installed.AnyPackage {
					list = append(list, inputs.Packages.Of(from))
				} else {
					list = append(list, inputs.Dependency(from, name))
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

// add takes sorted inputs.
func (g grouper) add(list []inputs.Input) []inputs.Digest {
	byPackage := map[string][]inputs.Input{}
	for _, in := range list {
		dir, _ := inputs.PackageOf(in.Path())
		if dir != "" && byPackage[dir] == nil {
			byPackage[dir] = []inputs.Input{inputs.Manifest.Of(dir + "/package.json")}
		}
		byPackage[dir] = append(byPackage[dir], in)
	}
	var ids []inputs.Digest
	for _, dir := range slices.Sorted(maps.Keys(byPackage)) {
		seen := g.reply.Settle(byPackage[dir])
		seen = append(seen, g.reply.Settle(g.dependencies(dir, seen))...)
		ids = append(ids, g.turn.Ledger.AddGroup(seen))
		g.reply.Pin(seen)
		kind, file := inputs.Unsettled(seen).Split()
		if dir != "" && (kind == inputs.File || kind == inputs.Manifest) && !strings.HasPrefix(path.Base(dir), ".") {
			g.turn.Note(host.Trace{Saved: []string{file}}) // Its package is being installed again.
		}
	}
	return ids
}
