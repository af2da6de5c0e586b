package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/report/patch"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// PatchScope is the scope of a threshold on the changed lines.
const PatchScope = "patch"

// Patch is the coverage of the lines that a change adds or alters.
type Patch struct {
	// Base is the ref that the change is measured against, and MergeBase the commit at which HEAD left it.
	Base      string `json:"base"`
	MergeBase string `json:"mergeBase"`
	Lines     Count  `json:"lines"`
	Branches  Count  `json:"branches"`
	// IgnoredLines counts the changed lines that an ignore hint hides.
	IgnoredLines int `json:"ignoredLines"`
	// Files are those with a changed line or branch that counts, or is hidden, sorted by path.
	Files []*PatchFile `json:"files"`
	// DefaultExcluded are the changed files that the default excludes left out.
	DefaultExcluded []string `json:"defaultExcluded,omitempty"`
	// Omitted says, in a copy that was cut to a budget, what is left out and how to ask for it.
	Omitted string `json:"omitted,omitempty"`
}

// PatchFile is the coverage of one file's changed lines.
type PatchFile struct {
	Path     string `json:"path"`
	Lines    Count  `json:"lines"`
	Branches Count  `json:"branches"`
	// UncoveredLines and PartialLines are runs that hold changed lines only.
	// A partial line ran with an arm untaken, and counts as covered.
	UncoveredLines [][2]int `json:"uncoveredLines"`
	PartialLines   [][2]int `json:"partialLines"`
	IgnoredLines   int      `json:"ignoredLines,omitempty"`
	// Unreached is set if no test loads the file, and Unmeasured if the coverage that was read lacks it.
	Unreached   bool   `json:"unreached,omitempty"`
	Unmeasured  bool   `json:"unmeasured,omitempty"`
	TestFile    string `json:"testFile,omitempty"`
	NewTestFile bool   `json:"newTestFile,omitempty"`
	// Gaps are those inside the change, largest first.
	Gaps          []Gap `json:"gaps,omitempty"`
	GapsOmitted   int   `json:"gapsOmitted,omitempty"`
	RangesOmitted int   `json:"uncoveredLinesOmitted,omitempty"`

	Counted []patch.Line `json:"-"`
}

// Uncovered sums the changed lines and branches that are not covered.
func (f *PatchFile) Uncovered() int {
	return f.Lines.Total - f.Lines.Covered + f.Branches.Total - f.Branches.Covered
}

// Coverable reports whether the change holds any line or branch that counts.
func (p *Patch) Coverable() bool { return p.Lines.Total+p.Branches.Total > 0 }

// Against names the base for a reader.
func (p *Patch) Against() string {
	commit := p.MergeBase[:min(len(p.MergeBase), 7)]
	if strings.HasPrefix(p.MergeBase, p.Base) {
		return commit
	}
	return p.Base + " (" + commit + ")"
}

// WorstFirst returns the files with the most uncovered changes first.
func (p *Patch) WorstFirst() []*PatchFile {
	return slices.SortedStableFunc(slices.Values(p.Files), func(a, b *PatchFile) int { return cmp.Compare(b.Uncovered(), a.Uncovered()) })
}

// FileAt returns the file at a path, or nil.
func (c *Coverage) FileAt(path string) *File {
	if i, found := slices.BinarySearchFunc(c.Files, path, func(f *File, path string) int { return cmp.Compare(f.Path, path) }); found {
		return c.Files[i]
	}
	return nil
}

func (c *Coverage) addPatch() error {
	m := c.Measurement
	if m.Change == nil {
		return nil
	}
	c.Patch = &Patch{Base: m.Change.Base, MergeBase: m.Change.MergeBase, Files: []*PatchFile{}}
	for _, path := range m.DefaultExcluded {
		if m.Change.Find(path) != nil {
			c.Patch.DefaultExcluded = append(c.Patch.DefaultExcluded, path)
		}
	}
	slices.Sort(c.Patch.DefaultExcluded)
	var lines, branches istanbul.Count
	for i := range m.Change.Files {
		file, err := c.patchFile(&m.Change.Files[i])
		if err != nil {
			return err
		}
		if file != nil && file.Lines.Total+file.Branches.Total+file.IgnoredLines > 0 {
			c.Patch.Files = append(c.Patch.Files, file)
			c.Patch.IgnoredLines += file.IgnoredLines
			lines, branches = lines.Add(file.Lines.WithoutPct()), branches.Add(file.Branches.WithoutPct())
		}
	}
	c.Patch.Lines, c.Patch.Branches = NewCount(lines), NewCount(branches)
	return nil
}

