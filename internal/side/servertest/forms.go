package servertest

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsondoc"
	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsonmatch"
)

// readTypedTest reads an item of the form in which "tests" is an array.
// It adds the name of the test's snapshot to those that earlier tests have taken.
func readTypedTest(n jsondoc.Node, snapshotNames map[string]bool) test {
	const types = "capabilities, tools, tool, resources, resource, prompts, prompt"
	keys := []string{"name", "description", "type", "expect", "shouldThrow", "snapshot", "timeout"}
	var t test
	var target string
	var listed *jsonmatch.List
	kind := n.Get("type").Text()
	switch kind {
	case "capabilities":
		n.Allow(keys...)
		t.ask = askIdentity
	case "tools", "resources", "prompts":
		n.Allow(keys...)
		c := catalogs[kind]
		listed = &jsonmatch.List{Field: c.field, ID: c.id}
		t.ask = askList(c)
	case "tool":
		n.Allow(append(keys, "tool", "arguments")...)
		target = n.Require("tool", "add the name of the tool to call").Text()
		t.ask = askTool(target, readArguments(n.Get("arguments")))
	case "resource":
		n.Allow(append(keys, "uri")...)
		target = n.Require("uri", "add the URI of the resource to read").Text()
		t.ask = askResource(target)
	case "prompt":
		n.Allow(append(keys, "prompt", "arguments")...)
		target = n.Require("prompt", "add the name of the prompt to get").Text()
		t.ask = askPrompt(target, n.Get("arguments").TextsByKey())
	default:
		n.Allow(append(keys, "tool", "uri", "prompt", "arguments")...)
		n.Require("type", "add one of "+types).Fail("unknown type %q; use one of %s", kind, types)
	}
	t.name = cmp.Or(n.Get("name").Text(), strings.TrimSpace(kind+" "+target))
	t.title = t.name
	t.timeout = n.Get("timeout").Milliseconds()
	t.expectation = readExpectation(n, kind, t.name)
	t.listed = listed
	t.snapshot.nameAfterTest(n, t.name, snapshotNames)
	return t
}

// readTestsByName reads mcp-jest's form, in which "tests" is an object.
func (s *suite) readTestsByName(n jsondoc.Node) {
	// mcp-jest documents maxRetries and never retries either.
	n.Allow("tools", "resources", "prompts", "timeout", "filter", "skip", "maxRetries")
	s.timeout = cmp.Or(n.Get("timeout").Milliseconds(), s.timeout)
	s.selection = Selection{Filter: n.Get("filter").Text(), Skip: n.Get("skip").Text()}
	for _, c := range []*catalog{tools, resources, prompts} {
		group := n.Get(c.field)
		if group.Kind() == '[' {
			for _, name := range group.Texts() {
				s.tests = append(s.tests, test{
					title: c.kind + " " + name + " exists", name: name, ask: askListed(c, name),
				})
			}
			continue
		}
		for _, m := range group.Members() {
			s.tests = append(s.tests, readNamedTest(c, m.Key.Text(), m.Value))
		}
	}
}

func readNamedTest(c *catalog, name string, n jsondoc.Node) test {
	keys := []string{"description", "expect", "shouldThrow", "snapshot", "timeout"}
	if c == resources {
		n.Allow(append(keys, "shouldExist")...)
	} else {
		n.Allow(append(keys, "args")...)
	}
	t := test{
		title:       c.kind + " " + name,
		name:        name,
		timeout:     n.Get("timeout").Milliseconds(),
		expectation: readExpectation(n, c.kind, name),
	}
	switch shouldExist := n.Get("shouldExist"); {
	case c == tools:
		arguments := readArguments(n.Get("args"))
		t.ask = askIfListed(c, name, func(found string) question { return askTool(found, arguments) })
	case c == prompts:
		arguments := n.Get("args").TextsByKey()
		t.ask = askIfListed(c, name, func(found string) question { return askPrompt(found, arguments) })
	case shouldExist.Present() && !shouldExist.Flag():
		t.ask = askAbsent(name)
	case t.condition != nil && t.condition.Reads("count"):
		t.ask = askCount(name)
	default:
		t.ask = askIfListed(c, name, askResource)
	}
	return t
}

func readArguments(n jsondoc.Node) json.RawMessage {
	if !n.Is("an object", '{') {
		return json.RawMessage("{}")
	}
	return n.Raw()
}
