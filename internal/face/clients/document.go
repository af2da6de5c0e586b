package clients

import (
	"bytes"
	"path/filepath"
	"strings"
)

// A document is a config file. It is edited by splicing its text, so that every byte outside an edit stays.
// Values are addressed by paths of member names and array indexes.
type document interface {
	// get returns the value at path as maps, slices and scalars, or nil.
	get(path ...any) any
	// set puts content at path, and adds the objects that lead to it. In JSON, the index -1 appends to an array.
	set(content any, path ...any) error
	bytes() []byte
}

func parseDocument(name string, text []byte) (document, error) {
	if filepath.Ext(name) == ".toml" {
		return parseTOML(name, text)
	}
	return parseJSON(name, text)
}

// withComments gives a new value the comments that were inside the one that it replaces. newLine starts a line.
func withComments(value string, comments []string, newLine string) string {
	if len(comments) == 0 {
		return value
	}
	lines := newLine + strings.Join(comments, newLine) + newLine
	if items, isList := strings.CutPrefix(value, "["); isList {
		return "[" + lines + strings.TrimSpace(items)
	}
	return lines + value
}

func lineBreak(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// stringsOf returns a string, or the strings in a list.
func stringsOf(value any) (texts []string) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func endWithBlankLine(text, newline string) string {
	for text != "" && !strings.HasSuffix(text, newline+newline) {
		text += newline
	}
	return text
}
