package report

import (
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// ScopeNotes are whole sentences on the files and tests that a measurement leaves out, for a report that judges no
// threshold.
func (m Measurement) ScopeNotes() []string {
	m.Rules, m.Packages, m.TypeTestsLeftOut = nil, nil, 0
	notes := measurementNotes(&m, nil)
	if len(m.Unmeasured) > 0 {
		notes = append(notes, unmeasuredNote(&m, m.Unmeasured))
	}
	if m.Change == nil {
		return notes
	}
	m.Change = m.WithoutRespacedLines()
	files := sets.Map(m.Files, func(f *istanbul.File) *File { return &File{Path: f.Path, Coverage: f} })
	p, err := newPatch(&m, files)
	if err != nil {
		return append(notes, "The change may have ignore hints: "+err.Error()+".")
	}
	return append(notes, hintNotes(p)...)
}
