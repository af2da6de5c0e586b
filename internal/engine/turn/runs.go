package turn

import (
	"maps"
	"slices"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/host"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// runs is what a turn has run.
type runs struct {
	specs []testrun.Spec
	// failedAt is the failure log, with this turn's additions.
	failedAt    map[testrun.Spec]int64
	setupFailed bool
}

// SetUp runs those of the owners' global set-ups that are not up, and reports whether it ran any.
func (t *Turn) SetUp(owners []string) (ranAny bool, err error) {
	if len(owners) == 0 || t.runs.setupFailed {
		return false, nil
	}
	if err := t.StartDriver(); err != nil {
		return false, err
	}
	owners = sets.Filter(owners, func(owner string) bool { return !slices.Contains(t.host.Up(), owner) })
	if owners == nil {
		return false, nil
	}
	if err := t.runSetups(owners); err != nil {
		return false, err
	}
	return true, t.LookAgain()
}

func (t *Turn) runSetups(owners []string) error {
	var roots []facts.Key
	for _, owner := range owners {
		roots = append(roots, t.Config().GlobalSetupModules[owner]...)
	}
	// This also looks at the set-up's own files before it can write beside them.
	modules, err := t.FollowImports(roots)
	if err != nil {
		return err
	}
	t.Report("running the global set-up", 0, 0)
	described := sets.Map(slices.Collect(maps.Values(modules)), func(m *ledger.Module) *facts.Module { return &m.Module })
	passed, err := t.host.SetUp(t.ctx, t.need(), owners, described)
	t.runs.setupFailed = !passed
	return err
}

// SetupIsForThisQuestionAlone reports whether the config is opaque, and no driver will stay that could renew it.
func (t *Turn) SetupIsForThisQuestionAlone() bool {
	return t.Ledger.Setup.Opaque != "" && (!t.options.Warm || !t.host.CanRenew())
}

// SetupFailed reports whether a global set-up has failed, after which no test may run.
func (t *Turn) SetupFailed() bool { return t.runs.setupFailed }

// Run has the driver run specs: see [vitest.Driver.Run].
func (t *Turn) Run(run vitest.Run, onFile func(*testrun.FileResult)) (*vitest.Ran, host.Reply, error) {
	t.Ledger.Dirty, t.runs.specs = true, append(t.runs.specs, run.Specs...)
	run.Coverage = run.Hits && t.measuring != nil
	done := 0
	t.Report("running tests", 0, len(run.Specs))
	return t.host.Run(t.ctx, t.need(), run, func(file *testrun.FileResult) {
		done++
		t.Report("running tests", done, len(run.Specs))
		if onFile != nil {
			onFile(file)
		}
	})
}

// FailedAt returns the time at which each test file was last seen to fail.
func (t *Turn) FailedAt() map[testrun.Spec]int64 { return t.runs.failedAt }

// VoidPasses makes sure that no earlier pass of the specs is reused: here, by another process, or in another checkout
// with the same source. ranBy returns the files that a spec ran, as far as they are known.
func (t *Turn) VoidPasses(specs []testrun.Spec, ranBy func(testrun.Spec) []string) {
	if len(specs) == 0 {
		return
	}
	failures := map[testrun.Spec]ledger.Failure{}
	for _, spec := range specs {
		failure := ledger.Failure{At: time.Now().UnixNano()}
		for _, in := range sets.Map(sets.Filter(ranBy(spec), t.Ledger.Checkout.Holds), inputs.File.Of) {
			failure.Source = append(failure.Source, inputs.Seen{Input: in, Digest: t.view.Digest(in)})
		}
		failures[spec], t.runs.failedAt[spec] = failure, failure.At
		delete(t.Ledger.Records, spec)
	}
	if err := t.Failures.Add(failures); err != nil {
		t.Log.Debug("the failures were not saved", "cause", err)
	}
}

// Finish runs the teardowns, and returns what has failed in them or in the set-ups. No pass of such a turn is kept.
func (t *Turn) Finish() ([]testrun.Error, error) {
	failures, err := t.host.Finish(t.ctx, t.need(), t.options.Warm, t.options.KeepGlobalSetup)
	if len(failures) > 0 || err != nil {
		t.VoidPasses(t.runs.specs, func(testrun.Spec) []string { return t.Config().Support })
	}
	return failures, err
}
