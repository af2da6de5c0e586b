package jslex

import (
	"slices"
	"strings"
	"testing"
	"unicode"
)

func TestTokens(t *testing.T) {
	for text, want := range map[string]string{
		"a / b / c // d":            "n:a / n:b / n:c c:// d",
		"return /[/*]/g.test(x)":    "k:return r:/[/*]/g . n:test ( n:x )",
		"`a // ${/x/} b` /* c\n */": "s:`a // ${ r:/x/ s:} b` c:/* c\n */",
		"<b>It's</b>\n// d":         "< n:b > n:It ' n:s < / n:b > c:// d",
		"<a @x='1' /> 2px":          "< n:a @ n:x = s:'1' / > 0:2 p n:x",
		"<!-- a\nb --> c":           "c:<!-- a\nb --> n:c",
		"<p>src/*.ts</p> /**/":      "< n:p > n:src / * . n:ts < / n:p > c:/**/",
		"map.delete(n! / 2)":        "n:map . n:delete ( n:n ! / 0:2 )",
	} {
		var got []string
		for token := range Tokens(text) {
			got = append(got, []string{"", "n:", "k:", "0:", "s:", "r:", "c:"}[token.Kind]+token.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q\n got %q\nwant %q", text, strings.Join(got, " "), want)
		}
	}
}

func TestAnErrorDoesNotChangeTheTokensAfterIt(t *testing.T) {
	texts := func(text string) (all []string) {
		for token := range Tokens(text) {
			all = append(all, token.Text)
		}
		return all
	}
	code := strings.Repeat("é = `a ${{b: /c/}.b} d` /* e\n */ >>>= 'f' // g\n", 30)
	want := append([]string{"@"}, texts(code)...)
	for padding := range firstWindow {
		if got := texts("@" + strings.Repeat(" ", padding) + code); !slices.Equal(got, want) {
			t.Fatalf("after %d spaces: got %q", padding, got)
		}
	}
}

func FuzzTokens(f *testing.F) {
	f.Add("const a = `x${1}` /* y */ + /z/; <p>it's 😀</p>\x00 '")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for token := range Tokens(text) {
			skipped := strings.TrimFunc(text[end:token.Offset], func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
			if token.Text == "" || text[token.Offset:token.End()] != token.Text || skipped != "" {
				t.Fatalf("%+v after %q", token, skipped)
			}
			end = token.End()
		}
	})
}
