// Package facts holds what the driver reports of a config and of modules, as plain values. Paths are absolute, with
// forward slashes.
package facts

import (
	"regexp"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// ConfigStems are the names, less the extension, under which Vitest looks for a config.
var ConfigStems = []string{"vitest.config", "vite.config"}

// Config is what a started Vitest says of its config.
type Config struct {
	Node     string `json:"node"` // the version
	NodePath string `json:"nodePath"`
	Root     string `json:"root"`
	File     string `json:"file"`

	Vites    []Vite    `json:"vites"`
	Projects []Project `json:"projects"`
	// GlobalSetupModules holds the global set-up files, by owner: see [Project].
	GlobalSetupModules map[string][]Key `json:"globalSetupModules"`
	// Support holds the config, set-up and global set-up files.
	Support []string `json:"support"`
	// Hooks names the options that are functions, run in the main process, and can decide a test's result.
	Hooks           []string  `json:"hooks"`
	Reporters       Reporters `json:"reporters"`
	PassWithNoTests bool      `json:"passWithNoTests"`
	// RerunTriggers is forceRerunTriggers.
	RerunTriggers  []string  `json:"rerunTriggers"`
	TeardownMillis float64   `json:"teardownMillis"`
	Coverage       Coverage  `json:"coverage"`
	Abilities      Abilities `json:"abilities"`
	// Temps are the directories that the driver and Vitest make for themselves.
	Temps []string `json:"temps"`
}

// Vite is the Vite config of the root or of a project.
type Vite struct {
	Root string `json:"root"`
	// Files are the config file and the project's files that it imports.
	Files         []string `json:"files"`
	EnvDir        string   `json:"envDir"`
	EnvPrefixes   []string `json:"envPrefixes"`
	Mode          string   `json:"mode"`
	TSConfigPaths bool     `json:"tsconfigPaths"`
	// NamesPackages and TakesDirectoryName are as in [Module], for any of the Files.
	NamesPackages      bool `json:"namesPackages"`
	TakesDirectoryName bool `json:"takesDirectoryName"`
}

// Project describes one of the config's projects.
type Project struct {
	Name string `json:"name"`
	Root string `json:"root"`
	// GlobalSetups are the owners of the global set-ups that its tests need: its own name, and "" for the root.
	GlobalSetups []string `json:"globalSetups"`
	// Environment names the test environment of files that name none. It is empty if globs choose it.
	Environment string `json:"environment"`
	Browser     bool   `json:"browser"`
	Pool        string `json:"pool"`
	Isolated    bool   `json:"isolated"`
	NodeFlags   string `json:"nodeFlags"`
	// NativeImports is set if Node, not Vite, loads its modules.
	NativeImports bool `json:"nativeImports"`
}

// Reporters says which of the config's reporters are in use.
type Reporters struct {
	Attached int `json:"attached"`
	// SeeWholeRun is set if an attached one has a hook that is given all test files at once.
	SeeWholeRun bool `json:"seeWholeRun"`
	// SeeCoverage is set if one is given the coverage.
	SeeCoverage bool     `json:"seeCoverage"`
	LeftOff     []string `json:"leftOff"`
}

// Coverage holds the config's options of the same names.
type Coverage struct {
	Provider          string   `json:"provider"`
	Include           []string `json:"include"`
	Exclude           []string `json:"exclude"`
	ExcludeAfterRemap bool     `json:"excludeAfterRemap"`
	AllowExternal     bool     `json:"allowExternal"`
	// ReportsUntested is set if a run of the whole suite lists the files that no test loads.
	ReportsUntested bool `json:"reportsUntested"`
	// CoversChildren is set if the processes that tests start count towards coverage.
	CoversChildren bool `json:"coversChildren"`
}

// Abilities says what this version of Vitest and Vite allows.
type Abilities struct {
	// Graphs is set if imports can be followed, and Recording if test files can be recorded.
	Graphs    bool `json:"graphs"`
	Recording bool `json:"recording"`
	// Preloading is set if the probes can be set ahead of all other code in a process or a thread.
	Preloading bool `json:"preloading"`
	// IdleCore is set if Vitest leaves a core idle that a run can be asked to use.
	IdleCore bool `json:"idleCore"`
	// GlobsMatchAnywhere is set if the coverage globs are tried anywhere in a file's absolute path.
	GlobsMatchAnywhere bool `json:"globsMatchAnywhere"`
	// MergesAligned is set if coverage is merged as by [istanbul.MergeAligned].
	MergesAligned bool `json:"mergesAligned"`
}

// Project returns the project of a name.
func (c *Config) Project(name string) Project {
	if at := slices.IndexFunc(c.Projects, func(p Project) bool { return p.Name == name }); at >= 0 {
		return c.Projects[at]
	}
	return Project{}
}

// Judges reports whether code of the config's own sees the results of tests, and so may fail them or the run.
func (c *Config) Judges() bool { return c.Reporters.Attached > 0 || len(c.Hooks) > 0 }

// Instruments reports whether only the files that the provider was told of have hits.
func (c *Config) Instruments() bool { return c.Coverage.Provider == "istanbul" }

var preloadFlag = regexp.MustCompile(`(^|\s)(-r\s|--(require|import|(experimental-)?loader|env-file))`)

// Preloads reports whether Node loads a module, or a file of variables, before Vitest starts in a worker.
func (p Project) Preloads() bool { return preloadFlag.MatchString(p.NodeFlags) }

// HasOwnPool reports whether the project runs in a pool that is not one of Vitest's.
func (p Project) HasOwnPool() bool {
	return !p.Browser && !p.UsesVM() && p.Pool != "forks" && p.Pool != "threads"
}

// UsesVM reports whether each test file gets a context of its own in a worker that it shares.
func (p Project) UsesVM() bool { return p.Pool == "vmForks" || p.Pool == "vmThreads" }

// SharesWorkers reports whether one worker runs several test files, each of which may see what the others left.
func (p Project) SharesWorkers() bool { return !p.Isolated || p.UsesVM() }

// Rule is one set of thresholds. Scope is a glob key, or empty.
type Rule struct {
	Scope   string                      `json:"scope"`
	PerFile bool                        `json:"perFile"`
	Limits  map[istanbul.Metric]float64 `json:"limits"`
}

// Admission is what Vitest's own matchers say of a file.
type Admission struct {
	Admitted bool     `json:"admitted"`
	Globs    []string `json:"globs"` // the threshold keys that match it
}

// Yields are what the set-up hands to the tests, as text. They may hold secrets, and are stored only as keyed digests.
type Yields struct {
	// Configs holds each project's resolved config. It comes with the start alone, as do Defines, the values of each
	// project's `define`.
	Configs map[string]string            `json:"configs"`
	Defines map[string]map[string]string `json:"defines"`
	// Provided holds each project's provided values.
	Provided map[string]map[string]string `json:"provided"`
	// Variables holds the variables that the set-up has changed. One that it deleted is nil.
	Variables map[string]*string `json:"variables"`
	// Altered describes the config and the working directory, if a global set-up has changed one of them.
	Altered string `json:"altered"`
}
