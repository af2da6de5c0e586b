package render

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// CoverageData is the structured content of a reply about coverage. Some clients show a model nothing else, so its
// gaps are in the words of the text, which take far less room than the objects of the JSON format.
type CoverageData struct {
	report.Coverage
	Patch *patchData `json:"patch,omitempty"`
	Files []fileData `json:"files"`
}

type fileData struct {
	Path           string   `json:"path"`
	Lines          fraction `json:"lines"`
	Statements     fraction `json:"statements"`
	Functions      fraction `json:"functions"`
	Branches       fraction `json:"branches"`
	UncoveredLines [][2]int `json:"uncoveredLines"`
	RangesOmitted  int      `json:"uncoveredLinesOmitted,omitempty"`
	Unreached      bool     `json:"unreached,omitempty"`
	TestFile       string   `json:"testFile,omitempty"`
	NewTestFile    bool     `json:"newTestFile,omitempty"`
	Gaps           []string `json:"gaps,omitempty"`
	GapsOmitted    int      `json:"gapsOmitted,omitempty"`
}

type fraction struct {
	Covered int `json:"covered"`
	Total   int `json:"total"`
}

type patchData struct {
	report.Patch
	Files []patchFileData `json:"files"`
}

type patchFileData struct {
	report.PatchFile
	Gaps []string `json:"gaps,omitempty"`
}

func newCoverageData(c *report.Coverage) *CoverageData {
	data := &CoverageData{Coverage: *c, Files: make([]fileData, len(c.Files))}
	for i, file := range c.Files {
		data.Files[i] = newFileData(file)
		if len(file.Gaps) == 0 && len(c.Files) > 1 { // As in the text, a mere row of the table names no test file.
			data.Files[i].TestFile, data.Files[i].NewTestFile = "", false
		}
	}
	if c.Patch != nil {
		data.Patch = &patchData{Patch: *c.Patch, Files: make([]patchFileData, len(c.Patch.Files))}
		for i, file := range c.Patch.Files {
			data.Patch.Files[i] = patchFileData{*file, gapTexts(file.AsFile())}
		}
	}
	return data
}

func newFileData(file *report.File) fileData {
	of := func(count report.Count) fraction { return fraction{count.Covered, count.Total} }
	return fileData{
		Path:  file.Path,
		Lines: of(file.Lines), Statements: of(file.Statements), Functions: of(file.Functions), Branches: of(file.Branches),
		UncoveredLines: file.UncoveredLines, RangesOmitted: file.RangesOmitted, Unreached: file.Unreached,
		TestFile: file.TestFile, NewTestFile: file.NewTestFile, Gaps: gapTexts(file), GapsOmitted: file.GapsOmitted,
	}
}

func gapTexts(file *report.File) (texts []string) {
	for i, lines := range gapLines(file, Style{}) {
		lines = append(lines, gapCode(file.Gaps[i].Gap, Style{})...)
		texts = append(texts, fmt.Sprintf("line %d: %s", file.Gaps[i].Line, strings.Join(lines, "\n")))
	}
	return texts
}
