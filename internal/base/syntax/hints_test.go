package syntax_test

import (
	"slices"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

func TestHinted(t *testing.T) {
	for _, c := range []struct {
		text string
		want []string
	}{
		{"/* v8 ignore next -- @preserve */\nif (a) {\n b\n}\nelse c\nd", []string{"if (a) {\n b\n}\nelse c"}},
		{"// istanbul ignore next: why\na\n  .b(1,\n 2)\nc", []string{"a\n  .b(1,\n 2)"}},
		{"f(a\n/* v8 ignore next */\n.b()\n.c)", []string{".b()\n.c"}},
		{"a = { /* v8 ignore next */ b() {\n}, c }", []string{"b() {\n}"}},
		{"switch (a) { /* v8 ignore next */ case 1: b; c\ndefault: }", []string{"case 1: b; c"}},
		{"<p>{/* v8 ignore next */}\n{a &&\nb}{c}</p>", []string{"{a &&\nb}"}},
		{"/* c8 ignore next 2 */\na\nb\nc", []string{"\na\nb\n"}},
		{"/* c8 ignore next 9223372036854775807 */\na", []string{"\na"}},
		{"/* istanbul ignore if */ if (a) b; else c", []string{"b;"}},
		{"/* istanbul ignore else */ if (a) { b } else { c }\nd", []string{"{ c }"}},
		{"a\n/* v8 ignore start */b/* v8 ignore stop */\nc", []string{"/* v8 ignore start */b"}},
		{"a\n/* istanbul ignore file */\nb", []string{"a\n/* istanbul ignore file */\nb"}},
		{"'/* v8 ignore next */'\n// we ignore next\na // v8 ignores nothing\n", nil},
		{"<p>/* v8 ignore file */</p>", nil},
	} {
		var got []string
		f := syntax.Parse("a.jsx", c.text)
		for _, span := range f.Hinted(f.Lines()) {
			got = append(got, c.text[span.From:span.To])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q hides %q, want %q", c.text, got, c.want)
		}
	}
}
