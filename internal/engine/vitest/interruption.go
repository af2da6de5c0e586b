package vitest

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// TimeLimitError is a request that the question's time limit has cut short.
type TimeLimitError struct {
	// Running is what the workers were in the middle of.
	Running []testrun.Unfinished
}

func (TimeLimitError) Error() string {
	return "the time limit passed before any test was running: raise the timeout, or ask about a smaller target"
}

func (TimeLimitError) Unwrap() error { return context.DeadlineExceeded }

// Interrupted says why ctx has ended.
func Interrupted(ctx context.Context) error { return interruption(ctx, nil) }

func (d *Driver) interrupted(ctx context.Context) error { return interruption(ctx, d.running()) }

func interruption(ctx context.Context, running []testrun.Unfinished) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return TimeLimitError{running}
	}
	return context.Cause(ctx)
}

// running reads the markers that guard.mjs keeps.
func (d *Driver) running() []testrun.Unfinished {
	var running []testrun.Unfinished
	paths, _ := filepath.Glob(filepath.Join(d.temp, "running", "*"))
	for _, path := range paths {
		info, err := os.Stat(path)
		text, _ := os.ReadFile(path)
		line, _, _ := bytes.Cut(text, []byte("\n"))
		var marker struct {
			testrun.Spec
			Names   []string `json:"names"`
			Timeout float64  `json:"timeout"`
		}
		if err != nil || json.Unmarshal(line, &marker, lenient) != nil || d.ended[marker.Spec] != nil {
			continue
		}
		running = append(running, testrun.Unfinished{
			Spec: marker.Spec, Name: strings.Join(marker.Names, " > "), For: time.Since(info.ModTime()),
			Timeout: time.Duration(min(marker.Timeout, float64(24*time.Hour/time.Millisecond))) * time.Millisecond,
		})
	}
	return running
}
