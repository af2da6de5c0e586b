package servertest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"
)

// Options say how to run suites.
type Options struct {
	Selection
	// Timeout replaces the suites' and tests' own.
	Timeout         time.Duration
	UpdateSnapshots bool
	// Log receives the report as text, a line as each test ends.
	Log io.Writer
}

// Run runs the suite files in turn, since their servers may share a port or data. It starts none
// unless all are valid, and leaves none running.
func Run(ctx context.Context, paths []string, options Options) (*Report, error) {
	start := time.Now()
	var runs []*suiteRun
	var faults []error
	for _, path := range paths {
		s, err := load(path)
		runs, faults = append(runs, &suiteRun{suite: s, options: options}), append(faults, err)
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(runs, func(r *suiteRun) bool { return slices.ContainsFunc(r.tests, r.picks) }) {
		return nil, errors.New("the filter and skip patterns leave no test to run; loosen them")
	}
	var results []SuiteResult
	for _, r := range runs {
		results = append(results, r.run(ctx))
		if ctx.Err() != nil {
			return nil, errors.New("interrupted")
		}
	}
	report := newReport(results, since(start))
	logTotals(options.Log, report)
	return report, nil
}

type suiteRun struct {
	*suite
	options Options
	// session is nil before the first test, and after one in which the server was at fault.
	session *session
	result  SuiteResult
}

func (r *suiteRun) picks(t test) bool {
	selection := Selection{cmp.Or(r.options.Filter, r.selection.Filter), cmp.Or(r.options.Skip, r.selection.Skip)}
	return selection.picks(t.name)
}

func (r *suiteRun) run(ctx context.Context) SuiteResult {
	start := time.Now()
	r.result = SuiteResult{Name: r.name, File: r.path}
	logSuite(r.options.Log, r.result)
	for _, t := range r.tests {
		result := r.runTest(ctx, t)
		if ctx.Err() != nil {
			break
		}
		logTest(r.options.Log, result)
		r.result.Tests = append(r.result.Tests, result)
	}
	if r.session != nil {
		r.result.Error = r.session.close()
	}
	if r.result.Error != nil && ctx.Err() == nil {
		logFault(r.options.Log, r.result.Error)
	}
	r.result.Duration = since(start)
	return r.result
}

func (r *suiteRun) runTest(ctx context.Context, t test) TestResult {
	if !r.picks(t) {
		return TestResult{Name: t.title, Status: statusSkipped}
	}
	if r.session == nil && r.result.Error == nil {
		r.session, r.result.Error = open(ctx, r.server, cmp.Or(r.options.Timeout, r.timeout, DefaultTimeout))
	}
	if r.session == nil {
		return TestResult{Name: t.title, Status: statusNotRun}
	}
	start := time.Now()
	var answer reply
	err := r.session.within(cmp.Or(r.options.Timeout, t.timeout, r.timeout, DefaultTimeout), func() (err error) {
		answer, err = t.ask(r.session)
		return err
	})
	result := TestResult{Name: t.title, Status: statusPassed, Duration: since(start)}
	if _, serverAtFault := errors.AsType[*Failure](err); serverAtFault {
		result.Failure, r.session = r.session.close(), nil
	} else if err != nil {
		result.Failure = &Failure{Kind: kindMismatch, Message: err.Error()}
	} else if result.Failure = t.check(answer); result.Failure == nil && t.snapshot != nil {
		result.SnapshotWritten, result.Failure = t.snapshot.check(answer, r.options.UpdateSnapshots)
	}
	if result.Failure != nil {
		result.Status = statusFailed
	}
	return result
}
