package choose_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/installed"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// world is a project with two test files: cart.test.ts imports cart.ts, and other.test.ts imports other.ts, which
// imports deep.ts.
type world struct {
	graph  choose.Graph
	setup  choose.Setup
	specs  []testrun.Spec
	change choose.Change
}

func key(name string) facts.Key { return facts.NewKey("", "ssr", "/app/"+name) }

func newWorld() *world {
	config := &facts.Config{Root: "/app", Projects: []facts.Project{{Pool: "forks", Isolated: true}}}
	w := &world{graph: choose.Graph{}, setup: choose.Setup{Config: config}}
	w.change.Real = func(file string) string { return strings.Replace(file, "/app/linked/", "/app/real/", 1) }
	for name, imports := range map[string][]string{
		"cart.test.ts": {"cart.ts"}, "cart.ts": nil, "other.test.ts": {"other.ts"}, "other.ts": {"deep.ts"}, "deep.ts": nil,
	} {
		w.add(name, imports...)
	}
	for _, name := range []string{"cart.test.ts", "other.test.ts"} {
		spec := testrun.Spec{File: "/app/" + name}
		w.specs = append(w.specs, spec)
		w.graph[facts.RunKey(spec)] = choose.Node{Module: &facts.Module{File: spec.File, Imports: []facts.Key{key(name)}}}
	}
	return w
}

func (w *world) add(name string, imports ...string) {
	file := "/app/" + name
	w.graph[key(name)] = choose.Node{
		Module: &facts.Module{File: file, Imports: sets.Map(imports, key)},
		Seen:   []inputs.Seen{{Input: inputs.File.Of(file)}},
	}
}

func (w *world) deep() *facts.Module { return w.graph[key("deep.ts")].Module }

func (w *world) deepReads(in inputs.Input) {
	node := w.graph[key("deep.ts")]
	node.Seen = append(node.Seen, inputs.Seen{Input: in})
	w.graph[key("deep.ts")] = node
}

func (w *world) deepReaches(reach installed.Reach) {
	node := w.graph[key("deep.ts")]
	node.Reaches = append(node.Reaches, reach)
	w.graph[key("deep.ts")] = node
}

func (w *world) project() *facts.Project { return &w.setup.Config.Projects[0] }

func (w *world) changes(file choose.ChangedFile) {
	file.Path = "/app/" + file.Path
	w.change.Files = append(w.change.Files, file)
}

// standing says how other.test.ts was chosen: not at all, for certain, or for a doubt.
func standing(candidates []choose.Candidate) string {
	at := slices.IndexFunc(candidates, func(c choose.Candidate) bool { return path.Base(c.File) == "other.test.ts" })
	switch {
	case at < 0:
		return "skipped"
	case candidates[at].Doubt == "":
		return "holds"
	case candidates[at].Blocked:
		return "blocked: " + candidates[at].Doubt
	}
	return candidates[at].Doubt
}

