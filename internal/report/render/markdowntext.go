package render

import (
	"strings"
	"sync"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
)

var markdownEscaper = sync.OnceValue(func() *strings.Replacer {
	// GitHub finds mentions and issue numbers after it has read the escapes, so a space of no width breaks them.
	pairs := []string{"@", "@&#8203;", "#", "\\#&#8203;", "://", `\://`, "www.", `www\.`}
	for _, special := range "\\`*_[]<>&~$" {
		pairs = append(pairs, string(special), `\`+string(special))
	}
	return strings.NewReplacer(pairs...)
})

// prose returns text that Markdown shows as it is, anywhere but at the start of a line.
func prose(text string) string { return markdownEscaper().Replace(termtext.OneLine(text)) }

// SplitAtCode splits a gap's words so that every second part is `quoted code`. It leaves them whole if
// the code has backticks of its own that make this unclear.
func SplitAtCode(words string) []string {
	if strings.Count(words, "`")%2 == 1 || strings.Contains(words, "``") {
		return []string{words}
	}
	return strings.Split(words, "`")
}

func proseWithCode(words string) string {
	parts := SplitAtCode(words)
	for i, part := range parts {
		if parts[i] = prose(part); i%2 == 1 {
			parts[i] = codeSpan(part)
		}
	}
	return strings.Join(parts, "")
}

func codeSpan(text string) string {
	text = termtext.OneLine(text)
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func fenced(text, language string) string {
	fence := fenceFor(text, 3)
	return fence + language + "\n" + text + "\n" + fence + "\n"
}

// fenceFor returns more backticks than text has in a row.
func fenceFor(text string, least int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
