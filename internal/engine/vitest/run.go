package vitest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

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
	for _, spec := range slices.Concat(run.Specs, run.TypeSpecs) {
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
	return fmt.Sprintf("the time limit passed while running %s: mend the test if it hangs, or raise --timeout", strings.Join(e.running, " and "))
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
		file := strings.TrimPrefix(marker.File, d.Facts.Root+"/")
		names = append(names, fmt.Sprintf("%q", strings.Join(append([]string{file}, marker.Names...), " > ")))
	}
	return names
}
