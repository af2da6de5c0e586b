package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// narrowed is a suite whose first answer rested on the files at the top alone, so that lib is not watched.
type narrowed struct {
	*Suite
	t    *testing.T
	root string
	// request is that of the run to which this is given.
	request analysis.SuiteRequest
}

// watchNarrowed has run stand for each run once the file "import" exists. It is given a footprint that holds lib.
func watchNarrowed(t *testing.T, run func(context.Context, narrowed, *analysis.Footprint) (*testrun.Outcome, error),
) narrowed {
	t.Helper()
	n := narrowed{t: t, root: fspath.Resolve(t.TempDir())}
	n.save("lib/a.json", "old")
	unwatched := n
	n.Suite = watchWith(t, n.root, time.Hour,
		func(ctx context.Context, request analysis.SuiteRequest) (*testrun.Outcome, error) {
			footprint := analysis.Footprint{Complete: true}
			defer func() { request.OnFootprint(footprint) }()
			if !fspath.Exists(unwatched.path("import")) {
				return &testrun.Outcome{}, nil
			}
			footprint.Read = []string{unwatched.path("lib")}
			unwatched.request = request
			return run(ctx, unwatched, &footprint)
		})
	await(t, n.Suite, done)
	return n
}

func (n narrowed) path(name string) string { return filepath.ToSlash(filepath.Join(n.root, name)) }

func (n narrowed) save(name, text string) {
	testenv.WriteFiles(n.t, n.root, map[string]string{name: text})
}

func (n narrowed) result() *testrun.Outcome { return resultOf(n.path("lib/a.json")) }

func (n narrowed) wantResult(want string) {
	n.t.Helper()
	if state := await(n.t, n.Suite, done); state.Err != nil || seen(state) != want {
		n.t.Errorf("got %+v, want the result of %q", state, want)
	}
}

func TestASaveCountsOnlyWhereTheAnswerRests(t *testing.T) {
	t.Parallel()
	n := watchNarrowed(t, func(_ context.Context, n narrowed, _ *analysis.Footprint) (*testrun.Outcome, error) {
		return n.result(), nil
	})
	before := n.saves.Generation()
	n.save("lib/a.json", "unread")
	if n.Current(t.Context()); n.saves.Generation() != before && runtime.GOOS != "windows" {
		t.Error("a folder that nothing reads is watched")
	}
	n.save("import", "")
	n.wantResult("unread")
	n.save("lib/a.json", "read")
	n.wantResult("read")
}

func TestASaveCountsThatLandsBeforeItsFolderIsWatched(t *testing.T) {
	t.Parallel()
	n := watchNarrowed(t, func(_ context.Context, n narrowed, _ *analysis.Footprint) (*testrun.Outcome, error) {
		result := n.result()
		if seen(report.Suite{Files: result.Files}) == "old" {
			n.save("lib/a.json", "new")
		}
		return result, nil
	})
	n.save("import", "")
	await(t, n.Suite, done) // This question may be older than the save.
	n.wantResult("new")
}

func TestASaveAnywhereStopsARunThatHangs(t *testing.T) {
	t.Parallel()
	mended := make(chan struct{}, 10)
	n := watchNarrowed(t, func(ctx context.Context, n narrowed, _ *analysis.Footprint) (*testrun.Outcome, error) {
		if fspath.Exists(n.path("lib/fix")) {
			mended <- struct{}{}
			return n.result(), nil
		}
		n.save("lib/fix", "")
		<-ctx.Done()
		return nil, ctx.Err()
	})
	n.saves.reach.mu.Lock()
	n.saves.reach.longPass = time.Millisecond
	n.saves.reach.mu.Unlock()
	n.save("import", "")
	<-mended // A question would widen the watch too.
	n.wantResult("old")
}

func TestResultsSoFarDoNotOutliveASaveWhereNothingWasRead(t *testing.T) {
	t.Parallel()
	saved := make(chan struct{}, 1)
	n := watchNarrowed(t, func(ctx context.Context, n narrowed, _ *analysis.Footprint) (*testrun.Outcome, error) {
		if result := n.result().Files[0]; result.Tests[0].Name == "old" {
			n.request.OnFile(result)
			n.save("lib/a.json", "new")
			saved <- struct{}{}
		}
		<-ctx.Done()
		return nil, ctx.Err()
	})
	n.save("import", "")
	<-saved
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if state := n.Current(ctx); len(state.Files) > 0 {
		t.Errorf("the result is that of %q", seen(state))
	}
}

func TestASaveAnywhereCountsAfterAPassWithNoFootprint(t *testing.T) {
	t.Parallel()
	n := watchNarrowed(t, func(_ context.Context, n narrowed, f *analysis.Footprint) (*testrun.Outcome, error) {
		if !fspath.Exists(n.path("lib/fix")) {
			*f = analysis.Footprint{}
			return nil, errors.New("the config throws")
		}
		return n.result(), nil
	})
	n.save("import", "")
	if await(t, n.Suite, done).Err == nil {
		t.Fatal("the pass did not fail")
	}
	n.save("lib/fix", "")
	n.wantResult("old")
}

func TestOutputInAFolderThatComesToBeWatchedIsNoSave(t *testing.T) {
	t.Parallel()
	runs := 0
	n := watchNarrowed(t, func(_ context.Context, n narrowed, f *analysis.Footprint) (*testrun.Outcome, error) {
		runs++
		f.Written = []string{n.path("lib/scratch")}
		n.save("lib/scratch", "")
		return &testrun.Outcome{Files: []*testrun.FileResult{{Tests: []testrun.Test{{Name: fmt.Sprint(runs)}}}}},
			os.Remove(f.Written[0])
	})
	n.save("import", "")
	n.wantResult("1")
}

func TestAChangeThatNamesNoFileIsNotTakenForOutput(t *testing.T) {
	t.Parallel()
	suites := make(chan *Suite, 1)
	n := watchNarrowed(t, func(_ context.Context, n narrowed, f *analysis.Footprint) (*testrun.Outcome, error) {
		f.Written = []string{n.path("lib")}
		result := n.result()
		n.save("lib/a.json", "second")
		select {
		case suite := <-suites:
			suite.saves.Touch()
		default:
		}
		return result, nil
	})
	suites <- n.Suite
	n.save("import", "")
	n.wantResult("second")
}
