package export

import (
	"bufio"
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// The types of mutation-testing-report-schema.
type (
	strykerReport struct {
		SchemaVersion string                      `json:"schemaVersion"`
		Thresholds    map[string]int              `json:"thresholds"`
		Framework     map[string]string           `json:"framework"`
		ProjectRoot   string                      `json:"projectRoot"`
		Files         map[string]strykerFile      `json:"files"`
		TestFiles     map[string]*strykerTestFile `json:"testFiles"`
		// mutants and testIDs give each mutant and test a number of its own.
		mutants int
		testIDs map[mutant.Test]string
	}
	strykerFile struct {
		Language string          `json:"language"`
		Source   string          `json:"source"`
		Mutants  []strykerMutant `json:"mutants"`
	}
	strykerMutant struct {
		ID           string                     `json:"id"`
		MutatorName  mutant.Kind                `json:"mutatorName"`
		Location     map[string]strykerPosition `json:"location"`
		Replacement  string                     `json:"replacement"`
		Status       string                     `json:"status"`
		StatusReason string                     `json:"statusReason,omitempty"`
		CoveredBy    []string                   `json:"coveredBy,omitempty"`
		KilledBy     []string                   `json:"killedBy,omitempty"`
	}
	strykerPosition struct {
		Line   int `json:"line"`
		Column int `json:"column"`
	}
	strykerTestFile struct {
		Tests []strykerTest `json:"tests"`
	}
	strykerTest struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	}
)

var strykerStatuses = map[mutant.Status]string{
	mutant.Undecided: "Pending", mutant.Killed: "Killed", mutant.TimedOut: "Timeout", mutant.Survived: "Survived",
	mutant.NeverRan: "NoCoverage",
}

// Stryker writes every mutant in the JSON of mutation-testing-report-schema, which Stryker's viewer and dashboard read.
// A survivor that is not confirmed is pending.
func Stryker(out *bufio.Writer, r *mutation.Report) {
	s := &strykerReport{
		// The schema requires thresholds, which only colour its viewer. These are Stryker's defaults.
		SchemaVersion: "2", Thresholds: map[string]int{"high": 80, "low": 60}, ProjectRoot: r.Measurement.Root,
		Framework: map[string]string{"name": buildinfo.Name, "version": buildinfo.Version()},
		Files:     map[string]strykerFile{}, TestFiles: map[string]*strykerTestFile{}, testIDs: map[mutant.Test]string{},
	}
	for _, file := range r.Files {
		written := strykerFile{Language: strykerLanguage(file.Path), Source: file.Mutated.Source}
		for i := range file.Mutated.Mutants {
			written.Mutants = append(written.Mutants, s.mutant(file.Mutated, i))
		}
		s.Files[file.Path] = written
	}
	out.Write(append(budget.JSON(s), '\n'))
}

func (s *strykerReport) mutant(file mutation.Mutated, index int) strykerMutant {
	m, verdict := &file.Mutants[index], file.Verdicts[index]
	if verdict.Status == mutant.Survived && !verdict.Confirmed {
		verdict.Status = mutant.Undecided
	}
	position := func(p istanbul.Position) strykerPosition {
		if p.Line == 1 && strings.HasPrefix(file.Source, "\ufeff") { // Readers count the byte order mark.
			p.Column++
		}
		return strykerPosition{p.Line, p.Column + 1}
	}
	s.mutants++
	written := strykerMutant{
		ID: strconv.Itoa(s.mutants), MutatorName: m.Kind, Replacement: m.Replacement,
		Location: map[string]strykerPosition{"start": position(m.Start), "end": position(m.End)},
		Status:   strykerStatuses[verdict.Status], StatusReason: verdict.Reason,
	}
	for _, test := range verdict.RunBy {
		written.CoveredBy = append(written.CoveredBy, s.testID(mutant.Test{File: test}))
	}
	if verdict.KilledBy.File != "" {
		written.KilledBy = []string{s.testID(verdict.KilledBy)}
	}
	return written
}

// testID lists a test on first use. One with no name stands for its whole file.
func (s *strykerReport) testID(test mutant.Test) string {
	if s.testIDs[test] == "" {
		s.testIDs[test] = strconv.Itoa(len(s.testIDs) + 1)
		file := cmp.Or(s.TestFiles[test.File], &strykerTestFile{})
		file.Tests = append(file.Tests, strykerTest{s.testIDs[test], cmp.Or(test.Name, "(the whole file)")})
		s.TestFiles[test.File] = file
	}
	return s.testIDs[test]
}

func strykerLanguage(file string) string {
	switch extension := path.Ext(file); {
	case slices.Contains([]string{".vue", ".svelte"}, extension):
		return "html"
	case strings.Contains(extension, "ts"):
		return "typescript"
	}
	return "javascript"
}