// Each row has cart.ts for its target and as a changed file, and says what becomes of the test that does not import it.
func TestWhichGraphsAreClosed(t *testing.T) {
	const same = "same"
	for name, c := range map[string]struct {
		arrange              func(*world)
		forTarget, forChange string
	}{
		"nothing":      {func(*world) {}, "skipped", same},
		"an import":    {func(w *world) { w.deep().Imports = []facts.Key{key("cart.ts")} }, "holds", same},
		"a source map": {func(w *world) { w.deep().Sources = []string{"/app/cart.ts"} }, "holds", same},
		"a computed import": {
			func(w *world) { w.deep().Computed = true }, "deep.ts imports a computed name", same,
		},
		"an unresolved import": {
			func(w *world) { w.deep().Unresolved = []string{"./gone"} }, "deep.ts imports ./gone, which does not resolve", same,
		},
		"another runtime's module": {func(w *world) { w.deep().Unresolved = []string{"bun:test"} }, "skipped", same},
		"a file's address": {
			func(w *world) { w.deep().Unresolved = []string{"bun:test", "file:///a.js"} },
			"deep.ts imports file:///a.js, which does not resolve", same,
		},
		"a typo":   {func(w *world) { w.deep().Fault = "no" }, "blocked: deep.ts does not transform", same},
		"no graph": {func(w *world) { clear(w.graph) }, "its imports cannot be followed", same},
		"a custom pool": {
			func(w *world) { w.project().Pool = "workers" }, "it runs in the pool workers", same,
		},
		"a preload": {
			func(w *world) { w.project().NodeFlags = "--import tsx" }, "Node preloads a module for it", same,
		},
		"a shared worker": {
			func(w *world) { w.project().Isolated = false }, "skipped", "it is not isolated from the others",
		},
		"web workers": {
			func(w *world) { w.deep().File = "/app/node_modules/@vitest/web-worker/index.js" },
			"node_modules/@vitest/web-worker/index.js loads the files of workers", same,
		},
		"a browser":      {func(w *world) { w.project().Browser = true }, "skipped", "it runs in a browser"},
		"a pure builtin": {func(w *world) { w.deep().Builtins = []string{"path", "util/types"} }, "skipped", same},
		"node:fs": {
			func(w *world) { w.deep().Builtins = []string{"fs/promises"} }, "skipped", "deep.ts imports node:fs/promises",
		},
		"a process whose coverage counts": {func(w *world) {
			w.deep().Builtins, w.setup.Config.Coverage.CoversChildren = []string{"child_process"}, true
		}, "deep.ts imports node:child_process", same},
		"fetch":          {func(w *world) { w.deep().OutsideCall = "fetch" }, "skipped", "deep.ts uses fetch"},
		"a pure package": {func(w *world) { w.deepReaches(installed.Reach{Packages: []string{"zod"}}) }, "skipped", same},
		"a package that reads": {
			func(w *world) { w.deepReaches(installed.Reach{Outside: "glob reads"}) },
			"skipped", "deep.ts imports a package, and glob reads",
		},
		"an autoloader": {
			func(w *world) { w.deepReaches(installed.Reach{Outside: "it loads", Loads: "it loads"}) },
			"deep.ts imports a package, and it loads", same,
		},
		"a copy of the changed package": {func(w *world) {
			w.deepReaches(installed.Reach{Packages: []string{"shop"}})
			w.change.Files[0].Package = "shop"
		}, "skipped", "deep.ts imports a package, and shop is an installed copy of a changed package"},
		"a glob": {
			func(w *world) { w.deepReads("dir:/app/pages") }, "skipped", "deep.ts depends on what a directory holds",
		},
		"ignored output": {func(w *world) {
			w.deepReads("file:/app/dist/index.js")
			w.change.Ignored = map[string]bool{"/app/dist": true}
		}, "skipped", "deep.ts is or is made from output that git ignores"},
		"a transform that reads through a link": {func(w *world) {
			w.deepReads("file:/app/linked/part.ts")
			w.changes(choose.ChangedFile{Path: "real/part.ts"})
		}, "skipped", "holds"},
		"a file that could shadow an import": {func(w *world) {
			w.deepReads("stem:/app/util")
			w.changes(choose.ChangedFile{Path: "util.js", Added: true})
		}, "skipped", "holds"},
		"a module that a test wrote": {func(w *world) { w.change.Written = []string{"/app/deep.ts"} }, "skipped", "holds"},
		"prose":                      {func(w *world) { w.changes(choose.ChangedFile{Path: "README.md"}) }, "skipped", same},
		"a module named like a licence": {
			func(w *world) { w.changes(choose.ChangedFile{Path: "licenses.json"}) },
			"skipped", "licenses.json changed, and is no module",
		},
		"JSON that only another test imports": {func(w *world) {
			w.add("cart.ts", "rates.json")
			w.add("rates.json")
			w.changes(choose.ChangedFile{Path: "rates.json"})
		}, "skipped", same},
		"a manifest, even one that is imported": {func(w *world) {
			w.add("package.json")
			w.changes(choose.ChangedFile{Path: "package.json"})
		}, "skipped", "package.json changed, and is no module"},
		"a patch": {
			func(w *world) { w.changes(choose.ChangedFile{Path: "patches/zod.patch"}) },
			"skipped", "patches/zod.patch changed, and is no module",
		},
		"its snapshot": {
			func(w *world) { w.changes(choose.ChangedFile{Path: "__snapshots__/other.test.ts.snap"}) }, "skipped", "holds",
		},
		"another's snapshot": {
			func(w *world) { w.changes(choose.ChangedFile{Path: "__snapshots__/cart.test.ts.snap"}) }, "skipped", same,
		},
		"a deleted module": {
			func(w *world) { w.changes(choose.ChangedFile{Path: "old.ts", Deleted: true}) },
			"skipped", "old.ts is gone, and an import may have found it",
		},
		"a deleted test": {
			func(w *world) { w.changes(choose.ChangedFile{Path: "a.test.ts", Deleted: true}) }, "skipped", same,
		},
		"a link": {
			func(w *world) { w.changes(choose.ChangedFile{Path: "active.ts", IsLink: true}) },
			"skipped", "the link active.ts changed",
		},
		"a trigger": {
			func(w *world) { w.setup.Config.RerunTriggers = []string{"**/cart.*/**"} },
			"skipped", "cart.ts is among forceRerunTriggers",
		},
		"an opaque config": {
			func(w *world) { w.setup.Opaque = "starts git" }, "skipped", "the config or a plugin starts git",
		},
		"a config that reads the change": {
			func(w *world) { w.setup.Inputs = []inputs.Input{"file:/app/cart.ts"} }, "skipped", "the set-up depends on cart.ts",
		},
		"a config that lists a folder above a new file": {func(w *world) {
			w.setup.Inputs = []inputs.Input{"dir:/app/pages"}
			w.changes(choose.ChangedFile{Path: "pages/fr/a.ts", Added: true})
		}, "skipped", "the set-up depends on pages"},
		"a config that lists a folder above an edit": {
			func(w *world) { w.setup.Inputs = []inputs.Input{"dir:/app"} }, "skipped", same,
		},
		"a config that imports a build": {func(w *world) {
			w.setup.Inputs, w.change.Ignored = []inputs.Input{"file:/app/dist/plugin.js"}, map[string]bool{"/app/dist": true}
		}, "skipped", "the set-up reads dist/plugin.js, which git ignores"},
		"an ignored .env": {func(w *world) {
			w.setup.Inputs, w.change.Ignored = []inputs.Input{"file:/app/.env"}, map[string]bool{"/app/.env": true}
		}, "skipped", same},
	} {
		w := newWorld()
		w.changes(choose.ChangedFile{Path: "cart.ts"})
		c.arrange(w)
		if c.forChange == same {
			c.forChange = c.forTarget
		}
		forTarget := choose.ForTarget(w.graph, w.setup.Config, w.specs, choose.Target{"/app/cart.ts": true}, nil)
		if got := standing(forTarget); got != c.forTarget {
			t.Errorf("%s, for a target: %q, want %q", name, got, c.forTarget)
		}
		forChange := choose.ForChange(w.graph, w.setup, w.specs, w.change)
		if got := standing(forChange); got != c.forChange {
			t.Errorf("%s, for a change: %q, want %q", name, got, c.forChange)
		}
		if forTarget[0].Spec != w.specs[0] || forChange[0].Spec != w.specs[0] {
			t.Errorf("%s: the test that imports the subject was skipped", name)
		}
	}
}

