package analysis

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/graph"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/measure"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/scope"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suite"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Question asks for the coverage of a project, of targets in it, or of a change.
type Question struct {
	Project
	// Targets are files and directories: absolute, or relative to Root.
	Targets []string
	// Changed asks about the lines that differ from Base, or from the default branch.
	Changed bool
	Base    string
	// WholeProject, with Changed, also asks about the whole project. Targets narrow only the change.
	WholeProject bool
	// TestsAlone asks for the results of all tests, and measures no file.
	TestsAlone bool
	// Exclude, unless nil, replaces the config's coverage.exclude.
	Exclude           []string
	NoDefaultExcludes bool
	// Fresh reuses nothing.
	Fresh bool
	// RunAlways runs every test that the question needs, but keeps Vitest warm and the records of other tests.
	RunAlways bool
	// VerifyPercent is the share of the reusable test files to run all the same, and to compare with their records.
	VerifyPercent float64
	// Thresholds replace those of the config's global thresholds that they name.
	Thresholds, PatchThresholds map[istanbul.Metric]float64
	// PerTest also works out what each test file covers by itself.
	PerTest bool
	// Mutants, with PerTest, also has the mutants of the measured files tried.
	Mutants *Mutants
	// WithoutGaps is for a report that shows counts only, unless it is of one file.
	WithoutGaps bool
	OnProgress  func(Progress)
	OnFootprint func(Footprint)
}

// Measured is the answer to a [Question], before it is put into words.
type Measured struct {
	subject
	scope      *scope.Scope
	files      map[string]*istanbul.File
	unreported []string
	loaders    map[string][]*measure.Loader
	outcome    *testrun.Outcome
	doubtful   []*testrun.FileResult
	mutated    mutation.Measurement
	// ofChange is the measurement of the subject's alsoChange.
	ofChange *Measured
}

// subject is what a question is about.
type subject struct {
	targets []string
	listing *ledger.Listing
	// diff is nil unless it is about a change, and change holds the part of it that lies within the targets.
	diff   *gitdiff.Change
	change choose.Change
	// alsoChange is set on the whole project, if a change is asked about with it.
	alsoChange *subject
}

// selection is the files to measure and the tests to get results for, as one view of the project has them.
type selection struct {
	suite.Choice
	view  *inputs.View
	scope *scope.Scope
	graph choose.Graph
}

// Measure is the pipeline.
func Measure(t *turn.Turn, q Question) (*Measured, error) {
	sub, err := findSubject(t, q)
	if err != nil {
		return nil, err
	}
	if q.TestsAlone || sub.liesElsewhere(t, q) {
		return testOnly(t, q, sub)
	}
	if err := t.Install.CheckProvider(t.Config().Coverage.Provider); err != nil {
		return nil, err
	}
	// The files are found before any set-up runs, so that a bad target is refused at once.
	sel, err := selectFiles(t, q, sub)
	if err != nil {
		return nil, err
	}
	results := &suite.Results{}
	if sub.diff == nil || len(sub.change.Files) > 0 {
		results, err = suite.Complete(t, q.resultsOf(func() (suite.Choice, error) {
			sel, err = selectTests(t, q, sub, sel)
			return sel.Choice, err
		}))
		if err != nil {
			return nil, err
		}
	}
	m := &Measured{subject: sub, scope: sel.scope}
	m.outcome, m.doubtful = results.Outcome(t.Ledger.Ledger)
	if q.Fresh { // Whoever asks for no reuse has no use for its obstacles.
		m.outcome.NotKept = nil
	}
	coverage, err := measure.Files(t, sel.scope, results, sel.NeedsCounters)
	if err != nil {
		return nil, err
	}
	if err := verify(t, results, sel.NeedsCounters, m.outcome); err != nil {
		return nil, err
	}
	m.files, m.unreported = coverage.Files, coverage.Unreported
	if err := m.checkMeasured(t); err != nil {
		return nil, err
	}
	m.loaders = measure.Loaders(t.Ledger.Ledger, m.files, results, sel.graph)
	if q.PerTest {
		if err := measure.AddOwnCoverage(t, m.loaders); err != nil {
			return nil, err
		}
	}
	return m, m.conclude(t, q, results)
}

