package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/report/advice"
	"github.com/vitest-mcp/vitest-mcp/internal/report/patch"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// WithoutRespacedLines returns a copy of the change that leaves out the lines whose tokens are the same.
func (m *Measurement) WithoutRespacedLines() *gitdiff.Change {
	change := *m.Change
	change.Files = slices.Clone(change.Files)
	for i := range change.Files {
		file := &change.Files[i]
		if file.Before == "" {
			continue
		}
		if source, err := m.source(file.Path); err == nil { // newPatch has the words for a file that cannot be read
			*file = file.Without(patch.Respaced(source, file))
		}
	}
	return &change
}

// newPatch narrows the coverage of the files to the lines of m.Change.
func newPatch(m *Measurement, files []*File) (*Patch, error) {
	p := &Patch{Base: m.Change.Base, MergeBase: m.Change.MergeBase, Files: []*PatchFile{}}
	for _, path := range m.DefaultExcluded {
		if m.Change.Find(path) != nil {
			p.DefaultExcluded = append(p.DefaultExcluded, path)
		}
	}
	slices.Sort(p.DefaultExcluded)
	var lines, branches istanbul.Count
	for i := range m.Change.Files {
		changed := &m.Change.Files[i]
		if _, excluded := slices.BinarySearch(p.DefaultExcluded, changed.Path); excluded || !changed.HasLines() {
			continue
		}
		file, err := changedFile(m, fileAt(files, changed.Path), changed)
		if err != nil {
			return nil, err
		}
		if file != nil && file.Lines.Total+file.Branches.Total+file.IgnoredLines > 0 {
			p.Files = append(p.Files, file)
			p.IgnoredLines += file.IgnoredLines
			lines, branches = lines.Add(file.Lines.WithoutPct()), branches.Add(file.Branches.WithoutPct())
		}
	}
	p.Lines, p.Branches = NewCount(lines), NewCount(branches)
	return p, nil
}

// changedFile returns nil for a file that is not source. whole is nil if the file has no coverage.
func changedFile(m *Measurement, whole *File, changed *gitdiff.File) (*PatchFile, error) {
	if whole == nil {
		return changedFileWithoutCoverage(m, changed)
	}
	source, err := m.source(changed.Path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the changed file %s: %w; make it readable", changed.Path, err)
	}
	if m.Outcome == nil {
		if line := patch.StaleLine(whole.Coverage, source, changed); line > 0 {
			return nil, fmt.Errorf("the coverage of %s was made from another version of it: it does not fit line %d; "+
				"run the tests again, or check out the commit that they ran on", changed.Path, line)
		}
	}
	measured := patch.Measure(whole.Coverage, source, changed)
	file := newPatchFile(changed.Path, measured)
	if file.Uncovered() > 0 {
		file.Unreached, file.TestFile, file.NewTestFile = whole.Unreached, whole.TestFile, whole.NewTestFile
		all := whole.Gaps
		if m.WithoutGaps {
			all = withoutAdvice(gaps.Find(whole.Coverage, source))
		}
		file.Gaps = gapsInChange(all, measured, source)
		// The gaps in the change may all belong in other test files than most of the file's gaps do.
		tests := sets.Map(file.Gaps, func(gap Gap) string { return gap.TestFile })
		if test := advice.Commonest(tests, file.TestFile); test != file.TestFile {
			file.TestFile, file.NewTestFile = test, false
		}
	}
	return file, nil
}

func changedFileWithoutCoverage(m *Measurement, changed *gitdiff.File) (*PatchFile, error) {
	_, unmeasured := slices.BinarySearch(m.Unmeasured, changed.Path)
	unmeasured = unmeasured || slices.Contains(m.Unreported, changed.Path)
	if !unmeasured && (!filekind.IsCode(changed.Path) || !underAny(m.Targets, changed.Path)) {
		return nil, nil
	}
	source, err := m.source(changed.Path)
	switch {
	case err != nil && unmeasured:
		return nil, fmt.Errorf("cannot read the changed file %s: %w; make it readable, or leave it out with --exclude",
			changed.Path, err)
	case unmeasured:
		file := newPatchFile(changed.Path, patch.Unmeasured(source, changed))
		file.Unmeasured = file.Lines.Total > 0
		return file, nil
	case err != nil || !strings.Contains(source.Text(), "ignore file"):
		return nil, nil //nolint:nilerr // It is not source, so it need not be readable.
	}
	// Vitest leaves a file with this hint out of its report.
	file := newPatchFile(changed.Path, patch.File{})
	file.IgnoredLines = patch.Unmeasured(source, changed).Hidden
	return file, nil
}

func underAny(targets []string, path string) bool {
	holds := func(target string) bool {
		return target == "." || target == path || strings.HasPrefix(path, target+"/")
	}
	return !strings.HasPrefix(path, "../") && (len(targets) == 0 || slices.ContainsFunc(targets, holds))
}

func newPatchFile(path string, measured patch.File) *PatchFile {
	return &PatchFile{
		Path:           path,
		Lines:          NewCount(measured.Count()),
		Branches:       NewCount(measured.Branches),
		UncoveredLines: measured.Runs(patch.Uncovered),
		PartialLines:   measured.Runs(patch.Partial),
		IgnoredLines:   measured.Hidden,
		misnumbered:    measured.Misnumbered,
		Counted:        measured.Lines,
	}
}
