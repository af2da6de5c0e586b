package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// cutShort is how far a run had come when the question's time limit passed.
type cutShort struct {
	root string
	// spent is the time of the whole question.
	spent time.Duration
	// finished counts the test files that ran to their end, and kept those of them that need not run again.
	toRun, finished, kept int
	running               []testrun.Unfinished
	// whyRun has a cause for each test file that had to run, and doubts one for each that only might be concerned.
	whyRun, doubts []testrun.Obstacle
}

func (cutShort) Unwrap() error { return context.DeadlineExceeded }

// explainTimeLimit returns any other error as it is.
func (r *Results) explainTimeLimit(t *turn.Turn, request Request, err error) error {
	limit, isLate := errors.AsType[vitest.TimeLimitError](err)
	if !isLate {
		return err
	}
	cut := cutShort{root: t.Root, spent: time.Since(t.Began), running: limit.Running}
	for _, c := range r.Candidates {
		result := r.BySpec[c.Spec]
		if result != nil && result.Reused {
			continue
		}
		if cut.toRun++; result != nil {
			cut.finished++
		}
		isKept := result != nil && !result.Failed() && len(t.Ledger.Records[c.Spec]) > 0 &&
			Obstacle(t.Ledger.Ledger, c.Spec).Cause == ""
		if isKept && !request.RunAlways && !t.IsFresh() {
			cut.kept++
		}
		if cause := r.whyRun[c.Spec]; cause != "" && !request.RunAlways {
			cut.whyRun = append(cut.whyRun, testrun.Obstacle{Cause: cause})
		}
		if c.Doubt != "" {
			cut.doubts = append(cut.doubts, testrun.Obstacle{Cause: c.Doubt})
		}
	}
	return cut
}

// hangs reports whether a test is the cause, and did not merely happen to be running: Vitest's own time-out has failed
// to end it, or it has used up most of the question's time by itself.
func (c cutShort) hangs(test testrun.Unfinished) bool {
	const slack = time.Second
	return (test.Timeout > 0 && test.For > test.Timeout+slack) || test.For > max(c.spent/2, slack)
}

func (c cutShort) Error() string {
	sentences := []string{
		fmt.Sprintf("the time limit passed with %d of %s finished", c.finished, english.Plural(c.toRun, "test file")),
	}
	var hanging []string
	for _, test := range c.running {
		if c.hangs(test) {
			name := strings.TrimSuffix(fspath.Relative(c.root, test.File)+" > "+test.Name, " > ")
			hanging = append(hanging, fmt.Sprintf("%q has been running for %.0f s", name, test.For.Seconds()))
		}
	}
	if hanging != nil {
		return sentences[0] + ". " + english.List(hanging...) + ": mend it if it hangs, or raise the timeout"
	}
	if len(c.whyRun) > 1 {
		sentences = append(sentences, "The commonest reason to run one: "+testrun.Commonest(c.whyRun)[0].Cause)
	}
	if len(c.doubts) > 0 {
		sentences = append(sentences, fmt.Sprintf("%d of them cannot be ruled out, mostly since %s",
			len(c.doubts), testrun.Commonest(c.doubts)[0].Cause))
	}
	var goOn string
	if c.kept > 0 {
		goOn = "Asking again continues from there, with " + english.Plural(c.kept, "result") + " kept. Or raise the timeout"
	}
	return strings.Join(append(sentences, cmp.Or(goOn, "Ask about fewer tests, or raise the timeout")), ". ")
}
