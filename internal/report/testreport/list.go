package testreport

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// List is the answer to "which test files are there?" and to "which of them execute this?".
type List struct {
	Summary string     `json:"summary"`
	Total   int        `json:"total"`
	Files   []TestFile `json:"files"`
	// OnlyImport has the test files that load the file asked about, but do not execute it.
	OnlyImport []TestFile `json:"onlyImport,omitempty"`
	// LeftOut says what the report does not show, and how to get it.
	LeftOut string `json:"leftOut,omitempty"`
}

// TestFile is a test file, and the named projects that include it.
type TestFile struct {
	Path     string   `json:"path"`
	Projects []string `json:"projects,omitempty"`
	// Tests are the first few that execute the line asked about, as "LINE NAME".
	Tests        []string `json:"tests,omitempty"`
	TestsOmitted int      `json:"testsOmitted,omitempty"`
	// Note says why no test is named, where they were looked for.
	Note string `json:"note,omitempty"`
}

// Listing is what the engine found, and what it was asked. Under and Covers are absolute, or empty.
type Listing struct {
	Root, Under, Covers string
	Specs, OnlyImport   []testrun.Spec
	// Tests has those that execute the line of Covers, for the specs in which they were looked for.
	Tests map[testrun.Spec][]testrun.Test
}

// NewList reports a listing.
func NewList(listing Listing) *List {
	list := &List{
		Files:      testFiles(listing.Root, listing.Specs),
		OnlyImport: testFiles(listing.Root, listing.OnlyImport),
	}
	list.Total = len(list.Files)
	list.Summary = english.Plural(list.Total, "test file")
	if listing.Under != "" && fspath.Relative(listing.Root, listing.Under) != "." {
		list.Summary += " under " + fspath.Relative(listing.Root, listing.Under)
	}
	if listing.Covers != "" {
		list.Summary += " " + verb(list.Total, "execute") + " " + fspath.Relative(listing.Root, listing.Covers)
	}
	if others := len(list.OnlyImport); others > 0 {
		list.Summary += fmt.Sprintf("; %d more only %s the file", others, verb(others, "import"))
	}
	list.Summary += "."
	if untold := list.nameTests(listing); untold > 0 && len(listing.Tests) > 0 {
		list.Summary += " To have the tests of the others named too, give one as the path."
	}
	return list
}

const testsNamed = 8

// nameTests returns the number of files in which no tests were looked for.
func (l *List) nameTests(listing Listing) (untold int) {
	byPath := map[string][]testrun.Test{}
	for _, spec := range slices.SortedFunc(maps.Keys(listing.Tests), testrun.Spec.Compare) {
		if path := fspath.Relative(listing.Root, spec.File); len(byPath[path]) == 0 {
			byPath[path] = listing.Tests[spec]
		}
	}
	for i := range l.Files {
		file := &l.Files[i]
		tests, lookedFor := byPath[file.Path]
		switch {
		case !lookedFor:
			untold++
		case len(tests) == 0:
			file.Note = "while it loads, in a suite's hook, or in concurrent tests"
		}
		for _, test := range tests[:min(len(tests), testsNamed)] {
			file.Tests = append(file.Tests, fmt.Sprintf("%d %s", test.Line, shortName(test.Name)))
		}
		file.TestsOmitted = len(tests) - len(file.Tests)
	}
	return untold
}

func verb(subjects int, stem string) string {
	if subjects == 1 {
		return stem + "s"
	}
	return stem
}

func testFiles(root string, specs []testrun.Spec) []TestFile {
	files := []TestFile{}
	for _, spec := range slices.SortedFunc(slices.Values(specs), testrun.Spec.Compare) {
		if path := fspath.Relative(root, spec.File); len(files) == 0 || files[len(files)-1].Path != path {
			files = append(files, TestFile{Path: path})
		}
		if last := &files[len(files)-1]; spec.Project != "" {
			last.Projects = append(last.Projects, spec.Project)
		}
	}
	return files
}
