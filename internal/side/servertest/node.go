package servertest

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

// A document is a suite file being read. It keeps the first fault, so that readers need not check
// after every value.
type document struct {
	path string
	text []byte
	err  error
	// snapshots are the snapshot names that the suite's tests have taken so far.
	snapshots map[string]bool
}

// A node is a value in a document, under the name that errors call it. A key that is not there
// gives a node with no value, which reads as the zero of any type.
type node struct {
	doc   *document
	name  string
	value *hujson.Value
}

// A member is a key of an object and its value.
type member struct{ key, value node }

func (n node) present() bool { return n.value != nil }

func (n node) kind() hujson.Kind {
	if !n.present() {
		return 0
	}
	return n.value.Value.Kind()
}

func (n node) fail(format string, args ...any) {
	if n.doc.err != nil {
		return
	}
	before := n.doc.text[:n.value.StartOffset]
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	n.doc.err = fmt.Errorf("%s:%d:%d: %s",
		n.doc.path, textfile.Line(before, len(before)), column, fmt.Sprintf(format, args...))
}

// is says whether the node is of one of the kinds, and fails if it is there but of another.
func (n node) is(description string, kinds ...hujson.Kind) bool {
	ok := slices.Contains(kinds, n.kind())
	if n.present() && !ok && n.doc.err == nil {
		n.fail("%s is %s; make it %s", n.name, budget.Cut(string(n.raw()), shownBytes), description)
	}
	return ok
}

func (n node) text() string {
	if !n.is("a string", '"') {
		return ""
	}
	return n.value.Value.(hujson.Literal).String()
}

func (n node) flag() bool { return n.is("true or false", 't', 'f') && n.kind() == 't' }

func (n node) milliseconds() time.Duration {
	if !n.is("a number of milliseconds", '0') {
		return 0
	}
	ms := n.value.Value.(hujson.Literal).Float()
	if ms < 1 || ms > float64(maxTimeout.Milliseconds()) {
		n.fail("%s is %s; give from 1 to %d milliseconds", n.name, n.raw(), maxTimeout.Milliseconds())
	}
	return time.Duration(ms) * time.Millisecond
}

func (n node) items() []node {
	if !n.is("an array", '[') {
		return nil
	}
	elements := n.value.Value.(*hujson.Array).Elements
	items := make([]node, len(elements))
	for i := range elements {
		items[i] = node{n.doc, "an item of " + n.name, &elements[i]}
	}
	return items
}

func (n node) texts() []string {
	var texts []string
	for _, item := range n.items() {
		texts = append(texts, item.text())
	}
	return texts
}

func (n node) members() []member {
	if !n.is("an object", '{') {
		return nil
	}
	pairs := n.value.Value.(*hujson.Object).Members
	members := make([]member, len(pairs))
	for i := range pairs {
		key := node{n.doc, "a key", &pairs[i].Name}
		members[i] = member{key, node{n.doc, fmt.Sprintf("%q", key.text()), &pairs[i].Value}}
	}
	return members
}

func (n node) textsByKey() map[string]string {
	texts := map[string]string{}
	for _, m := range n.members() {
		texts[m.key.text()] = m.value.text()
	}
	return texts
}

func (n node) get(key string) node {
	for _, m := range n.members() {
		if m.key.text() == key {
			return m.value
		}
	}
	return node{doc: n.doc}
}

func (n node) require(key, fix string) node {
	value := n.get(key)
	if !value.present() && n.present() {
		n.fail("%q is missing here; %s", key, fix)
	}
	return value
}

func (n node) allow(keys ...string) {
	for _, m := range n.members() {
		if !slices.Contains(keys, m.key.text()) {
			m.key.fail("unknown key %q; use one of %s", m.key.text(), strings.Join(keys, ", "))
		}
	}
}

// raw returns the node as standard JSON on one line.
func (n node) raw() json.RawMessage {
	value := n.value.Clone()
	value.Minimize()
	return value.Pack()
}

// rejectRepeatedKeys keeps a test or an expectation from being lost to a later one under the same key.
func (n node) rejectRepeatedKeys() {
	switch n.kind() {
	case '{':
		seen := map[string]bool{}
		for _, m := range n.members() {
			if seen[m.key.text()] {
				m.key.fail("the key %q appears twice; remove or rename one", m.key.text())
			}
			seen[m.key.text()] = true
			m.value.rejectRepeatedKeys()
		}
	case '[':
		for _, item := range n.items() {
			item.rejectRepeatedKeys()
		}
	}
}

// decode keeps numbers as they were written.
func decode(text []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}
