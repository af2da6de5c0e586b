package patch

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// StaleLine returns a line which shows that the coverage was made from another version of the source, or 0.
// Istanbul's JSON holds no hash of the source, so an edit that moves no statement goes unseen.
func StaleLine(coverage *istanbul.File, source *gaps.Source, changed *gitdiff.File) int {
	if isMisnumbered(coverage, source) {
		return 0
	}
	m := Parse(cmp.Or(changed.Path, coverage.Path), source).newMeasurer(coverage, changed)
	isComponent := filekind.IsComponent(changed.Path) // its compiler maps generated code onto any place in it
	for _, statement := range coverage.Statements {
		if statement.Start.Line > source.LineCount()+1 || !isComponent && !m.standsOnCode(statement) {
			return statement.Start.Line
		}
	}
	if isComponent {
		return 0
	}
	// Code that was added at the end moves nothing.
	last := 0
	for _, statement := range coverage.Statements {
		last = max(last, statement.End.Line)
	}
	for _, function := range coverage.Functions {
		last = max(last, function.Loc.End.Line)
	}
	for number := last + 1; number <= source.LineCount(); number++ {
		if changed.Touches(number) && m.startsDefinition(number) {
			return number
		}
	}
	return 0
}

func (m *measurer) standsOnCode(statement istanbul.Statement) bool {
	if statement.Start.Line == 1 { // a byte order mark may shift its columns
		return true
	}
	lineEnd := m.source.Offset(istanbul.Position{Line: statement.Start.Line, Column: istanbul.EndOfLine})
	if m.byLine { // only V8's blocks prove that the statements are whole lines, and not just short
		return len(m.coverage.Branches) == 0 || m.source.Offset(statement.End) == lineEnd
	}
	rest := m.source.Text()[m.source.Offset(statement.Start):lineEnd]
	return strings.TrimSpace(rest) != ""
}

// definition matches the start of a function or value at the top level, which every provider counts.
var definition = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(export )?(default )?((async )?function\b.*\)[^;]* \{$|(const|let|var) \w+ = [^/])`)
})

func (m *measurer) startsDefinition(number int) bool {
	if !definition().MatchString(m.source.Line(number)) {
		return false
	}
	offset := m.source.Offset(istanbul.Position{Line: number, Column: istanbul.EndOfLine}) - 1
	line := m.roles.Line(number)
	isQuoted := line.Role == syntax.Blank || line.Role == syntax.Code && m.roles.At(line.Anchor) < number
	hides := func(span syntax.Span) bool { return span.From <= offset && offset < span.To }
	return !isQuoted && !slices.ContainsFunc(m.hinted, hides)
}
