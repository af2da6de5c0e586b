package gaps

import (
	"regexp"
	"strings"
	"sync"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// markupWindow is how far from a position its tag may begin and end.
const markupWindow = 1000

var directives = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)(\bv-|[:@#]|\bon:?)[\w:.\[\]-]+(="[^"]*"|='[^']*'|=\{[^}]*\})|\bv-else\b|\{\{.*?\}\}|\{[#:][^}]*\}`)
})

// directiveAt returns the directive or interpolation of a template that holds an offset. Failing that, it returns
// the one that decides whether the element there is rendered, or else the element's tag.
func (t *tokens) directiveAt(offset int) string {
	text := t.source.text
	from := max(offset-markupWindow, 0)
	from += max(strings.LastIndex(text[from:min(offset+1, len(text))], "<"), 0)
	window := text[from:min(offset+markupWindow, len(text))]
	tag, _, _ := strings.Cut(window[min(1, len(window)):], "<")
	found := ""
	for _, match := range directives().FindAllStringIndex(window, -1) {
		directive := window[match[0]:match[1]]
		if (span{match[0], match[1]}).holds(offset - from) {
			found = directive
			break
		}
		if found == "" && match[0] <= len(tag) && (isConditional(directive) || strings.HasPrefix(directive, "v-for")) {
			found = directive
		}
	}
	if found == "" {
		name, _, _ := strings.Cut(strings.Join(strings.Fields(tag), ">"), ">")
		found = "<" + name + ">"
	}
	return budget.Cut(oneLine(strings.ToValidUTF8(found, "")), quoteBytes)
}

func isConditional(directive string) bool {
	return strings.HasPrefix(directive, "v-if") || strings.HasPrefix(directive, "v-else") || strings.HasPrefix(directive, "{#if")
}

// wordMarkup words code that a template compiled to, and that never ran.
func (t *tokens) wordMarkup(offset int) string {
	switch directive := t.directiveAt(offset); {
	case strings.HasPrefix(directive, "v-for"), strings.HasPrefix(directive, "{#each"):
		return "`" + directive + "` never rendered an item"
	case strings.HasPrefix(directive, "@"), strings.HasPrefix(directive, "v-on"), strings.HasPrefix(directive, "on"):
		return "`" + directive + "` was never triggered"
	case strings.HasPrefix(directive, "v-model"):
		return "`" + directive + "` never received a value"
	case directive == "v-else":
		return "`v-else` was never rendered"
	case isConditional(directive):
		return "`" + directive + "` was never true"
	default:
		return "`" + directive + "` was never rendered"
	}
}

// wordMarkupArm words an arm of a branch that begins at an offset in a template.
func (t *tokens) wordMarkupArm(branch istanbul.Branch, arm, offset int) string {
	directive := t.directiveAt(offset)
	switch {
	case branch.Type == istanbul.Block:
		return "part of the template after `" + directive + "` was never rendered"
	case branch.Type != istanbul.Ternary && branch.Type != istanbul.If:
		return "part of `" + directive + "` never ran"
	case isConditional(directive):
		return "`" + directive + "` was never " + truth(arm == 0)
	}
	return "the condition in `" + directive + "` was never " + truth(arm == 0)
}
