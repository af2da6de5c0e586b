// Package htmlreport writes a report as one page that needs nothing else. Without scripts, which some viewers of
// CI artifacts block, it loses only its filter, its keys and the bar that describes a line.
package htmlreport

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"net/url"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

var (
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// page writes to a bufio.Writer, which keeps its first error for Flush.
type page struct{ *bufio.Writer }

// printf escapes every argument that is a string, so that no user's text can be forgotten.
func (p page) printf(format string, args ...any) {
	for i, arg := range args {
		if text, isText := arg.(string); isText {
			args[i] = escaped(text)
		}
	}
	fmt.Fprintf(p, format, args...)
}

func escaped(text string) string { return html.EscapeString(termtext.Printable(text)) }

// words writes a sentence that may hold `quoted code`.
func (p page) words(sentence string) {
	for i, part := range render.SplitAtCode(sentence) {
		p.printf([]string{"%s", "<samp>%s</samp>"}[i%2], part)
	}
}

// anchor is what stands for a file in the address. A colon and a number after it name a line.
func anchor(path string) string {
	return strings.NewReplacer("%2F", "/", ":", "%3A").Replace(url.PathEscape(path))
}

func (p page) document(h header, files *fileList) {
	p.printf(`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-%s'; script-src 'sha256-%s'">
<title>%s</title>`, digest(style), digest(script), h.title)
	p.WriteString("<style>" + style + "</style></head><body>\n")
	p.header(h, files.places())
	p.fileList(files)
	p.WriteString(`<footer><div role="status"></div>` +
		`<details hidden><summary></summary><ul tabindex="0" aria-label="Test files"></ul></details>` +
		`<button type="button" aria-label="Deselect the line" hidden>×</button></footer>` + "\n")
	p.WriteString("<script>" + script + "</script></body></html>\n")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.StdEncoding.EncodeToString(sum[:])
}
