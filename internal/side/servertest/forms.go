package servertest

import (
	"cmp"
	"encoding/json"
	"strings"
)

// readTypedTest reads an item of the form in which "tests" is an array.
func readTypedTest(n node) test {
	const types = "capabilities, tools, tool, resources, resource, prompts, prompt"
	keys := []string{"name", "description", "type", "expect", "shouldThrow", "snapshot", "timeout"}
	var t test
	var target string
	var listed *catalog
	kind := n.get("type").text()
	switch kind {
	case "capabilities":
		n.allow(keys...)
		t.ask = askIdentity
	case "tools", "resources", "prompts":
		n.allow(keys...)
		listed = catalogs[kind]
		t.ask = askList(listed)
	case "tool":
		n.allow(append(keys, "tool", "arguments")...)
		target = n.require("tool", "add the name of the tool to call").text()
		t.ask = askTool(target, readArguments(n.get("arguments")))
	case "resource":
		n.allow(append(keys, "uri")...)
		target = n.require("uri", "add the URI of the resource to read").text()
		t.ask = askResource(target)
	case "prompt":
		n.allow(append(keys, "prompt", "arguments")...)
		target = n.require("prompt", "add the name of the prompt to get").text()
		t.ask = askPrompt(target, n.get("arguments").textsByKey())
	default:
		n.allow(append(keys, "tool", "uri", "prompt", "arguments")...)
		n.require("type", "add one of "+types).fail("unknown type %q; use one of %s", kind, types)
	}
	t.name = cmp.Or(n.get("name").text(), strings.TrimSpace(kind+" "+target))
	t.title = t.name
	t.timeout = n.get("timeout").milliseconds()
	t.expectation = readExpectation(n, kind, t.name)
	t.listed = listed
	t.snapshot.nameAfterTest(n, t.name)
	return t
}

// readTestsByName reads mcp-jest's form, in which "tests" is an object.
func (s *suite) readTestsByName(n node) {
	// mcp-jest documents maxRetries and never retries either.
	n.allow("tools", "resources", "prompts", "timeout", "filter", "skip", "maxRetries")
	s.timeout = cmp.Or(n.get("timeout").milliseconds(), s.timeout)
	s.selection = Selection{Filter: n.get("filter").text(), Skip: n.get("skip").text()}
	for _, c := range []*catalog{tools, resources, prompts} {
		group := n.get(c.field)
		if group.kind() == '[' {
			for _, name := range group.texts() {
				s.tests = append(s.tests, test{
					title: c.kind + " " + name + " exists", name: name, ask: askListed(c, name),
				})
			}
			continue
		}
		for _, m := range group.members() {
			s.tests = append(s.tests, readNamedTest(c, m.key.text(), m.value))
		}
	}
}

func readNamedTest(c *catalog, name string, n node) test {
	keys := []string{"description", "expect", "shouldThrow", "snapshot", "timeout"}
	if c == resources {
		n.allow(append(keys, "shouldExist")...)
	} else {
		n.allow(append(keys, "args")...)
	}
	t := test{
		title:       c.kind + " " + name,
		name:        name,
		timeout:     n.get("timeout").milliseconds(),
		expectation: readExpectation(n, c.kind, name),
	}
	switch shouldExist := n.get("shouldExist"); {
	case c == tools:
		arguments := readArguments(n.get("args"))
		t.ask = askIfListed(c, name, func(found string) question { return askTool(found, arguments) })
	case c == prompts:
		arguments := n.get("args").textsByKey()
		t.ask = askIfListed(c, name, func(found string) question { return askPrompt(found, arguments) })
	case shouldExist.present() && !shouldExist.flag():
		t.ask = askAbsent(name)
	case t.condition != nil && t.condition.Reads("count"):
		t.ask = askCount(name)
	default:
		t.ask = askIfListed(c, name, askResource)
	}
	return t
}

func readArguments(n node) json.RawMessage {
	if !n.is("an object", '{') {
		return json.RawMessage("{}")
	}
	return n.raw()
}
