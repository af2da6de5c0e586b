package testreport

import (
	"fmt"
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
}

// Listing is what the engine found, and what it was asked. Under and Covers are absolute, or empty.
type Listing struct {
	Root, Under, Covers string
	Specs, OnlyImport   []testrun.Spec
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
	return list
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
