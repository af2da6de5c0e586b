package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

func watchWith(t *testing.T, root string, patience time.Duration, run Runner) *Suite {
	t.Helper()
	suite := Watch(analysis.Project{Root: root}, run, patience)
	t.Cleanup(suite.Close)
	return suite
}

// await asks again after each change of state, until the state is as wanted.
func await(t *testing.T, suite *Suite, ready func(report.Suite) bool) report.Suite {
	t.Helper()
	for deadline := time.After(time.Minute); ; {
		suite.mu.Lock()
		updated := suite.updated
		suite.mu.Unlock()
		state := suite.Current(t.Context())
		if ready(state) {
			return state
		}
		select {
		case <-updated:
		case <-deadline:
			t.Fatalf("the suite stays at %+v", state)
		}
	}
}

func done(state report.Suite) bool { return state.Done }

// resultOf stands for a run: its one test is named by what the file holds.
func resultOf(path string) *testrun.Outcome {
	text, _ := os.ReadFile(path)
	return &testrun.Outcome{
		Files: []*testrun.FileResult{{Spec: testrun.Spec{File: path}, Tests: []testrun.Test{{Name: string(text)}}}},
	}
}

func seen(state report.Suite) string { return state.Files[0].Tests[0].Name }

func TestTheFirstRunShowsWhatIsKnownSoFar(t *testing.T) {
	t.Parallel()
	a, b, c := testrun.Spec{File: "a"}, testrun.Spec{File: "b"}, testrun.Spec{File: "c"}
	suite := watchWith(
		t,
		t.TempDir(),
		time.Hour,
		func(ctx context.Context, request analysis.SuiteRequest) (*testrun.Outcome, error) {
			request.OnPlan([]*testrun.FileResult{{Spec: a}}, []testrun.Spec{b, c})
			request.OnFile(&testrun.FileResult{Spec: b})
			<-ctx.Done()
			return nil, ctx.Err()
		},
	)
	state := await(t, suite, func(state report.Suite) bool { return len(state.Files) == 2 })
	if state.Done || len(state.Pending) != 1 || state.Pending[0] != c {
		t.Errorf("got %+v", state)
	}
}

func TestNoResultOutlivesASave(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"app/a.ts", "app/fixture.json", "sibling/b.ts"} {
		workspace := t.TempDir()
		testenv.WriteFiles(
			t,
			workspace,
			map[string]string{"package.json": `{"workspaces": ["*"]}`, "app/package.json": "{}", name: "first"},
		)
		suite := watchWith(
			t,
			filepath.Join(workspace, "app"),
			time.Hour,
			func(context.Context, analysis.SuiteRequest) (*testrun.Outcome, error) {
				return resultOf(filepath.Join(workspace, name)), nil
			},
		)
		for save := range 5 {
			await(t, suite, done)
			testenv.WriteFiles(t, workspace, map[string]string{name: fmt.Sprint(save)})
			if state := suite.Current(t.Context()); len(state.Files) > 0 && seen(state) != fmt.Sprint(save) {
				t.Fatalf("after save %d of %s, the result is that of %q", save, name, seen(state))
			}
		}
	}
}

func TestASaveStopsARunThatHangs(t *testing.T) {
	t.Parallel()
	root, hanging := t.TempDir(), make(chan struct{})
	suite := watchWith(t, root, time.Hour, func(ctx context.Context, _ analysis.SuiteRequest) (*testrun.Outcome, error) {
		if path := filepath.Join(root, "fix.ts"); fspath.Exists(path) {
			return resultOf(path), nil
		}
		close(hanging)
		<-ctx.Done()
		return nil, ctx.Err()
	})
	<-hanging
	testenv.WriteFiles(t, root, map[string]string{"fix.ts": "fixed"})
	if state := await(t, suite, done); state.Err != nil || seen(state) != "fixed" {
		t.Errorf("got %+v", state)
	}
}

