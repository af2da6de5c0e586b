package mutation

import (
	"sort"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

const (
	quoteBytes = 70
	// Code that is quoted in fewer bytes than this, such as `""` or `true`, is hard to find without its line.
	tellingBytes = 12
)

// wording puts the mutants of one file into words.
type wording struct {
	*syntax.File
	lineStarts []int
}

func (w wording) finding(m *mutant.Mutant) Finding {
	f := Finding{Function: budget.Cut(m.Function.Signature, quoteBytes), Kind: m.Kind, Rank: m.Rank()}
	at, shown, head := m.From, m.Span, syntax.Span{}
	switch {
	case m.Kind == mutant.Block:
		shown = w.Between(w.Find(m.From)+1, w.Find(m.To-1)-1)
		if head = w.head(m); head.To > 0 {
			at = head.From
		}
	case m.Kind == mutant.Call:
	case m.Kind == mutant.Method && strings.HasPrefix(m.Original, m.Replacement):
		shown = w.Between(w.Find(m.From+len(m.Replacement)), w.Find(m.To-1))
		at = shown.From
	default:
		f.Replacement = phrase(strings.Trim(m.Replacement, " ;"))
		if keepsOperands(m) {
			at += firstDifference(m.Original, strings.TrimLeft(m.Replacement, " ;"))
		}
	}
	f.Original = phrase(w.Source[shown.From:shown.To])
	focus := 0
	if keepsOperands(m) && f.Replacement != "" {
		focus = firstDifference(f.Original, f.Replacement)
	}
	f.Original = budget.Around(f.Original, focus, quoteBytes)
	f.Replacement = budget.Around(f.Replacement, focus, quoteBytes)
	f.Line = sort.SearchInts(w.lineStarts, at+1)
	isValue := f.Replacement != "" && (!keepsOperands(m) || m.Kind == mutant.Boolean)
	if isValue && len(f.Original) < tellingBytes && !m.IsWholeUnit {
		f.Code = w.code(f.Line, at)
	}
	f.Text = claim(m, f, budget.Cut(phrase(w.Source[head.From:head.To]), quoteBytes)) + " and no test would fail"
	return f
}

// head returns what a block is the body of, such as "if (a)" or "else". It is empty for a function's, or a bare block.
func (w wording) head(block *mutant.Mutant) syntax.Span {
	last := w.Find(block.From) - 1
	first := last
	if w.Is(last, ")") {
		if first = w.Opener(last) - 1; w.Is(first, "await") {
			first--
		}
	}
	if block.EmptiesFunction() || !w.Is(first, "if", "else", "for", "while", "do", "try", "catch", "finally") {
		return syntax.Span{}
	}
	return w.Between(first, last)
}

func claim(m *mutant.Mutant, f Finding, head string) string {
	switch {
	case m.EmptiesFunction() && m.Function.Named:
		return "its whole body could be removed"
	case head != "":
		return "the body of `" + head + "` could be removed"
	case f.Replacement == "":
		return "`" + f.Original + "` could be removed"
	case m.Kind == mutant.Condition && m.Removes:
		return "the body of `" + f.Replacement + "` could be removed"
	case m.Kind == mutant.Condition:
		return "`" + f.Original + "` could be replaced by `" + f.Replacement + "`"
	}
	return "`" + f.Original + "` could be `" + f.Replacement + "`"
}

// keepsOperands reports whether a replacement differs from the original in one spot only.
func keepsOperands(m *mutant.Mutant) bool {
	switch m.Kind {
	case mutant.Array, mutant.Arrow, mutant.Block, mutant.Call, mutant.Condition, mutant.Object, mutant.String:
		return false
	default:
		return true
	}
}

// firstDifference looks past the parentheses that a replacement may add at its start.
func firstDifference(original, replacement string) (at int) {
	opening := func(text string) int { return len(text) - len(strings.TrimLeft(text, "(")) }
	at, replacement = opening(original), replacement[opening(replacement):]
	for i := 0; at < len(original) && i < len(replacement) && original[at] == replacement[i]; i++ {
		at++
	}
	return at
}

// phrase returns code on one line, without its comments and its last semicolon.
func phrase(code string) string {
	if !strings.ContainsAny(code, "\n\r") {
		return strings.TrimSuffix(code, ";")
	}
	f := syntax.Parse(".tsx", code)
	var text strings.Builder
	for i := range f.Tokens {
		if f.Is(i, ",") && f.Is(i+1, ")", "]", "}") {
			continue
		}
		if i > 0 && f.At(i).From > f.At(i-1).To && !f.Is(i-1, "(", "[") && !f.Is(i, ")", "]", ".", "?.") {
			if f.Statement(i) == i && !f.Is(i-1, ";", "{", "}", ")", "else", ",", ":") && f.Parent(i) == syntax.None {
				text.WriteByte(';')
			}
			text.WriteByte(' ')
		}
		token := f.Text(i)
		if strings.ContainsAny(token, "\n\r") {
			token = strings.Join(strings.Fields(token), " ")
		}
		text.WriteString(token)
	}
	return strings.TrimSuffix(text.String(), ";")
}

// code returns a line without its indentation, cut around an offset.
func (w wording) code(line, offset int) string {
	from, to := w.lineStarts[line-1], len(w.Source)
	if line < len(w.lineStarts) {
		to = w.lineStarts[line]
	}
	text := strings.TrimLeft(w.Source[from:to], " \t\ufeff")
	return budget.Around(strings.TrimSpace(text), offset-(to-len(text)), budget.CodeLine*2/3)
}
