package syntax_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

func TestTokens(t *testing.T) {
	prefixes := [...]string{syntax.Name: "n:", syntax.Keyword: "k:", syntax.Number: "0:", syntax.String: "s:",
		syntax.RegExp: "r:", syntax.Text: "t:"}
	for _, c := range []struct{ file, text, want string }{
		{"a.js", "a / b / c // d", "n:a / n:b / n:c"},
		{"a.js", "if (a) /[/*]/g.test(x)", "k:if ( n:a ) r:/[/*]/g . n:test ( n:x )"},
		{"a.js", "`a // ${/x/} b`", "s:`a // ${ r:/x/ s:} b`"},
		{"a.js", "a?.5:1.e-3.b", "n:a ? 0:.5 : 0:1.e-3 . n:b"},
		{"a.ts", "map.delete(n! / 2)", "n:map . n:delete ( n:n ! / 0:2 )"},
		{"a.ts", "type type = A<B<C>>; a >>= 1", "k:type n:type = n:A < n:B < n:C > > ; n:a >>= 0:1"},
		{"a.jsx", "<a.b c-d='\\'>It's\n /*</a.b>", "< n:a.b n:c-d = s:'\\' > t:It's t:/* < / n:a.b >"},
		{"a.vue", "<a @x='1' y=2 /><!-- b -->{c}", "< n:a n:@x = s:'1' n:y = s:2 / > t:{c}"},
		{"a.svelte", `{#if a >= 1}<b c="d {e}">`, `{ k:#if n:a >= 0:1 } < n:b n:c = s:"d  { n:e } s:" >`},
		{"a.js", "a b = /c/ + `${d}` 'e", "n:a n:b = r:/c/ + s:`${ n:d s:}` t:'e"},
	} {
		var got []string
		f := syntax.Parse(c.file, c.text)
		for i, token := range f.Tokens {
			got = append(got, prefixes[token.Kind]+f.Text(i))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q\n got %q\nwant %q", c.text, strings.Join(got, " "), c.want)
		}
	}
}

func TestOperands(t *testing.T) {
	for _, c := range []struct{ text, operator, want string }{
		{"a ?? new Map<string, number>(), b", "??", "a ?? new Map<string, number>()"},
		{"f(a && <p>b: {c}, d</p>)", "&&", "a && <p>b: {c}, d</p>"},
		{"a || b && c < d || e", "&&", "b && c < d"},
		{"f()\n!a ? b : c\nd", "?", "!a ? b : c"},
		{"a ? b ? c : d : e", ":", "c : d"},
		{"x = -a.b<C>()?.d", "?.", "a.b<C>()?.d"},
		{"class A { static b: C<D, E> = f\ng }", "=", "b: C<D, E> = f"},
	} {
		f := syntax.Parse("a.tsx", c.text)
		operator := 0
		for operator < len(f.Tokens) && (!f.Is(operator, c.operator) || f.Start(operator) == syntax.None) {
			operator++
		}
		if span := f.Between(f.Start(operator), f.End(operator)); c.text[span.From:span.To] != c.want {
			t.Errorf("%s in %q joins %q, want %q", c.operator, c.text, c.text[span.From:span.To], c.want)
		}
	}
}

func TestWhatIsNestedTooDeeplyIsUncertain(t *testing.T) {
	for _, c := range []struct{ start, opening, closing string }{
		{"", "(", ")"}, {"", "{", "}"}, {"", "<a>", "</a>"}, {"", "`${", "}`"},
		{"let b: ", "A<", ">"}, {"let ", "[", "]"},
	} {
		for depth, want := range map[int]int{200: 0, 100_000: 1} {
			text := c.start + strings.Repeat(c.opening, depth) + "a" + strings.Repeat(c.closing, depth)
			if got := syntax.Parse("a.tsx", text).Uncertain; len(got) != want {
				t.Errorf("%d times %q: uncertain of %v", depth, c.opening, got)
			}
		}
	}
}

// Each of these takes minutes if any part of the parser is quadratic, so the test needs no clock.
func TestRepetitionTakesLinearTime(t *testing.T) {
	const size = 1 << 18
	for file, pieces := range map[string][]string{
		"a.tsx":    {"(a = ", "a < ", "a ? (b): ", "async (", "a || ", "/* ", "'\\", "f<{", "@a ", "// v8 ignore if\n"},
		"a.svelte": {"{(a = ", "<a b='{", "{a b}", "<script>(</script>", "<!--", "{#a `"},
		"a.astro":  {"{<a>", "{a<b}", "<style>/*</style>"},
		"a.vue":    {"{{", "<a ", "</"},
	} {
		for _, piece := range pieces {
			assertSound(t, file, strings.Repeat(piece, size/len(piece)))
		}
	}
}

var extensions = []string{".js", ".ts", ".tsx", ".vue", ".svelte", ".astro"}

func FuzzParse(f *testing.F) {
	seeds := []string{"const a = `x${1}` /* y */ + /z/; <p>it's 😀</p>\x00 '",
		"/* v8 ignore else */ if (a) b; else if (c) { /* v8 ignore next 9 */", "<a>b</*"}
	for _, lines := range marked {
		seeds = append(seeds, regexp.MustCompile(`(?m)^..`).ReplaceAllString(lines, ""))
	}
	for _, name := range []string{"testdata/sample.ts", "testdata/sample.tsx"} {
		sample, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		seeds = append(seeds, string(sample))
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, extension := range extensions {
			assertSound(t, "a"+extension, text)
		}
	})
}

// assertSound holds for any text: all but white space is in exactly one token or comment, and no link leads astray.
func assertSound(t *testing.T, file, text string) {
	t.Helper()
	f := syntax.Parse(file, text)
	spans := slices.Clone(f.Comments)
	for i, token := range f.Tokens {
		spans = append(spans, token.Span)
		isAround := f.Parent(i) < i && f.Statement(i) <= i && f.Start(i) <= i && f.End(i) < len(f.Tokens)
		if !isAround || f.Closer(f.Opener(i)) != f.Closer(i) || i > 0 && token.From < f.At(i-1).To {
			t.Fatalf("%s: token %d is %+v", file, i, token)
		}
	}
	slices.SortFunc(spans, func(a, b syntax.Span) int { return a.From - b.From })
	isSpace := func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }
	end := 0
	for _, span := range append(spans, syntax.Span{From: len(text), To: len(text) + 1}) {
		if span.From < end || span.To <= span.From || strings.TrimFunc(text[end:span.From], isSpace) != "" {
			t.Fatalf("%s: %v comes after %d", file, span, end)
		}
		end = span.To
	}
	lines := f.Lines()
	for number := 1; number <= lines.At(len(text)); number++ {
		line := lines.Line(number)
		isPlaced := lines.At(line.Anchor) <= number && line.Anchor <= line.Decider && line.Decider < len(text)
		if line.Role == syntax.Code && !isPlaced {
			t.Fatalf("%s: line %d is %+v", file, number, line)
		}
	}
	for _, span := range f.Hinted(lines) {
		if span.From < 0 || span.To > len(text) {
			t.Fatalf("%s: hinted %+v", file, span)
		}
	}
}