func (q Question) resultsOf(choice func() (suite.Choice, error)) suite.Request {
	return suite.Request{Choose: choice, RunAlways: q.RunAlways, VerifyPercent: q.VerifyPercent}
}

// conclude does what a question asks for beyond its coverage, and runs the teardowns.
func (m *Measured) conclude(t *turn.Turn, q Question, results *suite.Results) (err error) {
	if m.alsoChange != nil {
		if m.ofChange, err = m.narrowTo(t, q, *m.alsoChange); err != nil {
			return err
		}
	}
	if q.Mutants == nil {
		return finish(t, m.outcome, m.typeTests(), suite.Request{})
	}
	if err := m.tryMutants(t, q, results); err != nil {
		return err
	}
	// What has been decided by the time limit is an answer, even if no time is left to close Vitest.
	if err := finish(t, m.outcome, nil, suite.Request{}); !m.mutated.CutShort {
		return err
	}
	return nil
}

func findSubject(t *turn.Turn, q Question) (sub subject, err error) {
	if sub.targets, err = q.resolveTargets(t, q.Targets); err != nil {
		return sub, err
	}
	if q.Changed {
		t.NoteUnseenReads() // Git reads every file.
		if q.Part != nil {
			sub.diff = q.Part.Diff
		} else if sub.diff, err = gitdiff.Load(t.Context(), t.Root, q.Base); err != nil {
			return sub, err
		}
		sub.change = changeWithin(q.Top(), sub.diff, sub.targets)
	}
	if sub.listing, err = q.ownTests(t); err != nil {
		return sub, err
	}
	if q.WholeProject {
		sub = subject{listing: sub.listing, alsoChange: new(sub)}
	}
	if len(sub.targets) > 0 || (sub.diff != nil && q.Part != nil) {
		return sub, nil
	}
	return sub, t.CheckHasTests(sub.listing)
}

// liesElsewhere reports whether the subject is a change of which a package would measure no file.
func (sub subject) liesElsewhere(t *turn.Turn, q Question) bool {
	return q.Part != nil && sub.diff != nil && !t.Config().Coverage.AllowExternal &&
		!slices.ContainsFunc(sub.change.Files, func(f choose.ChangedFile) bool { return q.Part.Owns(f.Path) })
}

// testOnly gets the results of all tests, or of those that a change elsewhere could break. That needs no coverage
// provider.
func testOnly(t *turn.Turn, q Question, sub subject) (*Measured, error) {
	m := &Measured{subject: sub, scope: scope.None(), outcome: &testrun.Outcome{}}
	if sub.diff != nil && len(sub.change.Files) == 0 {
		return m, nil
	}
	results, err := suite.Complete(t, q.resultsOf(func() (suite.Choice, error) {
		if q.TestsAlone {
			return suite.Choice{Candidates: choose.All(sub.listing.Specs), Suite: sub.listing.Specs}, nil
		}
		g, err := graph.OfRuns(t, sub.listing.Specs)
		return sub.choice(t, scope.None(), g), err
	}))
	if err != nil {
		return nil, err
	}
	m.outcome, _ = results.Outcome(t.Ledger.Ledger)
	if err := verify(t, results, nil, m.outcome); err != nil {
		return nil, err
	}
	return m, finish(t, m.outcome, sub.typeTests(), suite.Request{})
}

// typeTests returns those that the question runs. They add no coverage, so a target leaves them out.
func (sub subject) typeTests() []testrun.Spec {
	if (sub.diff == nil && len(sub.targets) > 0) || (sub.diff != nil && !sub.change.NeedsTypeTests()) {
		return nil
	}
	return sub.listing.TypeSpecs
}

func findScope(t *turn.Turn, q Question, sub subject) (*scope.Scope, error) {
	return scope.Find(t, scope.Request{
		Targets: sub.targets, Tests: filesOf(sub.listing.Specs), Exclude: q.Exclude, NoDefaultExcludes: q.NoDefaultExcludes,
		ExcludeFrom: q.Top(), IsForeign: q.isForeign, IsChange: sub.diff != nil,
		Changed: sets.Map(sub.change.Files, func(f choose.ChangedFile) string { return f.Path }),
	})
}

