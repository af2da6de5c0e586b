package effects

import (
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// TestRun is what is known of one run of a test file.
type TestRun struct {
	testrun.Spec
	// Environment is the test environment's name, such as "jsdom". SawEnvironment is set if the probes were there
	// before it was loaded.
	Environment    string
	SawEnvironment bool
	// Vouched is set if the user vouches for the outside world of this test file.
	Vouched bool
	Effects []Effect
	// Modules are those that Vite loaded for it. Their code is compared apart from the inputs.
	Modules []*facts.Module
	// LateLookups are the imports that were resolved while any test ran, by importer; "" where that is unknown.
	LateLookups map[string][]Effect
}

// WhyNotRecorded says why the probes cannot follow a project's test files one by one, if so.
func WhyNotRecorded(config *facts.Config, p facts.Project) string {
	switch {
	case p.Browser:
		return "it runs in a browser"
	case p.HasOwnPool():
		return "it runs in the pool " + p.Pool
	case p.UsesVM() && !config.Abilities.Preloading:
		return "it runs in the pool " + p.Pool + ", which this Node cannot follow"
	case p.Preloads():
		return "Node preloads a module or a file of variables for it"
	case p.NativeImports:
		return "it runs without Vite's module runner"
	case config.Coverage.CoversChildren:
		return "coverage.autoAttachSubprocess is set"
	case !config.Abilities.Recording:
		return "this version of Vitest or Vite lacks an internal that recording needs"
	}
	return ""
}

// JudgeTest judges a run of a test file. Its inputs come sorted.
func JudgeTest(place Place, config *facts.Config, run TestRun) Verdict {
	var v Verdict
	a := &actor{Place: place, ownsFixedNames: true}
	run.Effects = sets.Filter(run.Effects, func(e Effect) bool { return !e.isVitestsOwnStart() })
	list := slices.Concat(run.Effects, lateLookupsOf(run))
	a.judgeOutputs(list, &v)
	loaded := map[string]bool{}
	for _, e := range list {
		loaded[e.Target] = loaded[e.Target] || e.Kind == Load
	}
	for _, e := range list {
		if words := a.unseenBy(e); words != "" {
			v.noteUnseen(e, words, run.Vouched)
		}
		if e.Kind == Clock && !e.readsDateForItself() {
			v.DateReaders = append(v.DateReaders, strings.TrimSuffix(e.caller(), project))
		}
		// Node looks for the real path of every file that it loads.
		if e.Kind != Check || !loaded[e.Target] {
			v.Inputs = append(v.Inputs, a.testInputsOf(e, run.Project)...)
		}
	}
	if !run.SawEnvironment && !slices.Contains([]string{"node", "jsdom", "happy-dom", "edge-runtime"}, run.Environment) {
		v.refuse("runs in a custom environment, which this Node cannot follow", cureNode)
	}
	v.Found = a.found(run.Effects, v.Written)
	v.Inputs = slices.Concat(v.Inputs, givenInputs(config, run), unseenInputs(config, run))
	slices.Sort(v.Inputs)
	v.Inputs = slices.Compact(v.Inputs)
	return v
}

// isVitestsOwnStart leaves reads in, since the loader's are those of the environment's files.
func (e Effect) isVitestsOwnStart() bool {
	return e.Early && e.Kind != Read && (len(e.By) == 0 || e.isToolchains())
}

// found leaves out a file that was read after the test had written it, and a look for one that it goes on to write.
func (a *actor) found(list []Effect, written []string) []inputs.Input {
	var found []inputs.Input
	var soFar []string
	for _, e := range list {
		switch {
		case e.writes():
			soFar = append(soFar, e.Target)
		case e.Kind == Read && !within(soFar, e.Target), (e.Kind == Check || e.Kind == List) && !within(written, e.Target):
			found = append(found, a.inputsOf(e)...)
		}
	}
	return found
}

func (a *actor) testInputsOf(e Effect, project string) []inputs.Input {
	list := a.inputsOf(e)
	switch dir, _ := inputs.PackageOf(e.Target); {
	case e.Kind == Inject:
		return []inputs.Input{inputs.Provided(project, e.Target)}
	case e.Kind == Define:
		return []inputs.Input{inputs.Defined(project, e.Target)}
	case e.Kind == Resolve:
		return append(list, a.dependencyInputs(e)...)
	case list == nil:
		return nil
	case e.Kind == Env:
		return append(list, inputs.Variable(e.Target))
	case e.Kind == EnvNames:
		return append(list, inputs.VariableNames)
	case e.Kind == Load && dir == "":
		return append(list, inputs.Scope.Of(path.Dir(e.Target)))
	}
	return list
}

func lateLookupsOf(run TestRun) []Effect {
	importers := map[string]bool{}
	for _, m := range run.Modules {
		importers[m.File], importers[""] = true, importers[""] || m.Computed || m.LoadsLate
	}
	var list []Effect
	for importer, lookups := range run.LateLookups {
		if importers[importer] {
			list = append(list, lookups...)
		}
	}
	return list
}

// givenInputs are those that every test file has, whatever it does.
func givenInputs(config *facts.Config, run TestRun) []inputs.Input {
	list := []inputs.Input{
		inputs.File.Of(run.File), inputs.Scope.Of(path.Dir(run.File)), inputs.Node,
		inputs.File.Of("/etc/localtime"), inputs.ResolvedConfig(run.Project), inputs.AmbientVariables, inputs.AlteredProcess,
	}
	for _, vite := range config.Vites {
		if vite.Root == config.Root || vite.Root == config.Project(run.Project).Root {
			list = append(list, sets.Map(vite.Files, inputs.File.Of)...)
		}
	}
	return list
}

// mayDependOnLocation reports whether a test looks as if it needs the checkout's directory to have the name that it
// has.
func mayDependOnLocation(run TestRun) bool {
	var uses, names bool
	for _, m := range run.Modules {
		uses = uses || m.UsesLocation
		names = names || m.TakesDirectoryName || (m.File == run.File && m.NamesCheckout)
	}
	return uses && names
}

// unseenInputs stand in for what a run may have depended on without a probe's seeing it.
func unseenInputs(config *facts.Config, run TestRun) []inputs.Input {
	var list []inputs.Input
	if slices.ContainsFunc(run.Modules, func(m *facts.Module) bool { return m.PassesMeta }) {
		list = append(list, inputs.EnvNames.Of(""), inputs.VariableNames)
	}
	if mayDependOnLocation(run) {
		list = append(list, inputs.Location.Of(""))
	}
	// Unlike an import, the path node_modules/a leads nowhere in a worktree that uses the packages of a checkout above.
	if slices.ContainsFunc(run.Modules, func(m *facts.Module) bool { return m.NamesPackages }) {
		list = append(list, inputs.OwnPackages.Of(config.Root), inputs.OwnPackages.Of(config.Project(run.Project).Root))
	}
	computes := slices.ContainsFunc(run.Modules, func(m *facts.Module) bool { return m.Computed })
	// A plugin answers a computed import, and a hook judges a result, from whatever the set-up has read.
	if computes || config.Judges() {
		list = append(list, inputs.ThisSetup)
	}
	if computes { // The name given to vi.mock may be computed too, and Vitest looks for mocks in the main process.
		list = append(list, inputs.Tree.Of(config.Project(run.Project).Root+"/__mocks__"))
		for _, m := range run.Modules {
			if dir, _ := inputs.PackageOf(m.File); dir == "" && isAbsolute(m.File) {
				list = append(list, inputs.Tree.Of(path.Dir(m.File)+"/__mocks__"))
			}
		}
	}
	return list
}
