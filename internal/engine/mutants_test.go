package engine_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
)

// mutants asks about one project, with one cache.
type mutants struct {
	t              *testing.T
	root, cacheDir string
}

// expect asks a new engine, as the CLI does. It compares the mutants that were not killed, and how many ran.
func (m mutants) expect(target, want string) {
	m.t.Helper()
	e := engine.New(engine.Options{CacheDir: m.cacheDir, Log: testLog(m.t)})
	defer e.Close()
	work := "from the cache"
	answer, err := e.Mutate(m.t.Context(), analysis.Question{
		Project: analysis.Project{Root: m.root}, Targets: []string{target},
		OnProgress: func(p analysis.Progress) {
			if strings.HasSuffix(p.Phase, "starting Vitest") {
				work = ""
			}
		},
	}, analysis.Mutants{})
	if err != nil {
		m.t.Fatal(err)
	}
	if work == "" {
		work = fmt.Sprint("ran ", answer.Measurement.Run)
	}
	if got := strings.Join(append(notKilled(answer), work), "; "); got != want {
		m.t.Errorf("%s: got %q, want %q", target, got, want)
	}
}

func notKilled(answer *mutation.Report) (list []string) {
	words := map[mutant.Status]string{
		mutant.Undecided: "undecided", mutant.TimedOut: "endless", mutant.Survived: "survives", mutant.NeverRan: "never ran",
	}
	for _, file := range answer.Measurement.Mutated {
		for i, verdict := range file.Verdicts {
			if verdict.Status != mutant.Killed {
				list = append(list, file.Mutants[i].Replacement+" "+words[verdict.Status])
			}
		}
	}
	return list
}

func (m mutants) edit(name, old, replacement string) {
	m.t.Helper()
	text := strings.Replace(readFile(m.t, m.root, name), old, replacement, 1)
	testenv.WriteFiles(m.t, m.root, map[string]string{name: text})
	awaitRest()
}

func newMutants(t *testing.T, major int, provider string) mutants {
	t.Helper()
	defer awaitRest()
	return mutants{t, projectFrom(t, "mutants", major, provider), t.TempDir()}
}

func TestVerdictsLastForAsLongAsWhatTheyRestOn(t *testing.T) {
	t.Parallel()
	m := newMutants(t, 4, "v8")
	const counting = "n++ endless; {} never ran; "
	m.expect("src/count.js", counting+"n - 1 never ran; ran 6")
	m.edit("src/count.js", "n + 1", "n * 2")
	m.expect("src/count.js", counting+"n / 2 never ran; ran 0")
	m.root = copyOf(t, m.root)
	m.expect("src/count.js", counting+"n / 2 never ran; from the cache")

	// The test file never calls this function, and so is reused. A mutant does.
	m.expect("src/detour.js", "ran 1")
	m.edit("src/ways.js", "'other'", "1")
	m.expect("src/detour.js", "1 + 1 survives; ran 1")
}

func TestWhatAPackageKeepsHidesNoMutant(t *testing.T) {
	t.Parallel()
	newMutants(t, 5, "istanbul").expect("src/first.js", "1 - 1 survives; ran 2")
}

func TestAPackageOfAMonorepoTriesItsOwnMutants(t *testing.T) {
	t.Parallel()
	root := monorepoOf(t, 3)
	testenv.WriteFiles(t, root, map[string]string{"p0/src/half.js": "export const half = Math.sqrt.bind(1 + 1)\n"})
	m := mutants{t, root, t.TempDir()}
	m.expect("p0/src/half.js", "1 - 1 survives; ran 1")
}

func TestATimeLimitLeavesNoWorkerAndNoWrongVerdict(t *testing.T) {
	t.Parallel()
	m, meeting := newMutants(t, 4, "v8"), testenv.NewMeeting(t)
	m.edit("detour.test.js", "test(", meeting.Script()+"if (value !== 1) await meet()\ntest(")
	ctx, cancel := context.WithCancelCause(t.Context())
	var answer *mutation.Report
	ended := make(chan error)
	go func() {
		var err error
		question := analysis.Question{Project: analysis.Project{Root: m.root}, Targets: []string{"src/detour.js"}}
		answer, err = newEngine(t, engine.Options{Warm: true}).Mutate(ctx, question, analysis.Mutants{})
		ended <- err
	}()
	guest := meeting.Await()
	cancel(context.DeadlineExceeded)
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
	guest.AwaitExit()
	if got := fmt.Sprint(notKilled(answer)); got != "[1 + 1 undecided]" || !answer.Measurement.CutShort {
		t.Errorf("got %s, cut short: %t", got, answer.Measurement.CutShort)
	}
}
