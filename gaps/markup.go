package gaps

import (
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// directiveAt returns the directive or interpolation of a template that holds an offset. Failing that, it returns
// the one that decides whether the element there is rendered, or else the element's tag.
func (t *tokens) directiveAt(offset int) string {
	part, inner := t.markupAt(offset)
	if !t.Is(part, "<") || t.Is(part+1, "/") {
		return t.phrase(part, t.Closer(part))
	}
	if attribute := t.Statement(inner); attribute > part && t.isDirective(attribute) {
		return t.phrase(attribute, t.End(attribute))
	}
	decides := func(i int) bool { return t.Statement(i) == i && hasPrefix(t.Text(i), "v-if", "v-else", "v-for") }
	if attribute := t.onUntil(part+1, decides) + 1; attribute < t.Closer(part) && decides(attribute) {
		return t.phrase(attribute, t.End(attribute))
	}
	return "<" + t.phrase(part+1, part+1) + ">"
}

// markupAt returns the first token of the tag or the braces at an offset, and the token directly inside them that
// leads to it. Text counts with what comes before it.
func (t *tokens) markupAt(offset int) (part, inner int) {
	part = min(t.Find(offset), len(t.Tokens)-1)
	for steps := 0; t.At(part).Kind == syntax.Text && t.Parent(part) == none && part > 0 && steps < maxWalk; steps++ {
		part--
	}
	part, inner = t.Opener(part), none
	for steps := 0; t.Parent(part) != none && steps < maxWalk; steps++ {
		part, inner = t.Parent(part), part
	}
	return part, inner
}

// isDirective reports whether an attribute holds code.
func (t *tokens) isDirective(attribute int) bool {
	isBrace := func(i int) bool { return t.Is(i, "{") }
	return hasPrefix(t.Text(attribute), "v-", ":", "@", "#", "on:", "bind:") ||
		t.onUntil(attribute, isBrace) < t.End(attribute)
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func isConditional(directive string) bool {
	return hasPrefix(directive, "v-if", "v-else", "{#if", "{:else if")
}

// wordMarkup words code that a template compiled to, and that never ran.
func (t *tokens) wordMarkup(offset int) string {
	switch directive := t.directiveAt(offset); {
	case hasPrefix(directive, "v-for", "{#each"):
		return "`" + directive + "` never rendered an item"
	case hasPrefix(directive, "@", "v-on:", "v-on=", "on"):
		return "`" + directive + "` was never triggered"
	case hasPrefix(directive, "v-model", "bind:"):
		return "`" + directive + "` never received a value"
	case isConditional(directive) && directive != "v-else":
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
