package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/report/gate"
	"github.com/vitest-mcp/vitest-mcp/internal/report/patch"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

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
	// Gaps are those inside the change, largest first. Their gains count changed lines and branches only.
	Gaps          []Gap `json:"gaps,omitempty"`
	GapsOmitted   int   `json:"gapsOmitted,omitempty"`
	RangesOmitted int   `json:"uncoveredLinesOmitted,omitempty"`

	Counted     []patch.Line `json:"-"`
	misnumbered bool         // as in patch.File
}

// Uncovered sums the changed lines and branches that are not covered.
func (f *PatchFile) Uncovered() int {
	return f.Lines.Total - f.Lines.Covered + f.Branches.Total - f.Branches.Covered
}

// AsFile returns a file that has only the gaps in the change, and the test file for them.
func (f *PatchFile) AsFile() *File {
	return &File{Path: f.Path, TestFile: f.TestFile, NewTestFile: f.NewTestFile, Gaps: f.Gaps, GapsOmitted: f.GapsOmitted}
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
	return slices.SortedStableFunc(slices.Values(p.Files), func(a, b *PatchFile) int {
		return cmp.Compare(b.Uncovered(), a.Uncovered())
	})
}

func (p *Patch) counts() gate.Change {
	unmeasured := map[string]istanbul.Count{}
	for _, file := range p.Files {
		if file.Unmeasured {
			unmeasured[file.Path] = file.Lines.WithoutPct()
		}
	}
	return gate.Change{Lines: p.Lines.WithoutPct(), Branches: p.Branches.WithoutPct(), Unmeasured: unmeasured}
}
