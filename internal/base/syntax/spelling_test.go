package syntax_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

func TestSpellingsDifferWhereTheMeaningDoes(t *testing.T) {
	for _, c := range []struct {
		file, before, after string
		differing           []int
	}{
		{"a.ts", "if (a) {\n  f(b,c)\n}", "if(a){\n\t\tf( b, c )  \n  }", nil},
		{"a.ts", "f()\ng(/* a */ 1)", "f() // why\ng(1)", nil},
		{"a.ts", "f()\ng(`a\nb`)", "f()\r\ng(`a\r\nb`)", nil},
		{"a.ts", "f()\ng()", "\ufefff()\rg()", nil},
		{"a.ts", "let a: A<B> = { b }", "let a : A< B >={b}", nil},
		{"a.ts", "x = a + +b\ny = typeof a", "x = a++ + b\ny = typeofa", []int{1, 2}},
		{"a.ts", "f('a b')\nf(/a b/)\nf('é')", "f('a  b')\nf(/a  b/)\n f('é')", []int{1, 2}},
		{"a.ts", "f(`\n  a\n\n  ${b}\n`)", "  f(`\n    a\n \n  ${ b }\n  `)", []int{2, 3, 5}},
		{"a.ts", "f(`a\n`)", "f(`a \n`)", []int{1}},
		{"a.ts", "f('a\\\n b')", "f('a\\\n  b')", []int{2}},
		{"a.ts", "f()\n// g()", "/* f() */\ng()", []int{1, 2}},
		{"a.ts", "f()\na b\n c", " f()\na b\n  c", []int{3}},

		{"a.tsx", "x = <p a={1}>\n  text\n  {b}\n</p>", "x = <p  a = { 1 } >\n\ttext \n\t{ b }\n  </p>", nil},
		{"a.tsx", "x = <p>\na b\n</p>", "x = <p>\na  b\n</p>", []int{2}},
		{"a.tsx", "x = <p>\na <b/>\n<b/> a\n</p>", "x = <p>\na<b/>\n<b/>a\n</p>", []int{2, 3}},
		{"a.tsx", "x = <p>\n{a} {b}\n<i/> <i/>\n{a} </p>", "x = <p>\n{a}{b}\n<i/><i/>\n{a}</p>", []int{2, 3, 4}},
		{"a.tsx", "x = <p>\n a\n b\n</p>", "x = <p>\n \u00a0a\n b\u00a0\n</p>", []int{2, 3}},
		{"a.tsx", "x = <p a='b c' />", "x = <p a='b  c' />", []int{1}},

		{"a.vue", "<p>\n  {{a}}\n</p>\n<script>\nf()\n</script>", "<p>\n{{ a }}\n</p>\n<script>\n  f( )\n</script>", nil},
		{"a.vue", "<b>{{ a }} {{ b }}</b>", "<b>{{ a }}{{ b }}</b>", []int{1}},
		{"a.vue", "<p>{{ `a\n b` }}</p>", "<p>{{ `a\n  b` }}</p>", []int{2}},
		{"a.vue", "<pre>\n a\n</pre>\n<p>\n a\n</p>", "<pre>\n  a\n</pre>\n<p>\n  a\n</p>", []int{2}},
		{"a.vue", "<textarea\n a>\n b\n</textarea>", " <textarea\n  a>\n  b\n</textarea>", []int{3}},
		{"a.vue", "<textarea />\n<p>\n a\n</p>", "<textarea />\n<p>\n  a\n</p>", nil},
		{"a.svelte", "{#if a}\n  <b>{a}</b> {b}\n{/if}", "  {#if a}\n<b>{a}</b>{b}\n  {/if}", []int{2}},
	} {
		before, after := syntax.Parse(c.file, c.before).Spellings(), syntax.Parse(c.file, c.after).Spellings()
		var differing []int
		for i := range before {
			if before[i] != after[i] {
				differing = append(differing, i+1)
			}
		}
		if !slices.Equal(differing, c.differing) {
			t.Errorf("%q and %q differ on the lines %v, want %v", c.before, c.after, differing, c.differing)
		}
	}
}

func FuzzSpellings(f *testing.F) {
	f.Add("x = <p>\n a {`b\r\n`}</p>")
	f.Add("<pre>{{ `a")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.tsx", "a.vue", "a.svelte", "a.astro"} {
			file := syntax.Parse(name, text)
			lines := file.Lines()
			for i, spelling := range file.Spellings() {
				if spelling == "" && lines.Line(i+1).Role == syntax.Code || strings.ContainsAny(spelling, "\r\n") {
					t.Errorf("%s: line %d is spelt %q", name, i+1, spelling)
				}
			}
		}
	})
}