func TestARunThatStallsIsAnErrorThatNamesAFile(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	suite := watchWith(
		t,
		root,
		time.Millisecond,
		func(ctx context.Context, request analysis.SuiteRequest) (*testrun.Outcome, error) {
			request.OnPlan(nil, []testrun.Spec{{File: root + "/loop.test.ts"}})
			<-ctx.Done()
			return nil, ctx.Err()
		},
	)
	if err := await(t, suite, done).Err; !errors.Is(err, errStalled) || !strings.Contains(err.Error(), "loop.test.ts") {
		t.Errorf("got %v", err)
	}
}

// In each case a file changes during each of the first six runs.
func TestWhatIsTakenForTheTestsOwnOutput(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		file                string
		seen, unseen, stale bool
		runs                int
		named               string
	}{
		"what a test was seen to write":            {file: "out/bundle.js", seen: true, runs: 1},
		"what a test's program may have written":   {file: "out/run.log", unseen: true, runs: 3, named: "run.log"},
		"saves of data, where tests write nothing": {file: "out/rates.json", runs: 7},
		"saves of code":                            {file: "out/cart.ts", unseen: true, runs: 7},
		"saves of data that a test imports":        {file: "out/rates.json", unseen: true, stale: true, runs: 7},
	} {
		root, err := fspath.Real(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		runs, started := 0, make(chan *Suite, 1)
		suite := watchWith(
			t,
			root,
			time.Hour,
			func(ctx context.Context, request analysis.SuiteRequest) (*testrun.Outcome, error) {
				suite := <-started
				started <- suite
				runs++
				changes := runs <= 6
				footprint := analysis.Footprint{WritesUnseen: c.unseen, Holds: func() bool { return !c.stale || !changes }}
				if c.seen {
					footprint.Written = []string{filepath.ToSlash(root) + "/out"}
				}
				if request.OnFootprint(footprint); changes {
					testenv.WriteFiles(t, root, map[string]string{c.file: fmt.Sprint(runs)})
				}
				return &testrun.Outcome{}, suite.saves.watcher.Sync(ctx)
			},
		)
		started <- suite
		state := await(t, suite, done)
		if state.Err != nil || runs != c.runs || strings.TrimPrefix(filepath.Base(state.Written), ".") != c.named {
			t.Errorf("%s: %d runs, and %+v", name, runs, state)
		}
	}
}

func TestResultsThatNoLongerHoldAreRenewedWithoutASave(t *testing.T) {
	t.Parallel()
	var installs atomic.Int32
	suite := watchWith(
		t,
		t.TempDir(),
		time.Hour,
		func(_ context.Context, request analysis.SuiteRequest) (*testrun.Outcome, error) {
			then := installs.Load()
			request.OnFootprint(analysis.Footprint{Holds: func() bool { return installs.Load() == then }})
			return &testrun.Outcome{Files: []*testrun.FileResult{{Tests: []testrun.Test{{Name: fmt.Sprint(then)}}}}}, nil
		},
	)
	await(t, suite, done)
	installs.Add(1)
	if state := suite.Current(t.Context()); state.Done && seen(state) != "1" {
		t.Errorf("the result is that of before the install: %+v", state)
	}
}

func TestAnErrorLastsUntilTheSaveThatFixesIt(t *testing.T) {
	t.Parallel()
	root, broken := t.TempDir(), errors.New("the config throws")
	suite := watchWith(t, root, time.Hour, func(context.Context, analysis.SuiteRequest) (*testrun.Outcome, error) {
		if !fspath.Exists(filepath.Join(root, "vitest.config.ts")) {
			return nil, broken
		}
		return &testrun.Outcome{}, nil
	})
	if err := await(t, suite, done).Err; !errors.Is(err, broken) {
		t.Fatalf("got %v", err)
	}
	testenv.WriteFiles(t, root, map[string]string{"vitest.config.ts": ""})
	if err := await(t, suite, done).Err; err != nil {
		t.Errorf("got %v", err)
	}
}
