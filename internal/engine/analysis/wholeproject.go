package analysis

import (
	"github.com/vitest-mcp/vitest-mcp/internal/engine/measure"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
)

// Whole returns the half of a question with WholeProject that is about the whole project.
func (q Question) Whole() Question {
	q.WholeProject, q.Changed, q.Targets, q.PatchThresholds = false, false, nil, nil
	return q
}

// OfChange returns the half of a question with WholeProject that is about the change.
func (q Question) OfChange() Question {
	q.WholeProject, q.Thresholds = false, nil
	return q
}

// narrowTo takes the measurement of a change from that of the whole project. The two need not have the same files:
// Vitest may leave out a file that no test loads, and a change leaves out stories and the like. The tests' results stay
// with the whole.
func (m *Measured) narrowTo(t *turn.Turn, q Question, change subject) (*Measured, error) {
	sc, err := findScope(t, q, change)
	if err != nil {
		return nil, err
	}
	coverage, err := measure.Narrow(t, m.files, sc)
	if err != nil {
		return nil, err
	}
	narrow := &Measured{
		subject: change, scope: sc, files: coverage.Files, unreported: coverage.Unreported,
		loaders: map[string][]*measure.Loader{}, outcome: &testrun.Outcome{},
	}
	for file := range narrow.files {
		narrow.loaders[file] = m.loaders[file]
	}
	return narrow, nil
}
