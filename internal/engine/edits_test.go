package engine_test

import (
	"fmt"
	"strconv"
	"strings"
)

const syntaxError = "a syntax error in a body"

func inFunction(line string) func(*editor) bool {
	return func(e *editor) bool { return e.atFunction(true, line) }
}

func beforeFunction(line string) func(*editor) bool {
	return func(e *editor) bool { return e.atFunction(false, line) }
}

func appended(line string) func(*editor) bool {
	return func(e *editor) bool {
		return e.change(
			e.source(),
			func(text string) string { return text + strings.ReplaceAll(line, "#", strconv.Itoa(e.serial)) + "\n" },
		)
	}
}

// sourceEdits fit any project.
var sourceEdits = []editKind{
	{"a statement in a body", inFunction("  void #;")},
	{"a branch in a body", inFunction("  if (globalThis.never#) {\n    throw new Error('größe 🙂')\n  }")},
	{"a closure in a body", inFunction("  void [#].map((each) => each > 5 ? each : (() => 0)());")},
	{"a comment in a body", inFunction("  // Note #: 🙂")},
	{"a throw in a body", inFunction("  if (!globalThis.never) throw new Error('broken #');")},
	{syntaxError, inFunction("  let twice#; let twice#;")},
	{"a hint in a body", inFunction("  /* istanbul ignore next -- @preserve */")},
	{"a comment between functions", beforeFunction("/** Note #. */")},
	{"blank lines between functions", beforeFunction("\n")},
	{"a hint between functions", beforeFunction("/* istanbul ignore next -- @preserve */")},
	{"a new function", appended("export function added#(flag) {\n  return flag ? 1 : 2\n}")},
	{"a new constant", appended("export const added# = #")},
	{"white space", func(e *editor) bool {
		return e.replaceOne(e.source(), `\) \{\n`, func(string) string { return ")   {\n\n" })
	}},
	{"a comparison turned round", func(e *editor) bool {
		return e.replaceOne(e.source(), ` === `, func(string) string { return " !== " })
	}},
	{"a test skipped", func(e *editor) bool {
		return e.replaceOne(
			pick(e.random, e.tests),
			`\b(it|test)\(['"]`,
			func(call string) string { return strings.Replace(call, "(", ".skip(", 1) },
		)
	}},
}

// depotEdits fit the project in testdata.
var depotEdits = []editKind{
	{"a number in a source", func(e *editor) bool { return e.replaceOne(e.source(), `\b\d+\b`, e.number) }},
	{"a number in a test", func(e *editor) bool { return e.replaceOne(pick(e.random, e.tests), `\b\d+\b`, e.number) }},
	{"what the config imports", func(e *editor) bool { return e.replaceOne("config/factor.js", `\d+`, e.number) }},
	{"the config", func(e *editor) bool {
		return e.replaceOne(
			"vitest.config.ts",
			`FACTOR: factor`,
			func(match string) string { return match + " + " + e.number("") },
		)
	}},
	{"a test added", func(e *editor) bool {
		call := pick(e.random, []string{"zoneOf", "postage", "new Shelf().put", "Shelf.empty", "van.fits"})
		return e.write(fmt.Sprintf("test/added%d.test.ts", e.serial%3),
			"import { test } from 'vitest'\nimport { postage, Shelf, van, zoneOf } from '../src'\n\n"+
				"test('added', () => void "+call+"("+e.number("")+"))\n")
	}},
	{"a test deleted", func(e *editor) bool { return e.remove(pick(e.random, e.tests)) }},
	{"a test renamed", func(e *editor) bool {
		suffix := pick(e.random, []string{"test", "test", "draft"})
		return e.rename(pick(e.random, e.tests), fmt.Sprintf("test/moved%d.%s.ts", e.serial, suffix))
	}},
	{"a source added", func(e *editor) bool {
		return e.write(fmt.Sprintf("src/extra%d.ts", e.serial%2),
			"export function extra(n: number) {\n  return n > "+e.number("")+" ? n : 0\n}\n")
	}},
	{"a source deleted", func(e *editor) bool { return e.remove(e.source()) }},
	{"a source moved into a directory", func(e *editor) bool { return e.rename("src/limits.ts", "src/limits/index.ts") }},
	{"an import shadowed", func(e *editor) bool {
		return e.write("src/limits.js", "export const LIMIT = "+e.number("")+"\n")
	}},
	{"prose", func(e *editor) bool { return e.write("README.md", "Depot "+e.number("")+"\n") }},
}
