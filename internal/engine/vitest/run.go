package vitest

import (
	"context"
	"regexp"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Run asks for specs to be run.
type Run struct {
	RunOptions
	Specs []testrun.Spec `json:"specs"`
	// Recorded names the projects whose specs each leave a [Record]. With Hits it holds what they load and execute.
	Recorded []string `json:"recorded"`
	Hits     bool     `json:"hits"`
	// Coverage has the provider measure the specs of the other projects.
	Coverage bool `json:"coverage"`
	// ListsPreloaded asks for [Records.Preloaded], but for the ListedKinds.
	ListsPreloaded bool `json:"listsPreloaded"`
	// ListedKinds are the kinds of worker whose preloaded files are known: see [Record].
	ListedKinds []string `json:"listedKinds"`
	// RerunFor are the owners of the global set-ups that are still up from an earlier question, and must be told.
	RerunFor []string `json:"rerunFor"`
	// AsVitest is set if the coverage is the project's, for its reporters to see.
	AsVitest bool `json:"asVitest"`
	// AllCores adds a worker for the core that Vitest leaves idle.
	AllCores bool `json:"allCores"`
}

// RunOptions are the parts of a [Run] that the question decides.
type RunOptions struct {
	// Types gives the specs to the type checker.
	Types          bool `json:"types"`
	WriteSnapshots bool `json:"writeSnapshots"`
	// UpdateSnapshots, with WriteSnapshots, also replaces those that differ.
	UpdateSnapshots bool `json:"updateSnapshots"`
	Logs            bool `json:"logs"`
	// NameFilter is a pattern, or part of a name. Names are full names.
	NameFilter string   `json:"nameFilter"`
	Names      []string `json:"names"`
	// Only narrows some of the test files, by their paths.
	Only map[string]Only `json:"only"`
	// Overlay holds text, by file, that Vite transforms in the place of the file's own. Such a run must take no Hits,
	// since they would be filed under the real files.
	Overlay map[string]string `json:"overlay"`
	// Inspects is set if the Overlay has probes, whose values come back as each file's Looks.
	Inspects bool `json:"inspects"`
	// Traced are files in which each test's hits are taken apart. Such a run must take no Hits either.
	Traced []string `json:"traced"`
}

// IsPlain reports whether each test file runs as under `vitest run`, so that its result may be kept.
func (o RunOptions) IsPlain() bool {
	return o.NameFilter == "" && len(o.Names)+len(o.Only)+len(o.Overlay) == 0 && !o.UpdateSnapshots
}

// Only names some of a file's tests: by their IDs, or by lines that lie in them.
type Only struct {
	IDs   []string `json:"ids"`
	Lines []Line   `json:"lines"`
}

// Line is a line of a test file, with the first and last lines of each statement around it, innermost first.
type Line struct {
	Line       int      `json:"line"`
	Statements [][2]int `json:"statements"`
}

// Ran is the result of a [Run].
type Ran struct {
	// Files lacks the specs that a cancellation cut off.
	Files   map[testrun.Spec]*testrun.FileResult `json:"-"`
	Records Records                              `json:"records"`
	// Unhandled holds all that failed outside any test, an exit code that a reporter set among them.
	Unhandled []testrun.Error `json:"unhandled"`
	// Coverage is that of the specs that were not recorded.
	Coverage  []*istanbul.File  `json:"coverage"`
	Snapshots testrun.Snapshots `json:"snapshots"`
	// Yields is set if a global set-up was told of the run.
	Yields *facts.Yields `json:"yields"`
	// NeedsRestart is set if a cancelled run has not stopped, or something has asked the process to exit.
	NeedsRestart bool `json:"needsRestart"`
}

// Records are what the workers of one run recorded.
type Records struct {
	Loads []facts.Load `json:"loads"`
	Tests []Record     `json:"tests"`
	// Preloaded holds the files that a worker loads before its test file, by its kind.
	Preloaded map[string][]string `json:"preloaded"`
	// LateLookups is as in [effects.TestRun].
	LateLookups map[string][]effects.Effect `json:"lateLookups"`
}

// Record is what one spec loaded and did.
type Record struct {
	testrun.Spec
	// WorkerKind is the same for all workers that load the same files before the probes are set. It is the name of the
	// test environment, with a remark if that was loaded earlier than Vitest would have.
	WorkerKind string `json:"workerKind"`
	// Environment and SawEnvironment are as in [effects.TestRun].
	Environment    string           `json:"environment"`
	SawEnvironment bool             `json:"sawEnvironment"`
	Loads          []int            `json:"loads"` // indexes into the run's loads
	Effects        []effects.Effect `json:"effects"`
	Trace          facts.Trace      `json:"trace"`
}

type fileEvent struct {
	testrun.FileResult
	Finished bool `json:"finished"`
}

// Run runs specs, and calls onFile as each one ends. If ctx ends first, it may return what had ended beside the error.
func (d *Driver) Run(ctx context.Context, run Run, onFile func(*testrun.FileResult)) (*Ran, error) {
	files := map[testrun.Spec]*testrun.FileResult{}
	d.ended = files
	var unfinished []*testrun.FileResult
	d.onFile = func(event *fileEvent) {
		result := &event.FileResult
		if !event.Finished {
			unfinished = append(unfinished, result)
		}
		_, again := files[result.Spec]
		files[result.Spec] = result
		if !again && event.Finished {
			onFile(result)
		}
	}
	ran, err := call[Ran](ctx, d, "run", run)
	if ran == nil {
		return nil, err
	}
	ran.Files = files
	if err != nil {
		return ran, err
	}
	for _, spec := range run.Specs {
		if files[spec] == nil {
			files[spec] = &testrun.FileResult{Spec: spec}
			unfinished = append(unfinished, files[spec])
		}
	}
	for _, result := range unfinished {
		result.Errors = append(result.Errors, d.didNotFinish())
		onFile(result)
	}
	return ran, nil
}

var fatalError = regexp.MustCompile(`(?m)^FATAL ERROR.*`)

func (d *Driver) didNotFinish() testrun.Error {
	const message = "The test file did not run to its end: its worker died, or the run failed before it. "
	return testrun.Error{Name: "Error", Message: strings.TrimSpace(message + fatalError.FindString(d.Output()))}
}
