package clients

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/scanner"

	"github.com/tailscale/hujson"

	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

// A jsonDocument is a JSON file that may hold comments.
type jsonDocument struct {
	name string
	text []byte
	tree hujson.Value
}

func parseJSON(name string, text []byte) (*jsonDocument, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	tree, err := textfile.ParseJSON(name, text)
	return &jsonDocument{name: name, text: text, tree: tree}, err
}

// find returns the value at path, or nil. Of members with one name it takes the last, as JSON.parse does.
func (d *jsonDocument) find(path ...any) *hujson.Value {
	value := &d.tree
	for _, step := range path {
		steps, children := childrenOf(value)
		value = nil
		for i := range steps {
			if steps[i] == step {
				value = children[i]
			}
		}
	}
	return value
}

// childrenOf returns an object's names or an array's indexes, with their values.
func childrenOf(value *hujson.Value) (steps []any, children []*hujson.Value) {
	if value == nil {
		return nil, nil
	}
	switch parent := value.Value.(type) {
	case *hujson.Object:
		for i, member := range parent.Members {
			steps = append(steps, member.Name.Value.(hujson.Literal).String())
			children = append(children, &parent.Members[i].Value)
		}
	case *hujson.Array:
		for i := range parent.Elements {
			steps, children = append(steps, i), append(children, &parent.Elements[i])
		}
	}
	return steps, children
}

func (d *jsonDocument) bytes() []byte { return d.text }

func (d *jsonDocument) get(path ...any) (plain any) {
	if value := d.find(path...); value != nil {
		standard := value.Clone()
		standard.Standardize()
		_ = json.Unmarshal(standard.Pack(), &plain) // only a number out of range fails, and the rest is still read
	}
	return plain
}

func (d *jsonDocument) set(content any, path ...any) error {
	if old := d.find(path...); old != nil {
		indent, comments := d.indentAt(old.StartOffset), d.commentsIn(old.StartOffset, old.EndOffset)
		text := withComments(d.format(content, indent), comments, lineBreak(d.text)+indent+d.indentUnit())
		return d.splice(old.StartOffset, old.EndOffset, text)
	}
	parentPath, step := path[:len(path)-1], path[len(path)-1]
	name, isMember := step.(string)
	parent := d.find(parentPath...)
	switch {
	case parent == nil && isMember:
		return d.set(map[string]any{name: content}, parentPath...)
	case parent == nil:
		return d.set([]any{content}, parentPath...)
	case isMember && parent.Value.Kind() == '{':
		return d.insert(parent, d.format(name, "")+": ", content)
	case isMember:
		return d.wrongKind(parent, "an object")
	case parent.Value.Kind() == '[':
		return d.insert(parent, "", content)
	default:
		return d.wrongKind(parent, "a list")
	}
}

func (d *jsonDocument) wrongKind(value *hujson.Value, want string) error {
	return fmt.Errorf("%s:%d: the client expects %s here; correct or remove that value",
		d.name, textfile.Line(d.text, value.StartOffset), want)
}

// insert adds an item on a line of its own at the end of an object or array, after any comments.
func (d *jsonDocument) insert(parent *hujson.Value, label string, content any) error {
	outer, newline := d.indentAt(parent.StartOffset), lineBreak(d.text)
	inner := outer + d.indentUnit()
	item := newline + inner + label + d.format(content, inner)

	closing := parent.EndOffset - 1
	end := len(bytes.TrimRight(d.text[:closing], " \t\r\n"))
	start := end
	if _, children := childrenOf(parent); len(children) > 0 {
		// hujson marks a trailing comma by an AfterExtra that is not nil.
		if last := children[len(children)-1]; last.AfterExtra != nil {
			item += ","
		} else {
			start = last.EndOffset
			item = "," + string(d.text[start:end]) + item
		}
	}
	return d.splice(start, closing, item+newline+outer)
}

// remove takes a member out of an object that has others, and leaves any comments in its place.
func (d *jsonDocument) remove(name string, objectPath ...any) error {
	members := d.find(objectPath...).Value.(*hujson.Object).Members
	i := slices.IndexFunc(members, func(m hujson.ObjectMember) bool {
		return m.Name.Value.(hujson.Literal).String() == name
	})
	value := members[i].Value
	// The member goes with the comma after it or, if it is the last, with the one before it.
	start, end := members[i].Name.StartOffset, value.EndOffset
	if i > 0 && i == len(members)-1 {
		start = members[i-1].Value.EndOffset
	} else {
		end = members[i+1].Name.StartOffset
	}
	var kept strings.Builder
	for _, comment := range d.commentsIn(start, end) {
		kept.WriteString(" " + comment + lineBreak(d.text) + d.indentAt(members[i].Name.StartOffset))
	}
	return d.splice(start, end, kept.String())
}

// commentsIn returns the comments in a part of the text. Go's strings and comments are JSON's.
func (d *jsonDocument) commentsIn(start, end int) (comments []string) {
	var tokens scanner.Scanner
	tokens.Init(bytes.NewReader(d.text[start:end]))
	tokens.Mode = scanner.ScanStrings | scanner.ScanComments
	tokens.Error = func(*scanner.Scanner, string) {}
	for token := tokens.Scan(); token != scanner.EOF; token = tokens.Scan() {
		if token == scanner.Comment {
			comments = append(comments, strings.TrimSpace(tokens.TokenText()))
		}
	}
	return comments
}

func (d *jsonDocument) splice(start, end int, text string) error {
	edited, err := parseJSON(d.name, slices.Concat(d.text[:start], []byte(text), d.text[end:]))
	*d = *edited
	return err
}

// format writes content in the document's style, for a line that is indented by indent.
func (d *jsonDocument) format(content any, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, d.indentUnit())
	_ = encoder.Encode(content) // only strings, lists, maps and our structs get here
	return strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", lineBreak(d.text))
}

func (d *jsonDocument) indentAt(offset int) string {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (d *jsonDocument) indentUnit() string {
	if match := regexp.MustCompile(`\n([ \t]+)"`).FindSubmatch(d.text); match != nil {
		return string(match[1])
	}
	return "  "
}
