package htmlreport

import (
	"bufio"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

func TestHighlighting(t *testing.T) {
	short := strings.NewReplacer(`<i class="`, "[", `">`, " ", "</i>", "]", "&lt;", "<", "&gt;", ">", "&#39;", "'")
	for _, c := range []struct{ file, text, want string }{
		{"a.ts", "type A = 1\nlet type = f(/a/)", "[k type] A = [n 1]\n[k let] type = [f f]([s /a/])"},
		{"a.js", "/* a\nb */ `c\nd`", "[c /* a]\n[c b */] [s `c]\n[s d`]"},
		{"a.jsx", "<p>if it's /*\n{null}</p>", "<p>if it's /*\n{[k null]}</p>"},
		{"a.vue", "<p a='b'>for</p><!-- c -->", "<p a=[s 'b']>for</p>[c <!-- c -->]"},
	} {
		var html strings.Builder
		out := bufio.NewWriter(&html)
		code, from := newHighlighter(page{Writer: out}, syntax.Parse(c.file, c.text)), 0
		for line := range strings.SplitSeq(c.text, "\n") {
			code.write(from, from+len(line))
			out.WriteString("\n")
			from += len(line) + 1
		}
		if err := out.Flush(); err != nil {
			t.Fatal(err)
		}
		if got := short.Replace(html.String()); got != c.want+"\n" {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
