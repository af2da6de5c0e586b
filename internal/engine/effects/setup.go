package effects

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// MainProcess judges the effects of one driver, in the order in which they arrive.
type MainProcess struct{ actor }

// NewMainProcess returns the judge of a driver that has just started.
func NewMainProcess(place Place) *MainProcess { return &MainProcess{actor{Place: place}} }

var scratch = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/node_modules/\.(vite|vite-temp|vitest|cache|tmp)(/|$)|\.timestamp-[^/]+$`)
})

// isScratch matches what Vite and its plugins write for themselves, and the kernel's account of the machine.
func (a *actor) isScratch(file string) bool {
	mayMatch := strings.Contains(file, "/node_modules/.") || strings.Contains(file, ".timestamp-")
	return within([]string{"/proc", "/sys"}, file) || a.isPrivate(file) || (mayMatch && scratch().MatchString(file))
}

// withoutScratch drops the effects on scratch files, but for those in node_modules of a caller who means them.
func (a *actor) withoutScratch(list []Effect, meansIt func(caller string) bool) []Effect {
	return sets.Filter(list, func(e Effect) bool {
		isMeant := meansIt(e.caller()) && strings.Contains(e.Target, "/node_modules/.")
		return e.Kind == Resolve || isMeant || !a.isScratch(e.Target)
	})
}

func isProject(caller string) bool { return caller == project }

// Start judges what happened while Vitest started. All that was looked at in the project then went into the config.
func (m *MainProcess) Start(list []Effect) Verdict {
	list = m.withoutBrowser(list)
	v := m.Setup(list)
	for _, e := range list {
		isInstalled := strings.Contains(e.Target+"/", "/node_modules/")
		// The root, and all above it, are there whatever changes.
		mayDiffer := (e.Kind == Read || e.Kind == Check) && !fspath.Within(e.Target, m.Root)
		if mayDiffer && !isInstalled && !m.isScratch(e.Target) && !isDotenv(e.Target) {
			v.SetupInputs = append(v.SetupInputs, m.inputsOf(e)...)
		}
	}
	return v
}

func isDotenv(file string) bool { return strings.HasPrefix(path.Base(file)+".", ".env.") }

// Setup judges what the config and its plugins did later, outside any transform.
func (m *MainProcess) Setup(list []Effect) Verdict {
	return m.judgeSetup(m.withoutScratch(m.withoutBrowser(list), isProject))
}

// withoutBrowser drops what is done to drive the browser of a project in browser mode, which no other project meets.
func (m *MainProcess) withoutBrowser(list []Effect) []Effect {
	return sets.Filter(list, func(e Effect) bool {
		return !m.HasBrowser || slices.Contains(e.By, project) || !slices.ContainsFunc(e.By, browserDrivers.has)
	})
}

// GlobalSetup judges what a global set-up did. What it leaves in a cache directory, it may leave there for the tests.
func (m *MainProcess) GlobalSetup(list []Effect) Verdict {
	return m.judgeSetup(m.withoutScratch(list, func(caller string) bool { return caller != "" && !toolchain.has(caller) }))
}

func (m *MainProcess) judgeSetup(list []Effect) Verdict {
	v := m.judge(list, false)
	v.Inputs, v.SetupInputs = nil, append(v.SetupInputs, v.Inputs...)
	return v
}

// Transform judges what happened while a file was loaded and transformed, and its imports were resolved.
func (m *MainProcess) Transform(file string, list []Effect) Verdict {
	v := m.judge(m.withoutScratch(list, isProject), true)
	if isAbsolute(file) && !m.isScratch(file) {
		v.Inputs = append(v.Inputs, SourceInputs(file)...)
	}
	slices.Sort(v.Inputs)
	v.Inputs = slices.Compact(v.Inputs)
	return v
}

// SourceInputs are those that every transform of a file has.
func SourceInputs(file string) []inputs.Input {
	return []inputs.Input{inputs.File.Of(file), inputs.Scope.Of(path.Dir(file)), inputs.Install.Of(path.Dir(file))}
}

// Search returns the inputs of Vitest's search for test files or for source.
func (m *MainProcess) Search(list []Effect) []inputs.Input {
	var found []inputs.Input
	for _, e := range list {
		switch kind := readKinds[e.Kind]; {
		case kind == "" || kind == inputs.Stamp || kind == inputs.Mode || m.isScratch(e.Target) || m.isGits(e.Target):
		case kind == inputs.Dir:
			found = append(found, searched(e.Target))
		default:
			found = append(found, kind.Of(e.Target))
		}
	}
	return found
}

// searched returns the input of a directory that a glob has listed.
func searched(dir string) inputs.Input {
	if strings.Contains(dir+"/", "/node_modules/") {
		return inputs.Dir.Of(dir)
	}
	return inputs.OwnDir.Of(dir)
}

// isGits reports whether a path lies in the project's .git, which differs between any two checkouts.
func (m *MainProcess) isGits(file string) bool {
	return strings.Contains(strings.TrimPrefix(file, m.Root)+"/", "/.git/")
}

func (m *MainProcess) judge(list []Effect, inTransform bool) Verdict {
	var v Verdict
	rewritten := Rewritten(list)
	list = sets.Filter(list, func(e Effect) bool {
		// SvelteKit looks at the times of its output, and then writes the same again, which gives it new ones.
		isOwnTime := e.Kind == Times && slices.Contains(rewritten, e.Target)
		return !isOwnTime && (!e.writes() || !e.isToolchains())
	})
	m.judgeOutputs(list, &v)
	for _, e := range list {
		if words := m.unseenBy(e); words != "" && !servesTransforms(e) {
			v.noteUnseen(e, words, false)
		}
		read := m.inputsOf(e)
		if e.Kind == List && globbers.has(e.caller()) && read != nil {
			read = []inputs.Input{searched(e.Target)}
		}
		switch whose(e, inTransform) {
		case ofFile:
			v.Inputs = append(v.Inputs, read...)
			if e.Kind == Declare { // A file beside it could take its place.
				v.Inputs = append(v.Inputs, inputs.Dir.Of(path.Dir(e.Target)))
			}
		case ofSetup:
			if e.Kind == List && configFinders.has(e.caller()) {
				v.SetupInputs = append(v.SetupInputs, inputs.Configs.Of(e.Target))
			} else {
				v.SetupInputs = append(v.SetupInputs, read...)
			}
		case ofNobody:
		}
	}
	return v
}

// servesTransforms reports whether a process, thread or add-on is one by which Vitest runs tests and Vite transforms
// their modules. What those are given is known.
func servesTransforms(e Effect) bool {
	_, addon := inputs.PackageOf(e.Target)
	switch e.Kind {
	case Addon:
		return compilers.has(addon)
	case Process, Command: // The loaders of add-ons ask ldd which C library there is.
		return e.isToolchains() || bundlers.has(e.caller()) || path.Base(e.Target) == "ldd" || e.startsSassForVite()
	case Missed: // No stack tells who imports.
		return false
	case Thread:
		return e.isToolchains() || bundlers.has(e.caller())
	default:
		return e.isToolchains()
	}
}

// startsSassForVite reports whether Vite starts the Sass compiler. It then declares each file that the compiler reads.
func (e Effect) startsSassForVite() bool {
	return len(e.By) > 1 && e.By[0] == "sass-embedded" && (e.By[1] == "vite" || e.By[1] == "rolldown-vite")
}

// owner says whose input a read in the main process is.
type owner int

const (
	ofNobody owner = iota
	ofFile
	ofSetup
)

// whose puts a plugin's read down to the whole set-up even during a transform, since a plugin may remember it.
func whose(e Effect, inTransform bool) owner {
	caller := e.caller()
	switch {
	case e.Kind == Resolve || e.Kind == Declare || e.Kind == Mock:
		return ofFile
	case e.Kind == Env || e.Kind == EnvNames || e.Kind == Machine:
		// Vite's loadEnv hands the variables to whoever calls it, so every caller counts.
		return ofSetupIf(len(e.By) > 0 && !e.isToolchains())
	case e.Kind == Clock: // Plugins time their transforms.
		return ofSetupIf(caller == project || (!inTransform && !toolchain.has(caller)))
	case caller == loader:
		return ofSetupIf(e.Kind == Read)
	case isDotenv(e.Target), e.Kind == Read && strings.HasPrefix(path.Base(e.Target), ".postcssrc"):
		return ofSetup
	case !toolchain.has(caller) && (!inTransform || !globbers.has(caller)):
		return ofSetup
	case inTransform && (e.Kind == Read || e.Kind == List || e.Kind == Tree):
		return ofFile
	}
	return ofNobody
}

func ofSetupIf(counts bool) owner {
	if counts {
		return ofSetup
	}
	return ofNobody
}

// compilerConfigs are found by Vite or by a compiler in ways that no probe sees.
var compilerConfigs = []string{"postcss.config", ".postcssrc", ".swcrc", ".browserslistrc"}

// DiscoveryInputs are those that decide which config Vitest finds. It looks in the directories above the root too.
func DiscoveryInputs(root string) []inputs.Input {
	list := []inputs.Input{inputs.Scope.Of(root), inputs.Install.Of(root)}
	stems := slices.Concat(facts.ConfigStems, []string{"vitest.workspace", "vitest.projects"}, compilerConfigs)
	for _, dir := range inputs.Ancestors(root) {
		for _, stem := range stems {
			list = append(list, inputs.Stem.Of(path.Join(dir, stem)))
		}
		list = append(list, inputs.File.Of(path.Join(dir, ".swcrc")), inputs.File.Of(path.Join(dir, ".browserslistrc")))
	}
	return list
}

// ConfigInputs are those that Vite and Vitest read to resolve a config.
func ConfigInputs(config *facts.Config) []inputs.Input {
	list := []inputs.Input{inputs.Program.Of(config.NodePath)}
	for _, vite := range config.Vites {
		list = slices.Concat(list, DiscoveryInputs(vite.Root),
			sets.Map(vite.Files, inputs.File.Of), sets.Map(vite.EnvPrefixes, inputs.EnvPrefix.Of))
		if vite.TakesDirectoryName {
			list = append(list, inputs.Location.Of(""))
		}
		if vite.NamesPackages {
			list = append(list, inputs.OwnPackages.Of(vite.Root))
		}
		for _, suffix := range []string{"", ".local", "." + vite.Mode, "." + vite.Mode + ".local"} {
			if vite.EnvDir != "" {
				list = append(list, inputs.Dotenv.Of(vite.EnvDir+"/.env"+suffix))
			}
		}
	}
	return list
}
