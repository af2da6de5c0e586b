package analysis

import (
	"context"
	"errors"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// mostAttempts is how often a question is begun, if files are saved while it is being answered.
const mostAttempts = 3

// Question asks for the coverage of a project, of targets in it, or of a change.
type Question struct {
	Project
	// Targets are files and directories: absolute, or relative to Root.
	Targets []string
	// Changed asks about the lines that differ from Base, or from the default branch.
	Changed bool
	Base    string
	// Exclude, unless nil, replaces the config's coverage.exclude.
	Exclude           []string
	NoDefaultExcludes bool
	// Fresh reuses nothing.
	Fresh bool
	// Thresholds replace those of the config's global thresholds that they name.
	Thresholds, PatchThresholds map[istanbul.Metric]float64
	// PerTest also works out what each test file covers by itself.
	PerTest bool
	// WithoutGaps is for a report that shows counts only, unless it is of one file.
	WithoutGaps bool
	OnProgress  func(Progress)
}

// measured is the answer to a Question, before it is put into words.
type measured struct {
	*sources
	targets  []string
	tests    []string
	change   *gitdiff.Change
	files    map[string]*istanbul.File
	visits   map[string][]*visit
	outcome  *testrun.Outcome
	doubtful []*testrun.FileResult
}

// Coverage answers a Question.
func (e *Engine) Coverage(ctx context.Context, q Question) (*report.Coverage, error) {
	start := time.Now()
	var coverage *report.Coverage
	err := e.measure(ctx, q, func(m *measured) error {
		measurement, err := m.forReport(q)
		if err != nil {
			return err
		}
		measurement.Elapsed = time.Since(start)
		coverage, err = report.NewCoverage(measurement)
		return err
	})
	return coverage, err
}

// measure runs the pipeline and hands its result to use. It begins again if a file was saved meanwhile.
func (e *Engine) measure(ctx context.Context, q Question, use func(*measured) error) error {
	for attempt := 1; ; attempt++ {
		again := false
		err := e.ask(ctx, q.Project, asking{fresh: q.Fresh && attempt == 1, onProgress: q.OnProgress}, func(s *session) error {
			m, err := s.measureCoverage(q)
			if err == nil {
				err = errors.Join(use(m), m.checkAtRest())
			}
			again = len(s.overtaken) > 0 && ctx.Err() == nil && attempt < mostAttempts
			return err
		})
		if !again {
			return err
		}
	}
}

// measureCoverage is the pipeline.
func (s *session) measureCoverage(q Question) (*measured, error) {
	m, sub, err := s.findSources(q)
	if err != nil {
		return nil, err
	}
	candidates, graph, err := m.chooseTests(sub)
	if err != nil {
		return nil, err
	}
	isScript, err := m.findScripts(graph)
	if err != nil {
		return nil, err
	}
	candidates, results, err := m.runTests(candidates, sub, isScript)
	if err != nil {
		return nil, err
	}
	m.outcome, m.doubtful = s.sortOut(candidates, results, sub)
	if err := m.admitLoaded(); err != nil {
		return nil, err
	}
	if m.files, err = m.measureFiles(results, isScript); err != nil {
		return nil, err
	}
	m.visits = m.visitsOf(m.files, candidates, results, graph)
	if q.PerTest {
		err = m.addOwnCoverage(m.visits)
	}
	return m, err
}
