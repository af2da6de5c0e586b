package vitest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"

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
	// ListedEnvironments are the test environments whose preloaded files are known.
	ListedEnvironments []string `json:"listedEnvironments"`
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
	Logs           bool `json:"logs"`
	// NameFilter is a pattern, or part of a name. Names are full names.
	NameFilter string   `json:"nameFilter"`
	Names      []string `json:"names"`
	// Overlay holds text, by file, that Vite transforms in the place of the file's own. Such a run must take no Hits,
	// since they would be filed under the real files.
	Overlay map[string]string `json:"overlay"`
}

// Ran is the result of a [Run].
type Ran struct {
	// Files lacks the specs that a cancellation cut off.
	Files   map[testrun.Spec]*testrun.FileResult `json:"-"`
	Records Records                              `json:"records"`
	// Unhandled holds all that failed outside any test, an exit code that a reporter set among them.
	Unhandled []testrun.Error `json:"unhandled"`
	// Coverage is that of the specs that were not recorded.
	Coverage         []*istanbul.File `json:"coverage"`
	SnapshotsWritten int              `json:"snapshotsWritten"`
	// Yields is set if a global set-up was told of the run.
	Yields *facts.Yields `json:"yields"`
	// NeedsRestart is set if a cancelled run has not stopped, or something has asked the process to exit.
	NeedsRestart bool `json:"needsRestart"`
}

// Records are what the workers of one run recorded.
type Records struct {
	Loads []facts.Load `json:"loads"`
	Tests []Record     `json:"tests"`
	// Preloaded holds the files that a worker loads before its test file, by test environment.
	Preloaded map[string][]string `json:"preloaded"`
	// LateLookups is as in [effects.TestRun].
	LateLookups map[string][]effects.Effect `json:"lateLookups"`
}

// Record is what one spec loaded and did.
type Record struct {
	testrun.Spec
	// Environment and SawEnvironment are as in [effects.TestRun].
	Environment    string           `json:"environment"`
	SawEnvironment bool             `json:"sawEnvironment"`
	Loads          []int            `json:"loads"` // indexes into the run's loads
	Effects        []effects.Effect `json:"effects"`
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

// Interrupted says why ctx has ended.
func Interrupted(ctx context.Context) error { return interruption(ctx, nil) }

func (d *Driver) interrupted(ctx context.Context) error { return interruption(ctx, d.running()) }

type timeLimitError struct{ running []string }

func (e timeLimitError) Error() string {
	if len(e.running) == 0 {
		return "the time limit passed before any test was running: raise --timeout, or ask about a smaller target"
	}
	return fmt.Sprintf(
		"the time limit passed while running %s: mend the test if it hangs, or raise --timeout",
		strings.Join(e.running, " and "),
	)
}

func (timeLimitError) Unwrap() error { return context.DeadlineExceeded }

func interruption(ctx context.Context, running []string) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return timeLimitError{running}
	}
	return context.Cause(ctx)
}

// running names what the workers are in the middle of, from the markers that guard.mjs keeps.
func (d *Driver) running() []string {
	var names []string
	paths, _ := filepath.Glob(filepath.Join(d.temp, "running", "*"))
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		line, _, _ := bytes.Cut(text, []byte("\n"))
		var marker struct {
			testrun.Spec
			Names []string `json:"names"`
		}
		if json.Unmarshal(line, &marker, lenient) != nil || d.ended[marker.Spec] != nil {
			continue
		}
		file := strings.TrimPrefix(marker.File, d.Config.Root+"/")
		names = append(names, fmt.Sprintf("%q", strings.Join(append([]string{file}, marker.Names...), " > ")))
	}
	return names
}
