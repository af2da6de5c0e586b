// Package settings gathers the user's settings from flags, the environment and settings files,
// and decides which directories may be worked in.
package settings

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// ServerTimeout is the time limit of an MCP call when none is set. The command line then has no limit.
const ServerTimeout = 5 * time.Minute

const defaultMaxFiles = 100

// Settings are the settings in force for one project.
type Settings struct {
	TestFormat         string        // "summary", "detailed", or "" to choose by the result
	CoverageFormat     string        // "summary", "detailed", or "" to choose by the target
	CoverageExclude    []string      // the default of a coverage call's exclude
	Timeout            time.Duration // 0 if not set; see ServerTimeout
	MaxFiles           int           // the most files that an MCP reply lists
	AllowRootExecution bool          // whether run_tests takes the project root as its target
	KeepGlobalSetup    bool          // whether a global set-up stays up between the runs of one process
	VouchFor           []string      // globs of the test files that are reused although they reach outside
	VitestFlags        []string      // Vitest's own flags
	WorkingDir         string        // the server's first project root, absolute; "" if not set
	CacheDir           string        // what --cache-dir names, absolute; "" if not given
	Verbose            bool          // whether to log on stderr

	// ReportThresholds gate the report command, and PatchThresholds the changed lines.
	// Their keys are those of "lines", "statements", "functions" and "branches" that are set.
	ReportThresholds, PatchThresholds map[string]float64

	devMode bool
	fences  []fence
}

// A Loader reads settings. Its zero value has no flags, which suits every command but the server.
type Loader struct {
	flags []entry
}

// Load returns the settings for the project at root, as a [Loader] without flags does.
func Load(root string) (Settings, error) { return new(Loader).Load(root) }

// Load reads the settings for the project at root afresh. It fails if safety.allowedPaths does not admit root,
// so it must come before any of the project's code runs. With root "", it gives the settings of the start-up.
func (l *Loader) Load(root string) (Settings, error) {
	environment, err := readEnvironment()
	if err != nil {
		return Settings{}, err
	}
	overrides := slices.Concat(environment, l.flags)
	home, named, start, err := readStartUpFiles(overrides)
	if err != nil {
		return Settings{}, err
	}

	// The user's own list comes from the highest file that has one. Files in projects add lists that must
	// hold as well, so they can only narrow it.
	s := Settings{MaxFiles: defaultMaxFiles}
	s.addFence(home, named)
	s.addFence(start)
	project := start
	if root != "" {
		if err := s.CheckAllowed(root); err != nil {
			return Settings{}, err
		}
		if project, err = readFirstFile(root, projectFiles); err != nil {
			return Settings{}, err
		}
		s.addFence(project)
		if err := s.CheckAllowed(root); err != nil {
			return Settings{}, err
		}
	}

	s.apply(slices.Concat(home, project, named, overrides))
	return s, nil
}

func (s *Settings) apply(entries []entry) {
	for _, e := range entries {
		if e.key.apply != nil {
			e.key.apply(s, e.value)
		}
	}
}

// The names after the first are those under which @djankies/vitest-mcp finds its settings.
var (
	projectFiles = []string{".vitest-mcp.json", ".vitest-mcp.config.json", "vitest-mcp.json", "vitest-mcp.config.json"}
	homeFiles    = []string{".vitest-mcp.json", ".config/vitest-mcp.json"}
)

// readStartUpFiles reads the files that do not depend on the project root: the home directory's, the one named
// by --config, and the one in the directory where the tool starts.
func readStartUpFiles(overrides []entry) (home, named, start []entry, err error) {
	var homeErr, namedErr error
	if dir, err := os.UserHomeDir(); err == nil {
		home, homeErr = readFirstFile(dir, homeFiles)
	}
	if e, ok := last(overrides, &configKey); ok {
		named, namedErr = readFile(e.value.(string))
		if errors.Is(namedErr, fs.ErrNotExist) {
			namedErr = e.invalid("a file that exists")
		}
	}
	dir := "."
	if e, ok := last(overrides, &workingDirKey); ok {
		dir = e.value.(string)
	}
	start, err = readFirstFile(dir, projectFiles)
	return home, named, start, cmp.Or(homeErr, namedErr, err)
}

func readFirstFile(dir string, names []string) ([]entry, error) {
	for _, name := range names {
		entries, err := readFile(filepath.Join(dir, name))
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return entries, err
		}
	}
	return nil, nil
}
