package report

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// MaxSourceBytes is the size of the largest source file that a report reads.
const MaxSourceBytes = 64 << 20

// File is the coverage of one source file.
type File struct {
	Path string `json:"path"`
	Metrics
	// UncoveredLines are runs of lines. Both ends are uncovered lines; a run may span lines with no code.
	UncoveredLines [][2]int `json:"uncoveredLines"`
	// Unreached is set if no test loads the file.
	Unreached bool `json:"unreached,omitempty"`
	// TestFile is the test file best extended. If NewTestFile is set, it is yet to be written.
	TestFile    string `json:"testFile,omitempty"`
	NewTestFile bool   `json:"newTestFile,omitempty"`
	// Gaps come largest first.
	Gaps []Gap `json:"gaps,omitempty"`
	// GapsOmitted and RangesOmitted count what a budget or a format left out of Gaps and UncoveredLines.
	GapsOmitted   int `json:"gapsOmitted,omitempty"`
	RangesOmitted int `json:"uncoveredLinesOmitted,omitempty"`

	Coverage *istanbul.File `json:"-"`
	// sourceless is set if the source is missing, or is not the one that was measured.
	sourceless bool
}

// Gap is a gap with the test file that is best placed to close it.
type Gap struct {
	gaps.Gap
	TestFile string `json:"testFile,omitempty"`
}

// Sourceless reports whether the source was found missing, or not to be the one that was measured.
func (f *File) Sourceless() bool { return f.sourceless }

// Source reads a source file of the project. A report keeps none, so that its size follows its gaps.
func (c *Coverage) Source(path string) (*gaps.Source, error) {
	// Coverage that was read from a file can name any path, such as .env, whose text would end up in a comment.
	if m := c.Measurement; m.Outcome == nil && !filekind.IsCode(path) && (m.Change == nil || m.Change.Find(path) == nil) {
		return nil, fs.ErrNotExist
	}
	text, err := textfile.Read(filepath.Join(c.Measurement.Root, filepath.FromSlash(path)), MaxSourceBytes)
	if err != nil {
		return nil, err
	}
	return gaps.NewSource(string(text)), nil
}

func (c *Coverage) newFile(coverage *istanbul.File, layout *testLayout, calls *testCalls) (*File, error) {
	m := c.Measurement
	file := &File{Path: coverage.Path, Metrics: NewMetrics(coverage.Summary()), UncoveredLines: [][2]int{}, Coverage: coverage}
	if file.Uncovered() == 0 {
		return file, nil
	}
	file.UncoveredLines = coverage.UncoveredLines()
	if !m.WithoutGaps {
		if err := c.findGaps(file); err != nil {
			return nil, err
		}
	}
	if m.Outcome != nil {
		file.Unreached = len(m.Reaching[file.Path]) == 0 && file.Statements.Covered == 0
		file.chooseTests(m.Reaching[file.Path], layout, calls)
	}
	return file, nil
}

func (c *Coverage) findGaps(file *File) error {
	source, err := c.Source(file.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		file.sourceless = true
	case err != nil:
		return fmt.Errorf("cannot show the gaps of %s: %w; make it readable, or add it to coverage.exclude", file.Path, err)
	case slices.ContainsFunc(file.Coverage.Statements, func(s istanbul.Statement) bool { return s.Start.Line > source.LineCount()+1 }):
		file.sourceless = true
	default:
		file.Gaps = gapsOf(file.Coverage, source)
	}
	return nil
}

func gapsOf(coverage *istanbul.File, source *gaps.Source) []Gap {
	found := gaps.Find(coverage, source)
	placed := make([]Gap, len(found))
	for i, gap := range found {
		placed[i].Gap = gap
	}
	return placed
}
