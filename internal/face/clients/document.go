package clients

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

// A document is a JSON file that may hold comments. It is edited by splicing its text, so that every byte
// outside an edit stays. Values are addressed by paths of member names and array indexes.
type document struct {
	name string
	text []byte
	tree hujson.Value
}

func parseDocument(name string, text []byte) (*document, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	tree, err := textfile.ParseJSON(name, text)
	return &document{name: name, text: text, tree: tree}, err
}

// find returns the value at path, or nil. Of members with one name it takes the last, as JSON.parse does.
func (d *document) find(path ...any) *hujson.Value {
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

// decode reads what fits of a value into target.
func decode(value *hujson.Value, target any) {
	if value != nil {
		standard := value.Clone()
		standard.Standardize()
		_ = json.Unmarshal(standard.Pack(), target) // an entry of another shape is not ours, and is left alone
	}
}

// set puts content at path, and adds the objects that lead to it. The index -1 appends to an array.
func (d *document) set(content any, path ...any) error {
	if old := d.find(path...); old != nil {
		return d.splice(old.StartOffset, old.EndOffset, d.format(content, d.indentAt(old.StartOffset)))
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

func (d *document) wrongKind(value *hujson.Value, want string) error {
	return fmt.Errorf("%s:%d: the client expects %s here; correct or remove that value",
		d.name, textfile.Line(d.text, value.StartOffset), want)
}

// insert adds an item on a line of its own at the end of an object or array, after any comments.
func (d *document) insert(parent *hujson.Value, label string, content any) error {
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

func (d *document) splice(start, end int, text string) error {
	edited, err := parseDocument(d.name, slices.Concat(d.text[:start], []byte(text), d.text[end:]))
	*d = *edited
	return err
}

// format writes content in the document's style, for a line that is indented by indent.
func (d *document) format(content any, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, d.indentUnit())
	_ = encoder.Encode(content) // only strings, lists, maps and our structs get here
	return strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", lineBreak(d.text))
}

func (d *document) indentAt(offset int) string {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (d *document) indentUnit() string {
	if match := regexp.MustCompile(`\n([ \t]+)"`).FindSubmatch(d.text); match != nil {
		return string(match[1])
	}
	return "  "
}
