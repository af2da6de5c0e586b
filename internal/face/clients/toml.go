package clients

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A tomlDocument is a TOML file. The library reads it and spells new values, but cannot write comments back.
type tomlDocument struct {
	name   string
	text   []byte
	values map[string]any
	pairs  []pair // in the order of the text
}

// A pair is one "key = value" in the text.
type pair struct {
	path       []any
	tableDepth int  // how much of path the header or the inline table around it gives
	inline     bool // whether it stands between braces
	start, end int  // of the value
	comments   []string
}

func parseTOML(name string, text []byte) (*tomlDocument, error) {
	d := &tomlDocument{name: name, text: text}
	if err := toml.Unmarshal(text, &d.values); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := at.Position()
			name = fmt.Sprintf("%s:%d", name, line)
		}
		return nil, fmt.Errorf("%s is not valid TOML: %s; correct it there", name,
			strings.TrimPrefix(err.Error(), "toml: "))
	}
	parser := unstable.Parser{KeepComments: true}
	parser.Reset(text)
	var table []any
	for parser.NextExpression() {
		switch node := parser.Expression(); node.Kind {
		case unstable.Table, unstable.ArrayTable:
			table, _ = keyOf(node)
		case unstable.KeyValue:
			d.addPair(node, table, false)
		default:
		}
	}
	return d, parser.Error()
}

// keyOf returns the parts of a node's key, and the offset at which that ends.
func keyOf(node *unstable.Node) (key []any, end int) {
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		key, end = append(key, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
	}
	return key, end
}

func (d *tomlDocument) addPair(node *unstable.Node, table []any, inline bool) {
	key, keyEnd := keyOf(node)
	p := pair{
		path: slices.Concat(table, key), tableDepth: len(table), inline: inline,
		start: len(d.text) - len(bytes.TrimLeft(d.text[keyEnd:], " \t=")), end: int(node.Raw.Offset + node.Raw.Length),
		comments: commentsUnder(node.Value()),
	}
	d.pairs = append(d.pairs, p)
	for children := node.Value().Children(); children.Next(); {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			d.addPair(child, p.path, true)
		}
	}
}

func commentsUnder(node *unstable.Node) (comments []string) {
	if node.Kind == unstable.Comment {
		comments = []string{strings.TrimSpace(string(node.Data))}
	}
	for children := node.Children(); children.Next(); {
		comments = append(comments, commentsUnder(children.Node())...)
	}
	return comments
}

func (d *tomlDocument) bytes() []byte { return d.text }

func (d *tomlDocument) get(path ...any) any {
	var value any = d.values
	for _, step := range path {
		table, _ := value.(map[string]any)
		value = table[fmt.Sprint(step)]
	}
	return value
}

func (d *tomlDocument) set(content any, path ...any) error {
	for depth := 1; depth < len(path); depth++ {
		switch d.get(path[:depth]...).(type) {
		case nil, map[string]any:
		default:
			return fmt.Errorf("%s: the client expects a table as %s; correct or remove that value",
				d.name, formatKey(path[:depth]))
		}
	}
	value, table, newline := formatValue(content), path[:len(path)-1], lineBreak(d.text)
	if old := d.last(func(p pair) bool { return slices.Equal(p.path, path) }); old != nil {
		return d.splice(old.start, old.end, withComments(value, old.comments, newline+"  "))
	}

	// A table can be spelled in three ways, and only one of them may be used for it. A new key is spelled as the
	// last one of its table is.
	sibling := d.last(func(p pair) bool { return p.tableDepth <= len(table) && isBelow(p.path, table) })
	braces := d.last(func(p pair) bool { return isBelow(path, p.path) })
	switch {
	case sibling != nil && sibling.inline:
		return d.splice(sibling.end, sibling.end, ", "+formatKey(path[sibling.tableDepth:])+" = "+value)
	case sibling != nil:
		end := d.endOfLine(sibling.end)
		return d.splice(end, end, newline+formatKey(path[sibling.tableDepth:])+" = "+value)
	case braces != nil:
		item := " " + formatKey(path[len(braces.path):]) + " = " + value
		if len(d.get(braces.path...).(map[string]any)) > 0 {
			item += ","
		}
		return d.splice(braces.start+1, braces.start+1, item)
	default:
		lines := "[" + formatKey(table) + "]" + newline + formatKey(path[len(table):]) + " = " + value + newline
		return d.splice(0, len(d.text), endWithBlankLine(string(d.text), newline)+lines)
	}
}

func (d *tomlDocument) last(matches func(pair) bool) *pair {
	for i, p := range slices.Backward(d.pairs) {
		if matches(p) {
			return &d.pairs[i]
		}
	}
	return nil
}

func isBelow(path, table []any) bool {
	return len(path) > len(table) && slices.Equal(path[:len(table)], table)
}

func (d *tomlDocument) endOfLine(offset int) int {
	if length := bytes.IndexAny(d.text[offset:], "\r\n"); length >= 0 {
		return offset + length
	}
	return len(d.text)
}

func (d *tomlDocument) splice(start, end int, text string) error {
	edited, err := parseTOML(d.name, slices.Concat(d.text[:start], []byte(text), d.text[end:]))
	if err != nil {
		return fmt.Errorf("%s has an entry for the server that cannot be edited; remove that entry", d.name)
	}
	*d = *edited
	return nil
}

func formatValue(content any) string {
	line, _ := toml.Marshal(map[string]any{"k": content}) // only strings, lists of them and numbers get here
	return strings.TrimSpace(strings.TrimPrefix(string(line), "k ="))
}

func formatKey(path []any) string {
	parts := make([]string, len(path))
	for i, step := range path {
		line, _ := toml.Marshal(map[string]int{fmt.Sprint(step): 0}) // any string can be a key
		parts[i] = strings.TrimSuffix(string(line), " = 0\n")
	}
	return strings.Join(parts, ".")
}
