package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// rerunWait is how long a question waits for the run that a save started, which spares most callers a second one.
const rerunWait = 2 * time.Second

// shelfLife is how long perishable results are given out. A question that comes later has those tests run again.
const shelfLife = time.Minute

func isFresh(footprint analysis.Footprint, age time.Duration) bool {
	return (!footprint.Perishable || age < shelfLife) && holds(footprint)
}

// A Runner is [engine.Engine.Suite].
type Runner func(context.Context, analysis.SuiteRequest) (*testrun.Outcome, error)

// A Suite holds the results of a project's whole suite, and brings them up to date after each save.
type Suite struct {
	project  analysis.Project
	run      Runner
	patience time.Duration
	stop     context.CancelFunc
	stopped  chan struct{}

	mu          sync.Mutex
	saves       *Saves // nil until watching has begun, and once it has ended
	state       report.Suite
	generation  uint64             // of the files that state is true of
	footprint   analysis.Footprint // of the latest pass
	settledOnce bool
	updated     chan struct{} // closed and replaced at each change of state
}

// Watch starts to run a project's suite, and returns at once. A run in which no test file ends for as long as
// patience is stopped. ignored is as for [WatchSaves]. The caller must call [Suite.Close].
func Watch(project analysis.Project, run Runner, patience time.Duration, ignored ...string) *Suite {
	ctx, stop := context.WithCancel(context.Background())
	s := &Suite{
		project: project, run: run, patience: patience, stop: stop, stopped: make(chan struct{}),
		state: report.Suite{Root: project.Root, Updated: time.Now()}, updated: make(chan struct{}),
	}
	go func() {
		defer close(s.stopped)
		err := s.follow(ctx, ignored)
		s.update(func() { s.saves, s.state = nil, report.Suite{Root: project.Root, Err: err, Done: true} })
	}()
	return s
}

// follow returns why it follows the project no longer.
func (s *Suite) follow(ctx context.Context, ignored []string) error {
	saves, err := WatchSaves(s.project.Root, ignored...)
	if err != nil {
		return err
	}
	defer saves.Close()
	s.update(func() { s.saves, s.generation = saves, saves.Generation() })
	return cmp.Or(
		saves.Repeat(ctx, Pass{Run: s.runPass, Settled: s.settle}),
		errors.New("the project root has changed; ask again"),
	)
}

// Close stops the tests and the watching.
func (s *Suite) Close() {
	s.stop()
	<-s.stopped
}

// Stopped reports whether the suite is watched no longer: it was closed, or watching failed.
func (s *Suite) Stopped() bool {
	select {
	case <-s.stopped:
		return true
	default:
		return false
	}
}

func (s *Suite) runPass(ctx context.Context, generation uint64) (footprint analysis.Footprint) {
	s.update(func() { s.state, s.generation = report.Suite{Root: s.project.Root}, generation })
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(s.patience, func() { cancel(errStalled) })
	defer stall.Stop()

	outcome, err := s.run(ctx, analysis.SuiteRequest{
		Project:     s.project,
		OnFootprint: func(f analysis.Footprint) { footprint = f },
		OnPlan: func(known []*testrun.FileResult, pending []testrun.Spec) {
			s.update(func() { s.state.Files, s.state.Pending = slices.Clone(known), slices.Clone(pending) })
		},
		OnFile: func(file *testrun.FileResult) {
			stall.Reset(s.patience)
			s.update(func() { s.record(file) })
		},
	})
	s.update(func() {
		s.footprint = footprint
		switch {
		case err == nil:
			s.state.Files, s.state.Unhandled, s.state.Pending = outcome.Files, outcome.Unhandled, nil
			s.state.Vouched = outcome.Vouched
		case errors.Is(context.Cause(ctx), errStalled):
			s.state.Err = s.stalled()
		case ctx.Err() == nil:
			s.state.Err = err
		}
	})
	return footprint
}

var errStalled = errors.New("no test file ended")

func (s *Suite) stalled() error {
	fix := "call run_tests on a test file to see what hangs"
	if len(s.state.Pending) > 0 {
		fix = "call run_tests on " + fspath.Relative(
			s.project.Root,
			s.state.Pending[0].File,
		) + ", which had not, to see what hangs"
	}
	return fmt.Errorf("%w for %s, so the run was stopped; %s, or raise testDefaults.timeout", errStalled, s.patience, fix)
}

func (s *Suite) record(file *testrun.FileResult) {
	s.state.Pending = slices.DeleteFunc(s.state.Pending, func(spec testrun.Spec) bool { return spec == file.Spec })
	s.state.Files = slices.DeleteFunc(s.state.Files, func(old *testrun.FileResult) bool { return old.Spec == file.Spec })
	s.state.Files = append(s.state.Files, file)
}

func (s *Suite) settle(generation uint64, written string) {
	s.update(func() { s.generation, s.settledOnce, s.state.Done, s.state.Written = generation, true, true, written })
}

func (s *Suite) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.state.Updated = time.Now()
	close(s.updated)
	s.updated = make(chan struct{})
}

// Current returns what is known of the files as they are now. It waits a moment for a run that a save started,
// but never for the first run.
func (s *Suite) Current(ctx context.Context) report.Suite {
	ctx, cancel := context.WithTimeout(ctx, rerunWait)
	defer cancel()
	s.mu.Lock()
	saves, unknown := s.saves, report.Suite{Root: s.state.Root, Updated: s.state.Updated}
	done, generation, footprint := s.state.Done, s.generation, s.footprint
	s.mu.Unlock()
	if saves != nil && saves.watcher.Sync(ctx) != nil {
		return unknown
	}
	// No watch covers the installed packages, or a failure that another question has seen.
	if saves != nil && done && saves.Generation() == generation && !isFresh(footprint, time.Since(unknown.Updated)) {
		saves.watcher.Touch()
	}
	for {
		state, updated := s.snapshot()
		if updated == nil {
			return state
		}
		select {
		case <-updated:
		case <-ctx.Done():
			if saves != nil { // The results so far may rest on files that are not watched yet.
				saves.reach.widen()
			}
			state, _ = s.snapshot()
			return state
		}
	}
}

// Await is like [Suite.Current], but waits for every result for as long as ctx allows.
func (s *Suite) Await(ctx context.Context) report.Suite {
	for {
		s.mu.Lock()
		updated, done := s.updated, s.state.Done
		s.mu.Unlock()
		if done || ctx.Err() != nil { // Checking for saves takes too long to do it after each test file.
			if state := s.Current(context.WithoutCancel(ctx)); state.Done || ctx.Err() != nil {
				return state
			}
		}
		select {
		case <-updated:
		case <-ctx.Done():
		}
	}
}

// snapshot also returns a channel that tells of the next change, if that is worth waiting for.
func (s *Suite) snapshot() (report.Suite, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := s.state
	if s.saves != nil && s.saves.Generation() != s.generation {
		state = report.Suite{Root: state.Root, Updated: state.Updated}
	}
	state.Files, state.Pending = slices.Clone(state.Files), slices.Clone(state.Pending)
	if state.Done || !s.settledOnce {
		return state, nil
	}
	return state, s.updated
}
