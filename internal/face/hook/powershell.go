package hook

import (
	"regexp"
	"slices"
	"strings"
)

// The hook reads only PowerShell's plain commands: words, literal strings, pipes and lists. The backslash is an
// ordinary character there, and a quote is doubled to escape it. Typographic quotes count as quotes.
const (
	psBare   = "[^\\s'\"`$;|&<>(){},#‘-„]+"
	psQuoted = `'(?:[^'‘-‛]|'')*'|"(?:[^"$` + "`" + `“-„]|"")*"`
)

var (
	psAssignment = regexp.MustCompile(`^(?i:\$env:)(\w+)[ \t]*=[ \t]*(` + psQuoted + `|0|[1-9]\d*)[ \t]*(?:[;\r\n]|$)`)
	psRedirect   = regexp.MustCompile(`^(?:[2*]>&1|[2*]?>[ \t]*\$null)(?:\s|[;|&]|$)`)
	// A word that begins with a quote ends with it; only one that begins bare may go on.
	psWord = regexp.MustCompile(`^(?:` + psQuoted + `|` + psBare + `(?:` + psBare + `|` + psQuoted + `)*)`)
	psPart = regexp.MustCompile(psQuoted + `|` + psBare)
)

// powerShell follows PowerShell source.
func (t *trace) powerShell(text string, c conditions) {
	t.opaque = len(text) > maxSourceSize
	for !t.opaque {
		if text = strings.TrimLeft(text, " \t\r\n;"); text == "" {
			return
		}
		if match := psAssignment.FindStringSubmatch(text); match != nil {
			value := psUnquote(match[2])
			t.opaque = value == "" // which removes the variable
			c, text = t.export(c, match[1], value), text[len(match[0]):]
			continue
		}
		pipeline, rest, ok := psPipeline(text)
		if !ok {
			t.opaque = true
			return
		}
		ranVitest := t.statement(strings.TrimSpace(text[:len(text)-len(rest)]), func() { c = t.psCommand(pipeline[0], c) })
		for _, words := range pipeline[1:] {
			t.opaque = t.opaque || ranVitest && !onlyShortens(words[0])
		}
		text = strings.TrimPrefix(rest, "&&")
	}
}

// psCommand follows one command, and returns the conditions of the next.
func (t *trace) psCommand(words []string, c conditions) conditions {
	name, args := strings.ToLower(words[0]), words[1:]
	switch {
	case slices.Contains([]string{"cd", "chdir", "sl", "set-location"}, name):
		if args = skip(args, "-Path", "-LiteralPath"); len(args) == 1 {
			c.dir = c.locate(args[0])
		} else {
			t.opaque = true
		}
	case slices.Contains([]string{"push-location", "pop-location", "invoke-expression", "iex"}, name),
		strings.HasSuffix(name, ".ps1"), // a script shares the shell's variables
		slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(strings.ToLower(arg), "env:") }):
		t.opaque = true
	default:
		t.program(words, c)
	}
	return c
}

// psPipeline splits off the words of each command in the first pipeline.
func psPipeline(text string) (pipeline [][]string, rest string, ok bool) {
	var words []string
	for text = strings.TrimPrefix(text, "& "); ; {
		text = strings.TrimLeft(text, " \t")
		if text == "" || strings.ContainsAny(text[:1], ";\r\n") || strings.HasPrefix(text, "&&") {
			return append(pipeline, words), text, len(words) > 0
		}
		if text[0] == '|' && len(words) > 0 {
			pipeline, words, text = append(pipeline, words), nil, text[1:]
			continue
		}
		if redirect := psRedirect.FindString(text); redirect != "" {
			text = text[len(strings.TrimRight(redirect, " \t\r\n;|&")):]
			continue
		}
		word := psWord.FindString(text)
		text = text[len(word):]
		if word == "" || word[0] == '@' || word == "--%" || text != "" && !strings.ContainsAny(text[:1], " \t\r\n;|&") {
			return nil, "", false
		}
		words = append(words, psUnquote(word))
	}
}

func psUnquote(word string) string {
	return psPart.ReplaceAllStringFunc(word, func(part string) string {
		if quote := part[:1]; quote == `'` || quote == `"` {
			return strings.ReplaceAll(part[1:len(part)-1], quote+quote, quote)
		}
		return part
	})
}
