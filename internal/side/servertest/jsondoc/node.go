// Package jsondoc reads a JSON file that a user wrote, with errors that name the line, the column and the fix.
package jsondoc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

const (
	// shownBytes is the most of a wrong value that an error quotes.
	shownBytes = 400
	// MaxDuration is the longest time that a file can give.
	MaxDuration = 24 * time.Hour
)

// A document is a file being read. It keeps the first fault, so that readers need not check after every value.
type document struct {
	path string
	text []byte
	err  error
}

// Parse returns the value of a file's text, which errors call by name.
func Parse(path string, text []byte, name string) (Node, error) {
	value, err := textfile.ParseJSON(path, text)
	if err != nil {
		return Node{}, err
	}
	root := Node{&document{path: path, text: text}, name, &value}
	root.rejectRepeatedKeys()
	return root, nil
}

// A Node is a value in a document, under the name that errors call it. A key that is not there
// gives a node with no value, which reads as the zero of any type.
type Node struct {
	doc   *document
	name  string
	value *hujson.Value
}

// A Member is a key of an object and its value.
type Member struct{ Key, Value Node }

// Path returns the path of the node's file.
func (n Node) Path() string { return n.doc.path }

// Err returns the first fault that was found anywhere in the node's file.
func (n Node) Err() error { return n.doc.err }

// Present reports whether the node has a value.
func (n Node) Present() bool { return n.value != nil }

// Kind returns the kind of the value, or 0 if there is none.
func (n Node) Kind() hujson.Kind {
	if !n.Present() {
		return 0
	}
	return n.value.Value.Kind()
}

// Fail records a fault at the node, unless the file already has one.
func (n Node) Fail(format string, args ...any) {
	if n.doc.err != nil {
		return
	}
	before := n.doc.text[:n.value.StartOffset]
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	n.doc.err = fmt.Errorf("%s:%d:%d: %s",
		n.doc.path, textfile.Line(before, len(before)), column, fmt.Sprintf(format, args...))
}

// Is says whether the node is of one of the kinds, and fails if it is there but of another.
func (n Node) Is(description string, kinds ...hujson.Kind) bool {
	ok := slices.Contains(kinds, n.Kind())
	if n.Present() && !ok && n.doc.err == nil {
		n.Fail("%s is %s; make it %s", n.name, budget.Cut(string(n.Raw()), shownBytes), description)
	}
	return ok
}

// Text reads a string.
func (n Node) Text() string {
	if !n.Is("a string", '"') {
		return ""
	}
	return n.value.Value.(hujson.Literal).String()
}

// Flag reads true or false.
func (n Node) Flag() bool { return n.Is("true or false", 't', 'f') && n.Kind() == 't' }

// Milliseconds reads a duration of up to a day.
func (n Node) Milliseconds() time.Duration {
	if !n.Is("a number of milliseconds", '0') {
		return 0
	}
	ms := n.value.Value.(hujson.Literal).Float()
	if ms < 1 || ms > float64(MaxDuration.Milliseconds()) {
		n.Fail("%s is %s; give from 1 to %d milliseconds", n.name, n.Raw(), MaxDuration.Milliseconds())
	}
	return time.Duration(ms) * time.Millisecond
}

// Items reads an array.
func (n Node) Items() []Node {
	if !n.Is("an array", '[') {
		return nil
	}
	elements := n.value.Value.(*hujson.Array).Elements
	items := make([]Node, len(elements))
	for i := range elements {
		items[i] = Node{n.doc, "an item of " + n.name, &elements[i]}
	}
	return items
}

// Texts reads an array of strings.
func (n Node) Texts() []string {
	var texts []string
	for _, item := range n.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Members reads an object, in the order of the file.
func (n Node) Members() []Member {
	if !n.Is("an object", '{') {
		return nil
	}
	pairs := n.value.Value.(*hujson.Object).Members
	members := make([]Member, len(pairs))
	for i := range pairs {
		key := Node{n.doc, "a key", &pairs[i].Name}
		members[i] = Member{key, Node{n.doc, fmt.Sprintf("%q", key.Text()), &pairs[i].Value}}
	}
	return members
}

// TextsByKey reads an object of strings.
func (n Node) TextsByKey() map[string]string {
	texts := map[string]string{}
	for _, m := range n.Members() {
		texts[m.Key.Text()] = m.Value.Text()
	}
	return texts
}

// Get returns the value of a key, which need not be there.
func (n Node) Get(key string) Node {
	for _, m := range n.Members() {
		if m.Key.Text() == key {
			return m.Value
		}
	}
	return Node{doc: n.doc}
}

// Require is like [Node.Get], but a missing key is a fault.
func (n Node) Require(key, fix string) Node {
	value := n.Get(key)
	if !value.Present() && n.Present() {
		n.Fail("%q is missing here; %s", key, fix)
	}
	return value
}

// Allow makes any other key a fault.
func (n Node) Allow(keys ...string) {
	for _, m := range n.Members() {
		if !slices.Contains(keys, m.Key.Text()) {
			m.Key.Fail("unknown key %q; use one of %s", m.Key.Text(), strings.Join(keys, ", "))
		}
	}
}

// Raw returns the node as standard JSON on one line.
func (n Node) Raw() json.RawMessage {
	value := n.value.Clone()
	value.Minimize()
	return value.Pack()
}

// rejectRepeatedKeys keeps a test or an expectation from being lost to a later one under the same key.
func (n Node) rejectRepeatedKeys() {
	switch n.Kind() {
	case '{':
		seen := map[string]bool{}
		for _, m := range n.Members() {
			if seen[m.Key.Text()] {
				m.Key.Fail("the key %q appears twice; remove or rename one", m.Key.Text())
			}
			seen[m.Key.Text()] = true
			m.Value.rejectRepeatedKeys()
		}
	case '[':
		for _, item := range n.Items() {
			item.rejectRepeatedKeys()
		}
	}
}
