package swift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
)

// A Result is the outcome of `swift test`.
type Result struct {
	Success bool   `json:"success"`
	Summary string `json:"summary"`
	// Problems come before the output, so that no build log can push them out of a reply.
	Problems        []Problem `json:"problems"`
	OmittedProblems int       `json:"omittedProblems,omitempty"`
	// ExitCode is -1 if a signal ended swift.
	ExitCode    int    `json:"exitCode"`
	DurationMs  int64  `json:"durationMs"`
	Command     string `json:"command"`
	PackagePath string `json:"packagePath"`
	// Output is the end of stdout and stderr together.
	Output             string `json:"output"`
	OmittedOutputBytes int    `json:"omittedOutputBytes,omitempty"`
	// Omitted says how to get what was left out.
	Omitted string `json:"omitted,omitempty"`
}

func (r *Result) summarize(stopped error, ranNone bool) string {
	has := func(kind string) bool {
		return slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Kind == kind })
	}
	switch {
	case r.Success:
		return "swift test passed."
	case r.ExitCode == 0 && ranNone:
		return "No test ran; check --filter and --skip, and that the package has tests."
	case errors.Is(stopped, context.DeadlineExceeded):
		return "Stopped at the time limit; run fewer tests with --filter, " +
			"or raise testDefaults.timeout in .vitest-mcp.json."
	case stopped != nil:
		return "Cancelled."
	case has(kindCrash):
		return "A test crashed, so those after it did not run."
	case has(kindTest):
		return "Tests failed."
	case has(kindCompile):
		return "The build failed."
	default:
		return "swift test failed."
	}
}

// Fit returns a copy whose JSON has at most limit bytes. The problems get up to five sixths of
// that, and are shortened before any is left out. The end of the output gets the rest.
func (r *Result) Fit(limit int) *Result {
	fitted := *r
	fitted.Command, fitted.PackagePath = budget.Cut(r.Command, limit/24), budget.Cut(r.PackagePath, limit/24)
	if fitted.keepOutput(r, len(r.Output)); budget.JSONSize(fitted) <= limit {
		return &fitted
	}
	fitted.OmittedProblems += len(r.Problems)
	fitted.Problems = []Problem{}
	fitted.keepOutput(r, 0)
	room := min(limit*5/6, limit-budget.JSONSize(fitted))
	sizes := []int{maxMessageBytes, maxMessageBytes / 2, maxMessageBytes / 4, maxMessageBytes / 8}
	count, size := budget.MostInDetail(len(r.Problems), sizes, func(count, size int) bool {
		return budget.JSONSize(shorten(r.Problems[:count], size)) <= room
	})
	fitted.Problems = shorten(r.Problems[:count], size)
	fitted.OmittedProblems -= len(fitted.Problems)
	fitted.keepOutput(r, budget.Most(len(r.Output), func(size int) bool {
		fitted.keepOutput(r, size)
		return budget.JSONSize(fitted) <= limit
	}))
	return &fitted
}

// keepOutput takes at most size bytes from the end of whole's output.
func (r *Result) keepOutput(whole *Result, size int) {
	r.Output = strings.ToValidUTF8(whole.Output[len(whole.Output)-size:], "")
	if cut := whole.OmittedOutputBytes > 0 || size < len(whole.Output); cut {
		if _, lines, _ := strings.Cut(r.Output, "\n"); lines != "" {
			r.Output = lines
		}
	}
	r.OmittedOutputBytes = whole.OmittedOutputBytes + len(whole.Output) - len(r.Output)
	r.Omitted = ""
	if r.OmittedOutputBytes+r.OmittedProblems > 0 {
		r.Omitted = `To see what was left out, narrow the run with swiftArgs ["--filter", NAME], ` +
			`or run the command in a terminal.`
	}
}

func shorten(problems []Problem, size int) []Problem {
	short := append([]Problem{}, problems...) // never nil, which JSON would show as null
	for i := range short {
		short[i].Message, short[i].Test = budget.Cut(short[i].Message, size), budget.Cut(short[i].Test, size)
	}
	return short
}

// Text returns the result for reading.
func (r *Result) Text() string {
	var text strings.Builder
	fmt.Fprintln(&text, r.Summary)
	for _, p := range r.Problems {
		fmt.Fprintln(&text, p)
	}
	if r.OmittedProblems > 0 {
		fmt.Fprintf(&text, "and %d more\n", r.OmittedProblems)
	}
	fmt.Fprintf(&text, "\nCommand: %s (in %s)\nExit code %d after %v.\n",
		r.Command, r.PackagePath, r.ExitCode, time.Duration(r.DurationMs)*time.Millisecond)
	if r.Omitted != "" {
		fmt.Fprintln(&text, r.Omitted)
	}
	if r.OmittedOutputBytes > 0 {
		fmt.Fprintf(&text, "\nOutput, without its first %d bytes:\n%s", r.OmittedOutputBytes, r.Output)
	} else if r.Output != "" {
		fmt.Fprintf(&text, "\nOutput:\n%s", r.Output)
	}
	return text.String()
}

func (p Problem) String() string {
	var where string
	if p.Path != "" {
		where = fmt.Sprintf("%s:%d: ", p.Path, p.Line)
	}
	return where + cmp.Or(p.Test, "error") + ": " + strings.ReplaceAll(p.Message, "\n", "\n  ")
}
