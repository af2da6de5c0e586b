package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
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

func await(t *testing.T, suite *Suite, ready func(report.Suite) bool) report.Suite {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if state := suite.Current(t.Context()); ready(state) {
			return state
		}
	}
	t.Fatalf("the suite stays at %+v", suite.Current(t.Context()))
	return report.Suite{}
}

func done(state report.Suite) bool { return state.Done }

// resultOf stands for a run: its one test is named by what the file holds.
func resultOf(path string) *testrun.Outcome {
	text, _ := os.ReadFile(path)
	return &testrun.Outcome{Files: []*testrun.FileResult{{Spec: testrun.Spec{File: path}, Tests: []testrun.Test{{Name: string(text)}}}}}
}

func seen(state report.Suite) string { return state.Files[0].Tests[0].Name }

func TestTheFirstRunShowsWhatIsKnownSoFar(t *testing.T) {
	t.Parallel()
	a, b, c := testrun.Spec{File: "a"}, testrun.Spec{File: "b"}, testrun.Spec{File: "c"}
	suite := watchWith(t, t.TempDir(), time.Hour, func(ctx context.Context, request analysis.SuiteRequest) (*testrun.Outcome, error) {
		request.OnPlan([]*testrun.FileResult{{Spec: a}}, []testrun.Spec{b, c})
		request.OnFile(&testrun.FileResult{Spec: b})
		<-ctx.Done()
		return nil, ctx.Err()
	})
	state := await(t, suite, func(state report.Suite) bool { return len(state.Files) == 2 })
	if state.Done || len(state.Pending) != 1 || state.Pending[0] != c {
		t.Errorf("got %+v", state)
	}
}

func TestNoResultOutlivesASave(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"app/a.ts", "app/fixture.json", "sibling/b.ts"} {
		workspace := t.TempDir()
		testenv.WriteFiles(t, workspace, map[string]string{"package.json": `{"workspaces": ["*"]}`, "app/package.json": "{}", name: "first"})
		suite := watchWith(t, filepath.Join(workspace, "app"), time.Hour, func(context.Context, analysis.SuiteRequest) (*testrun.Outcome, error) {
			return resultOf(filepath.Join(workspace, name)), nil
		})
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
	suite := watchWith(t, root, time.Millisecond, func(ctx context.Context, request analysis.SuiteRequest) (*testrun.Outcome, error) {
		request.OnPlan(nil, []testrun.Spec{{File: root + "/loop.test.ts"}})
		<-ctx.Done()
		return nil, ctx.Err()
	})
	if err := await(t, suite, done).Err; !errors.Is(err, errStalled) || !strings.Contains(err.Error(), "loop.test.ts") {
		t.Errorf("got %v", err)
	}
}

func TestTestsThatWriteFilesDoNotRunForEver(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]func(run int) string{
		"out.log":   func(run int) string { return fmt.Sprint(run) },
		"bundle.js": func(int) string { return "the same" },
	} {
		root, runs := t.TempDir(), 0
		var suite *Suite
		started := make(chan struct{})
		suite = watchWith(t, root, time.Hour, func(context.Context, analysis.SuiteRequest) (*testrun.Outcome, error) {
			<-started
			runs++
			before := suite.saves.Generation()
			err := os.WriteFile(filepath.Join(root, name), []byte(content(runs)), 0o644)
			for err == nil && suite.saves.Generation() == before {
				time.Sleep(time.Millisecond)
			}
			return &testrun.Outcome{}, err
		})
		close(started)
		if state := await(t, suite, done); state.Err != nil || filepath.Base(state.Written) != name {
			t.Errorf("%s: got %+v", name, state)
		}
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