func selectFiles(t *turn.Turn, q Question, sub subject) (selection, error) {
	sc, err := findScope(t, q, sub)
	if err != nil {
		return selection{}, err
	}
	t.Measure(sc.Selection(nil))
	return selection{view: t.View(), scope: sc}, nil
}

// selectTests also selects the files again, if the view has been replaced since.
func selectTests(t *turn.Turn, q Question, sub subject, sel selection) (_ selection, err error) {
	if sel.view != t.View() {
		if sel, err = selectFiles(t, q, sub); err != nil {
			return sel, err
		}
	}
	if !sel.scope.Whole {
		if sel.graph, err = graph.OfRuns(t, sub.listing.Specs); err != nil {
			return sel, err
		}
	}
	sel.Choice = sub.choice(t, sel.scope, sel.graph)
	sel.NeedsCounters, err = measure.Scripts(t, sel.scope, sel.graph)
	return sel, err
}

// choice returns the test files that the subject needs.
func (sub subject) choice(t *turn.Turn, sc *scope.Scope, g choose.Graph) (c suite.Choice) {
	specs, config := sub.listing.Specs, t.Config()
	switch {
	case sc.Whole:
		c.Candidates, c.Suite, c.AsVitest = choose.All(specs), specs, config.Reporters.SeeCoverage
	case sub.diff != nil:
		c.Candidates, c.Suite = chooseForChange(t, g, specs, sub.change), specs
	default:
		c.Target = sc.Files
		c.Candidates = chooseForTarget(t, g, specs, c.Target)
	}
	// A reporter that is given the whole run may object to anything in it.
	if c.Target == nil && config.Reporters.SeeWholeRun {
		c.Candidates, c.AllOrNone = choose.All(specs), true
	}
	return c
}

// checkMeasured refuses a target of which Vitest leaves out every file, since its report would pass on nothing.
func (m *Measured) checkMeasured(t *turn.Turn) error {
	if m.diff != nil || m.outcome.Failed() {
		return nil
	}
	measured := slices.Collect(maps.Keys(m.files))
	for _, target := range m.targets {
		within := func(file string) bool { return fspath.Within(target, file) }
		if at := slices.IndexFunc(m.unreported, within); at >= 0 && !slices.ContainsFunc(measured, within) {
			reason := whyUnreported(t, t.Relative(m.unreported[at]))
			return fmt.Errorf("%s %w: %s", t.Relative(target), scope.ErrNoSource, reason)
		}
	}
	return nil
}

func whyUnreported(t *turn.Turn, name string) string {
	if mark := filekind.URLSyntaxIn(name); mark != "" {
		return fmt.Sprintf("Vitest leaves out %s, since its path has a %q; rename it", name, mark)
	}
	return fmt.Sprintf("%s cannot transform %s, so no test could load it; add the plugin or the JSX setting that it needs",
		t.ConfigName(), name)
}

// CheckAtRest makes sure that the source which the report shows is the source that was measured. It also reports
// whether anything else was saved that makes it worth asking again.
func (m *Measured) CheckAtRest(t *turn.Turn, first *inputs.View) (wasSaved bool, err error) {
	view, now, saved := t.View(), t.View().Later(), t.Saved()
	shown := slices.Collect(maps.Keys(m.files))
	if m.ofChange != nil {
		shown = slices.AppendSeq(shown, maps.Keys(m.ofChange.files))
	}
	for _, file := range shown {
		in := inputs.File.Of(file)
		// A view that was made after the tests had run does not show what they ran on.
		changed := view.Digest(in) != now.Digest(in) || t.ChangedSinceTestsBegan(file)
		if slices.Contains(saved, file) || (changed && !t.Wrote(file)) {
			return true, fmt.Errorf("%s keeps changing while its tests run: ask again once it is at rest", t.Relative(file))
		}
	}
	config := inputs.File.Of(t.Config().File)
	differs := func(in inputs.Input) bool { return view.Digest(in) != now.Digest(in) }
	scopeChanged := view == first && (differs(inputs.Scope.Of(t.Root)) || differs(inputs.Install.Of(t.Root)))
	return len(saved) > 0 || (m.outcome.Ran > 0 && (scopeChanged || first.Digest(config) != now.Digest(config))), nil
}
