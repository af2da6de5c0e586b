package settings

import (
	"fmt"
	"slices"
	"time"
)

// A key is one setting, with each of the ways to give it. The JSON Schema and the manual's table are made from these.
type key struct {
	name  string // in a settings file, with dots between its levels
	flag  string
	short string
	env   string
	kind  *kind
	doc   string
	apply func(*Settings, any) // nil for a key that is read elsewhere, or has no effect
}

var (
	configKey = key{
		flag: "config", short: "c", env: "VITEST_MCP_CONFIG", kind: &pathKind,
		doc: "A settings file that goes ahead of the project's and the home directory's.",
	}
	workingDirKey = key{
		name: "server.workingDirectory", flag: "working-dir", env: "VITEST_MCP_WORKING_DIR", kind: &pathKind,
		doc:   "The server's project root until set_project_root is called.",
		apply: func(s *Settings, v any) { s.WorkingDir = v.(string) },
	}
	verboseKey = key{
		name: "server.verbose", flag: "verbose", short: "v", env: "VITEST_MCP_VERBOSE", kind: &boolKind,
		doc:   "Log the server's work on stderr.",
		apply: func(s *Settings, v any) { s.Verbose = v.(bool) },
	}
	vitestFlagsKey = key{
		name: "vitestFlags", kind: &stringsKind,
		doc:   `Vitest's own flags, such as ["--mode", "unit"]. Those that follow -- on the command line replace them.`,
		apply: func(s *Settings, v any) { s.VitestFlags = v.([]string) },
	}
	allowedPathsKey = key{
		name: "safety.allowedPaths", kind: &pathsKind,
		doc: "The directories in which projects may lie. By default, any.",
	}
)

var keys = []*key{
	{
		name: "testDefaults.format", flag: "format", env: "VITEST_MCP_TEST_FORMAT", kind: &formatKind,
		doc:   "The format of a test run's report. By default a summary when all tests pass, else detailed.",
		apply: func(s *Settings, v any) { s.TestFormat = v.(string) },
	},
	{
		name: "testDefaults.timeout", flag: "timeout", env: "VITEST_MCP_TEST_TIMEOUT", kind: &timeoutKind,
		doc:   "The time limit of a run. By default five minutes over MCP, and none on the command line.",
		apply: func(s *Settings, v any) { s.Timeout = v.(time.Duration) },
	},
	{
		name: "coverageDefaults.format", flag: "coverage-format", kind: &formatKind,
		doc:   "The format of a coverage report. By default detailed for a single file, else a summary.",
		apply: func(s *Settings, v any) { s.CoverageFormat = v.(string) },
	},
	{
		name: "coverageDefaults.exclude", kind: &globsKind,
		doc:   "Files to leave out of coverage when a call names none. Replaces the Vitest config's coverage.exclude.",
		apply: func(s *Settings, v any) { s.CoverageExclude = v.([]string) },
	},
	patchThresholdKey("lines"),
	patchThresholdKey("branches"),
	reportThresholdKey("lines"),
	reportThresholdKey("statements"),
	reportThresholdKey("functions"),
	reportThresholdKey("branches"),
	{
		name: "reuse.vouchFor", kind: &globsKind,
		doc:   "Test files that are reused although they talk to a database or another program. By default none.",
		apply: func(s *Settings, v any) { s.VouchFor = v.([]string) },
	},
	&vitestFlagsKey,
	&allowedPathsKey,
	{
		name: "safety.maxFiles", flag: "max-files", kind: &countKind,
		doc:   fmt.Sprintf("The most files that an MCP reply lists. By default %d.", defaultMaxFiles),
		apply: func(s *Settings, v any) { s.MaxFiles = v.(int) },
	},
	{
		name: "server.allowRootExecution", flag: "allow-root", kind: &boolKind,
		doc:   "Let run_tests take the project root as its target.",
		apply: func(s *Settings, v any) { s.AllowRootExecution = v.(bool) },
	},
	{
		name: "server.keepGlobalSetup", flag: "keep-global-setup", kind: &boolKind,
		doc:   "Leave a global set-up up between runs, in the server and with --watch. By default it runs afresh.",
		apply: func(s *Settings, v any) { s.KeepGlobalSetup = v.(bool) },
	},
	&workingDirKey,
	&verboseKey,
	{
		env: "VITEST_MCP_DEBUG", kind: &boolKind,
		doc:   "Also turns the log on.",
		apply: func(s *Settings, v any) { s.Verbose = s.Verbose || v.(bool) },
	},
	&configKey,
	{
		flag: "cache-dir", kind: &directoryKind,
		doc:   "The cache's place, ahead of VITEST_MCP_CACHE_DIR. It turns reuse on in CI.",
		apply: func(s *Settings, v any) { s.CacheDir = v.(string) },
	},
	{
		env: "VITEST_MCP_DEV_MODE", kind: &boolKind,
		doc:   "Let set_project_root take vitest-mcp's own checkout.",
		apply: func(s *Settings, v any) { s.devMode = v.(bool) },
	},
}

// inertKeys have no effect. They let a settings file written for @djankies/vitest-mcp be used as it is.
var inertKeys = []*key{
	{name: "testDefaults.watchMode", kind: &boolKind},
	{name: "discovery.testPatterns", kind: &stringsKind},
	{name: "discovery.excludePatterns", kind: &stringsKind},
	{name: "discovery.maxDepth", kind: &numberKind},
	{name: "server.validatePaths", kind: &boolKind},
	{name: "safety.requireConfirmation", kind: &boolKind},
	{name: "safety.allowedRunners", kind: &stringsKind},
}

// fileKeys returns the keys that a settings file may hold.
func fileKeys() []*key {
	all := slices.Concat(keys, inertKeys, []*key{
		{name: "$schema", kind: &pathKind, doc: "Where editors find this schema."},
	})
	return slices.DeleteFunc(all, func(k *key) bool { return k.name == "" })
}

func patchThresholdKey(metric string) *key {
	return &key{
		name: "patch.thresholds." + metric, kind: &percentKind,
		doc:   "The share of changed " + metric + " that tests must cover.",
		apply: func(s *Settings, v any) { setThreshold(&s.PatchThresholds, metric, v) },
	}
}

func reportThresholdKey(metric string) *key {
	return &key{
		name: "report.thresholds." + metric, kind: &thresholdKind,
		doc:   "The report command's threshold for " + metric + ".",
		apply: func(s *Settings, v any) { setThreshold(&s.ReportThresholds, metric, v) },
	}
}

func setThreshold(thresholds *map[string]float64, metric string, value any) {
	if *thresholds == nil {
		*thresholds = map[string]float64{}
	}
	(*thresholds)[metric] = value.(float64)
}

// An entry is one key's value from one source.
type entry struct {
	key   *key
	value any
	where string // what to edit, such as `VITEST_MCP_CONFIG` or `/app/.vitest-mcp.json:3: safety.maxFiles`
}

// newEntry checks a value as encoding/json decodes it. Paths in it are relative to dir.
func newEntry(k *key, raw any, where, dir string) (entry, error) {
	value, ok := k.kind.read(raw, dir)
	if !ok {
		return entry{}, entry{value: raw, where: where}.invalid(k.kind.want)
	}
	return entry{key: k, value: value, where: where}, nil
}

func (e entry) invalid(want string) error {
	return fmt.Errorf("%s is %s; give %s", e.where, show(e.value), want)
}

// last returns the entry for k that wins, in entries ordered by rising precedence.
func last(entries []entry, k *key) (entry, bool) {
	for _, e := range slices.Backward(entries) {
		if e.key == k {
			return e, true
		}
	}
	return entry{}, false
}
