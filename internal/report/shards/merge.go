package shards

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

const maxSourceBytes = 64 << 20

type merger struct {
	root  string
	files map[string]mergedFile
}

type mergedFile struct {
	*istanbul.File
	report string // the first that held it
}

func (m *merger) add(report string, file *istanbul.File) error {
	known, seen := m.files[file.Path]
	switch {
	case !seen:
		known = mergedFile{file, report}
	case known.Placeholder == file.Placeholder && known.SameMap(file):
		addHits(known.File, file)
	default:
		if line := m.firstConflict(known.File, file); line > 0 {
			return fmt.Errorf("%s and %s were made from different sources: they disagree about %s at line %d; "+
				"make every shard from the same commit, with the same coverage provider",
				known.report, report, file.Path, line)
		}
		known.File = mergeUnlike(known.File, file)
	}
	m.files[file.Path] = known
	return nil
}

// addHits adds item by item, as one run does. istanbul.Merge would fold items that a source map puts in one place.
func addHits(to, from *istanbul.File) {
	for i := range to.Statements {
		to.Statements[i].Hits += from.Statements[i].Hits
	}
	for i := range to.Functions {
		to.Functions[i].Hits += from.Functions[i].Hits
	}
	for i, branch := range to.Branches {
		for j := range branch.Arms {
			branch.Arms[j].Hits += from.Branches[i].Arms[j].Hits
		}
	}
}

// mergeUnlike merges two maps of one source. Each shard adds a map without hits for every file that it did not load,
// which one run would have left out, and which may come from another environment's transforms.
func mergeUnlike(a, b *istanbul.File) *istanbul.File {
	switch {
	case !a.Placeholder && !b.Placeholder && !hasHits(b):
		return a
	case !a.Placeholder && !b.Placeholder && !hasHits(a):
		return b
	}
	return istanbul.MergeAligned(a, b)
}

func hasHits(file *istanbul.File) bool {
	summary := file.Summary()
	return summary.Statements.Covered+summary.Functions.Covered+summary.Branches.Covered > 0
}

// firstConflict returns a line on which two maps differ by more than two transforms of one source can, or 0.
func (m *merger) firstConflict(a, b *istanbul.File) int {
	if filekind.IsComponent(a.Path) {
		return firstMovedFunction(a, b)
	}
	lines := differingLines(landmarks(a), landmarks(b))
	if len(lines) == 0 {
		return 0
	}
	// The transform for a browser makes statements of some imports.
	text, _ := textfile.Read(filepath.Join(m.root, a.Path), maxSourceBytes) // without the source, no line is excused
	source := syntax.Parse(a.Path, string(text)).Lines()
	for _, line := range lines {
		if source.Line(line).Role != syntax.Import {
			return line
		}
	}
	return 0
}

// firstMovedFunction compares the named functions only: a template compiles to other code on the server.
func firstMovedFunction(a, b *istanbul.File) int {
	if a.CountsLines() || b.CountsLines() { // their functions are those that the run happened to meet
		return 0
	}
	lines := map[string][]int{}
	for _, function := range a.Functions {
		lines[function.Name] = append(lines[function.Name], function.Decl.Start.Line)
	}
	for _, function := range b.Functions {
		known := lines[function.Name]
		if known != nil && !strings.HasPrefix(function.Name, "(") && !slices.Contains(known, function.Decl.Start.Line) {
			return function.Decl.Start.Line
		}
	}
	return 0
}

// landmark is a place in a map that depends on the source alone, and on neither the tests nor their environment.
type landmark struct {
	metric istanbul.Metric
	istanbul.Position
}

func landmarks(file *istanbul.File) map[landmark]bool {
	marks := map[landmark]bool{}
	if file.CountsLines() {
		for _, statement := range file.Statements {
			marks[landmark{istanbul.Lines, statement.End}] = true
		}
		return marks
	}
	for _, statement := range file.Statements {
		marks[landmark{istanbul.Statements, statement.Start}] = true
	}
	for _, function := range file.Functions {
		marks[landmark{istanbul.Functions, istanbul.Position{Line: function.Loc.Start.Line}}] = true
	}
	for _, branch := range file.Branches {
		marks[landmark{istanbul.Branches, istanbul.Position{Line: branch.Loc.Start.Line}}] = true
	}
	return marks
}

// differingLines returns, in order, the lines with a landmark that only one of the maps has.
func differingLines(a, b map[landmark]bool) []int {
	var lines []int
	for _, marks := range []map[landmark]bool{a, b} {
		for mark := range marks {
			if a[mark] != b[mark] && mark.Line > 0 {
				lines = append(lines, mark.Line)
			}
		}
	}
	slices.Sort(lines)
	return lines
}
