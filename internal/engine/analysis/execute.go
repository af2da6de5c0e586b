package analysis

import (
	"cmp"
	"os"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// results are the answers for a set of specs, run or reused.
type results struct {
	specs     map[testrun.Spec]*result
	unhandled []testrun.Error
	// plain is the coverage of the specs that were not recorded.
	plain []*istanbul.File
}

type result struct {
	*testrun.FileResult
	// entry is nil if the run was not recorded. It is in the ledger only if it may be reused.
	entry             *entry
	reused, untracked bool
}

// plan is what is known of a set of specs before any of them runs.
type plan struct {
	*results
	pending []testrun.Spec
}

func (s *session) plan(specs []testrun.Spec, counts func(file string) bool) (*plan, error) {
	reused, err := s.reuse(specs, counts)
	if err != nil {
		return nil, err
	}
	p := &plan{results: &results{specs: make(map[testrun.Spec]*result, len(specs))}}
	for _, spec := range specs {
		if reused[spec] == nil {
			p.pending = append(p.pending, spec)
			continue
		}
		file, err := reused[spec].result()
		if err != nil {
			return nil, err
		}
		p.specs[spec] = &result{FileResult: file, entry: reused[spec], reused: true}
		s.noteResult(file)
	}
	s.slowestFirst(p.pending)
	return p, nil
}

// slowestFirst orders specs so that no long one is left to run alone at the end. As in Vitest, those that have never
// run come first, by size.
func (s *session) slowestFirst(specs []testrun.Spec) {
	weight := memoize(func(spec testrun.Spec) float64 {
		if millis, ok := s.ledger.History.Millis[spec]; ok {
			return millis
		}
		const unknown = 1e12
		if info, err := os.Stat(spec.File); err == nil {
			return unknown + float64(info.Size())
		}
		return unknown
	})
	slices.SortStableFunc(specs, func(a, b testrun.Spec) int { return cmp.Compare(weight(b), weight(a)) })
}

// execute runs what is pending, records it, and keeps what may be reused.
func (s *session) execute(p *plan, onFile func(*testrun.FileResult)) error {
	if len(p.pending) == 0 {
		return nil
	}
	// The test files count byte for byte, and may have been saved a moment ago.
	for _, spec := range p.pending {
		s.view.Digest(inputs.File.Of(spec.File))
	}
	ran, err := s.run(vitest.Run{Specs: p.pending, Record: true, Coverage: s.measuring != nil}, onFile)
	if ran == nil {
		return err
	}
	p.unhandled, p.plain = ran.Unhandled, ran.Coverage
	for spec, file := range ran.Files {
		p.specs[spec] = &result{FileResult: file}
	}
	s.record(p.results, ran)
	if err != nil {
		return err
	}
	if err := s.checkRecorded(ran); err != nil {
		return err
	}
	return s.outline(s.modulesOf(p.results), false)
}

// run has the driver run specs, and notes which failed.
func (s *session) run(request vitest.Run, onFile func(*testrun.FileResult)) (*vitest.Ran, error) {
	driver, err := s.driver()
	if err != nil {
		return nil, err
	}
	s.ranTests = true
	inBrowser := slices.ContainsFunc(request.Specs, func(spec testrun.Spec) bool { return s.projectOf(spec).Browser })
	h := s.workspace.host
	h.runs++
	h.spent = h.spent || inBrowser || len(request.TypeSpecs) > 0 || h.runs >= mostRunsPerDriver
	done, total := 0, len(request.Specs)+len(request.TypeSpecs)
	s.progress("running tests", 0, total)
	ran, err := driver.Run(s.ctx, request, func(file *testrun.FileResult) {
		done++
		s.progress("running tests", done, total)
		if onFile != nil {
			onFile(file)
		}
	})
	if ran != nil {
		h.spent = h.spent || ran.Spent
		s.noteRun(ran)
	}
	return ran, err
}
