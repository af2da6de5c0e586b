package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/report/advice"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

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
	// ChangedLines are, for a gap of a [Patch], the lines that it leaves uncovered or partly covered.
	ChangedLines []int `json:"-"`
}

// Sourceless reports whether the source was found missing, or not to be the one that was measured.
func (f *File) Sourceless() bool { return f.sourceless }

// HasCode reports whether the file has anything to cover.
func (f *File) HasCode() bool { return f.Statements.Total+f.Uncovered() > 0 }

// newFiles works in parallel, since reading and scanning the sources is most of a large report's time.
func newFiles(m *Measurement) ([]*File, error) {
	files, advisor := make([]*File, len(m.Files)), advice.New(m.Root, m.AllTests)
	var group errgroup.Group
	workers := min(runtime.GOMAXPROCS(0), len(files))
	for worker := range workers {
		group.Go(func() (err error) {
			for i := worker; i < len(files) && err == nil; i += workers {
				files[i], err = newFile(m, m.Files[i], advisor)
			}
			return err
		})
	}
	return files, group.Wait()
}

func newFile(m *Measurement, coverage *istanbul.File, advisor *advice.Advisor) (*File, error) {
	path := coverage.Path
	file := &File{Path: path, Metrics: NewMetrics(coverage.Summary()), UncoveredLines: [][2]int{}, Coverage: coverage}
	if file.Uncovered() == 0 {
		return file, nil
	}
	file.UncoveredLines = coverage.UncoveredLines()
	var found []gaps.Gap
	if !m.WithoutGaps {
		switch source, err := m.source(path); {
		case errors.Is(err, fs.ErrNotExist), err == nil && isTooShort(source, coverage):
			file.sourceless = true
		case err != nil:
			return nil, fmt.Errorf("cannot show the gaps of %s: %w; make it readable, or add it to coverage.exclude",
				path, err)
		default:
			found = gaps.Find(coverage, source)
			file.Gaps = withoutAdvice(found)
		}
	}
	if m.Outcome != nil {
		reaching := m.Reaching[path]
		file.Unreached = len(reaching) == 0 && file.Statements.Covered == 0
		tests := advisor.For(advice.Source{
			Path: path, Gaps: found, Reaching: reaching, Called: file.Functions.Covered > 0,
		})
		file.TestFile, file.NewTestFile = tests.TestFile, tests.IsNew
		for i, test := range tests.ForGap {
			file.Gaps[i].TestFile = test
		}
	}
	return file, nil
}

// isTooShort reports whether the coverage has a statement past the end of the source.
func isTooShort(source *gaps.Source, coverage *istanbul.File) bool {
	return slices.ContainsFunc(coverage.Statements, func(s istanbul.Statement) bool {
		return s.Start.Line > source.LineCount()+1
	})
}

func withoutAdvice(found []gaps.Gap) []Gap {
	all := make([]Gap, len(found))
	for i, gap := range found {
		all[i].Gap = gap
	}
	return all
}

func totalsOf(files []*File) Metrics {
	var totals istanbul.Summary
	for _, file := range files {
		totals = totals.Add(file.summary())
	}
	return NewMetrics(totals)
}

// noneReached reports whether no test loads any of the files that have code.
func noneReached(files []*File) bool {
	return !slices.ContainsFunc(files, func(f *File) bool { return !f.Unreached && f.HasCode() })
}

// fileAt returns the file at a path, or nil. The files must be sorted by path.
func fileAt(files []*File, path string) *File {
	i, found := slices.BinarySearchFunc(files, path, func(f *File, path string) int {
		return cmp.Compare(f.Path, path)
	})
	if !found {
		return nil
	}
	return files[i]
}