// patchFile returns nil for a file that is not source.
func (c *Coverage) patchFile(changed *gitdiff.File) (*PatchFile, error) {
	if _, excluded := slices.BinarySearch(c.Patch.DefaultExcluded, changed.Path); excluded || !changed.HasLines() {
		return nil, nil
	}
	whole := c.FileAt(changed.Path)
	if whole == nil {
		return c.patchFileWithoutCoverage(changed)
	}
	source, err := c.Source(changed.Path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the changed file %s: %w; make it readable", changed.Path, err)
	}
	if c.Measurement.Outcome == nil {
		if line := patch.StaleLine(whole.Coverage, source, changed); line > 0 {
			return nil, fmt.Errorf("the coverage of %s was made from another version of it: it does not fit line %d; run the tests again, or check out the commit that they ran on", changed.Path, line)
		}
	}
	measured := patch.Measure(whole.Coverage, source, changed)
	file := newPatchFile(changed.Path, measured)
	if file.Uncovered() > 0 {
		file.Unreached, file.TestFile, file.NewTestFile = whole.Unreached, whole.TestFile, whole.NewTestFile
		all := whole.Gaps
		if c.Measurement.WithoutGaps {
			all = gapsOf(whole.Coverage, source)
		}
		file.Gaps = gapsInChange(all, measured, source)
	}
	return file, nil
}

func (c *Coverage) patchFileWithoutCoverage(changed *gitdiff.File) (*PatchFile, error) {
	m := c.Measurement
	_, unmeasured := slices.BinarySearch(m.Unmeasured, changed.Path)
	if !unmeasured && (!filekind.IsCode(changed.Path) || !underAny(m.Targets, changed.Path)) {
		return nil, nil
	}
	source, err := c.Source(changed.Path)
	switch {
	case err != nil && unmeasured:
		return nil, fmt.Errorf("cannot read the changed file %s: %w; make it readable, or leave it out with --exclude", changed.Path, err)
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
	return !strings.HasPrefix(path, "../") && (len(targets) == 0 || slices.ContainsFunc(targets, func(target string) bool {
		return target == "." || target == path || strings.HasPrefix(path, target+"/")
	}))
}

func newPatchFile(path string, measured patch.File) *PatchFile {
	return &PatchFile{
		Path:           path,
		Lines:          NewCount(measured.Count()),
		Branches:       NewCount(measured.Branches),
		UncoveredLines: measured.Runs(patch.Uncovered),
		PartialLines:   measured.Runs(patch.Partial),
		IgnoredLines:   measured.Hidden,
		Counted:        measured.Lines,
	}
}

// patchViolations judges the changed lines. A file of which nothing is known fails by itself, however small it is.
func (c *Coverage) patchViolations() []thresholds.Violation {
	limits := c.Measurement.PatchLimits
	if c.Patch == nil || len(limits) == 0 {
		return nil
	}
	var missed []thresholds.Violation
	judge := func(metric istanbul.Metric, limit float64, count Count, file string) {
		if violation, isMissed := thresholds.Judge(metric, limit, count.WithoutPct()); isMissed {
			violation.Scope, violation.File = PatchScope, file
			missed = append(missed, violation)
		}
	}
	if limit, set := limits[istanbul.Lines]; set {
		judge(istanbul.Lines, limit, c.Patch.Lines, "")
	}
	if limit, set := limits[istanbul.Branches]; set {
		judge(istanbul.Branches, limit, c.Patch.Branches, "")
	}
	for _, file := range c.Patch.Files {
		if file.Unmeasured {
			judge(istanbul.Lines, cmp.Or(limits[istanbul.Lines], limits[istanbul.Branches]), file.Lines, file.Path)
		}
	}
	return missed
}

func (p *Patch) clause() string {
	if !p.Coverable() {
		return "nothing coverable changed since " + p.Against()
	}
	return fmt.Sprintf("changes since %s: lines %d/%d (%v%%), branches %d/%d", p.Against(),
		p.Lines.Covered, p.Lines.Total, p.Lines.Pct, p.Branches.Covered, p.Branches.Total)
}

func (p *Patch) notes() []string {
	if p == nil {
		return nil
	}
	var notes, ignoring, unmeasured []string
	for _, file := range p.Files {
		if file.IgnoredLines > 0 {
			ignoring = append(ignoring, file.Path)
		}
		if file.Unmeasured {
			unmeasured = append(unmeasured, file.Path)
		}
	}
	if len(unmeasured) > 0 {
		notes = append(notes, "Changed, but missing from the coverage, and so not covered: "+someOf(unmeasured)+
			". Measure it through coverage.include, or leave it out with --exclude.")
	}
	if len(ignoring) > 0 {
		notes = append(notes, "Ignore hints hide "+english.Plural(p.IgnoredLines, "changed line")+" in "+someOf(ignoring)+".")
	}
	return notes
}
