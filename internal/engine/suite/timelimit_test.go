package suite

import (
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

func TestTheTimeLimitBlamesOnlyWhatHangs(t *testing.T) {
	running := func(seconds, timeout int) []testrun.Unfinished {
		return []testrun.Unfinished{{
			Spec: testrun.Spec{File: "/app/a.test.ts"}, Name: "spins",
			For: time.Duration(seconds) * time.Second, Timeout: time.Duration(timeout) * time.Second,
		}}
	}
	const start = "the time limit passed with 14 of 60 test files finished. "
	const hangs = `"a.test.ts > spins" has been running for `
	changed := []testrun.Obstacle{{Cause: "b.ts changed"}, {Cause: "a.ts changed"}, {Cause: "b.ts changed"}}
	for want, cut := range map[string]cutShort{
		"Ask about fewer tests, or raise the timeout":             {running: running(4, 5)},
		hangs + "7 s: mend it if it hangs, or raise the timeout":  {running: running(7, 5)},
		hangs + "31 s: mend it if it hangs, or raise the timeout": {running: running(31, 0)},
		"The commonest reason to run one: b.ts changed. 1 of them cannot be ruled out, mostly since c.ts has a computed " +
			"import. Asking again continues from there, with 12 results kept. Or raise the timeout": {
			running: running(20, 0), kept: 12, whyRun: changed,
			doubts: []testrun.Obstacle{{Cause: "c.ts has a computed import"}},
		},
	} {
		cut.root, cut.spent, cut.toRun, cut.finished = "/app", time.Minute, 60, 14
		if got := cut.Error(); got != start+want {
			t.Errorf("got  %s\nwant %s", got, start+want)
		}
	}
}