func TestWhatATestLoadedOnceItMayLoadAgain(t *testing.T) {
	w := newWorld()
	seenToLoad := map[testrun.Spec]bool{w.specs[1]: true}
	candidates := choose.ForTarget(w.graph, w.setup.Config, w.specs, choose.Target{"/app/cart.ts": true}, seenToLoad)
	if got := standing(candidates); got != "it loaded the target when it last ran" {
		t.Errorf("got %q", got)
	}
}

func TestWhichChangesNeedTypeTests(t *testing.T) {
	for name, want := range map[string]bool{
		"README.md": false, "a.test.ts.snap": false, "a.d.ts": true, "a.graphql": true,
	} {
		if got := (choose.Change{Files: []choose.ChangedFile{{Path: name}}}).NeedsTypeTests(); got != want {
			t.Errorf("%s: %t", name, got)
		}
	}
}

func TestWhichFailuresCount(t *testing.T) {
	doubt := choose.Candidate{Doubt: "open"}
	for name, c := range map[string]struct {
		answer    choose.Answered
		forTarget bool
	}{
		"it imports the target":       {choose.Answered{Recorded: true}, true},
		"it loaded the target":        {choose.Answered{Candidate: doubt, Recorded: true}, true},
		"it did not load the target":  {choose.Answered{Candidate: doubt, Recorded: true, Unrelated: true}, false},
		"what it loaded is not known": {choose.Answered{Candidate: doubt}, true},
		"it cannot have loaded any":   {choose.Answered{Candidate: choose.Candidate{Doubt: "typo", Blocked: true}}, false},
	} {
		c.answer.File = "/app/a.test.ts"
		c.answer.Result = &testrun.FileResult{Spec: c.answer.Spec}
		unhandled := []testrun.Error{{File: c.answer.File}}
		for hasTarget, counts := range map[bool]bool{true: c.forTarget, false: true} {
			outcome, others := choose.Outcome([]choose.Answered{c.answer}, unhandled, hasTarget)
			if outcome.Failed() != counts || (len(others) == 1) == counts || outcome.Ran != 1 {
				t.Errorf("%s, with a target %t: %+v, and apart %v", name, hasTarget, outcome, others)
			}
		}
	}
}

func TestWhoMayHaveClashed(t *testing.T) {
	sharer := choose.Neighbour{Shares: true, Written: []string{"/app/out"}}
	for name, c := range map[string]struct {
		victim, other choose.Neighbour
		want          bool
	}{
		"both share":           {choose.Neighbour{Failed: true, Shares: true}, sharer, true},
		"it passed":            {choose.Neighbour{Shares: true}, sharer, false},
		"the other is pure":    {choose.Neighbour{Failed: true, Shares: true}, choose.Neighbour{}, false},
		"it is pure":           {choose.Neighbour{Failed: true, Inputs: []inputs.Input{"file:/app/a"}}, sharer, false},
		"it reads the output":  {choose.Neighbour{Failed: true, Inputs: []inputs.Input{"file:/app/out/a"}}, sharer, true},
		"it lists what's made": {choose.Neighbour{Failed: true, Inputs: []inputs.Input{"dir:/app"}}, sharer, true},
	} {
		c.victim.File, c.other.File = "victim", "other"
		if rerun, _ := choose.MayHaveClashed([]choose.Neighbour{c.victim, c.other}); (len(rerun) == 1) != c.want {
			t.Errorf("%s: %v", name, rerun)
		}
		c.victim.Altered = true
		rerun, undecidable := choose.MayHaveClashed([]choose.Neighbour{c.victim, c.other})
		if rerun != nil || (len(undecidable) == 1) != c.want {
			t.Errorf("%s, and what it found is altered: %v and %v", name, rerun, undecidable)
		}
	}
}
