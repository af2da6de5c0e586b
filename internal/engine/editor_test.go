package engine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// editor makes random edits to a project, and can take them back.
type editor struct {
	t      *testing.T
	root   string
	random *rand.Rand
	kinds  []editKind
	// bodies are the lines that open a function's body, by file, as of the last report.
	bodies map[string][]int
	tests  []string
	// undo holds, for each edit, the earlier text of its files; nil for one that did not exist.
	undo   []map[string]*string
	broken bool
	serial int
}

type editKind struct {
	name  string
	apply func(*editor) bool
}

func newEditor(t *testing.T, root string, random *rand.Rand, kinds []editKind) *editor {
	t.Helper()
	e := &editor{t: t, root: root, random: random, kinds: kinds, bodies: map[string][]int{}}
	t.Cleanup(func() {
		for len(e.undo) > 0 {
			e.revert()
		}
	})
	return e
}

func (e *editor) learn(coverage *report.Coverage) {
	if coverage == nil {
		return
	}
	for _, file := range coverage.Measurement.Files {
		lines := strings.Split(readFile(e.t, e.root, file.Path), "\n")
		e.bodies[file.Path] = nil
		for _, f := range file.Functions {
			if at := f.Loc.Start.Line; at > 0 && at <= len(lines) && strings.HasSuffix(lines[at-1], "{") &&
				!strings.HasSuffix(lines[at-1], "({") {
				e.bodies[file.Path] = append(e.bodies[file.Path], at)
			}
		}
		for _, reach := range coverage.Measurement.Reaching[file.Path] {
			if !slices.Contains(e.tests, reach.Test) {
				e.tests = append(e.tests, reach.Test)
			}
		}
	}
}

// edit makes one edit, and names it. A project that is broken is mostly mended first, as its author would.
func (e *editor) edit() string {
	wasBroken := e.broken
	e.broken = false
	if len(e.undo) > 0 && (e.random.IntN(8) == 0 || (wasBroken && e.random.IntN(6) > 0)) {
		return "revert " + e.revert()
	}
	for {
		kind := pick(e.random, e.kinds)
		e.serial++
		e.undo = append(e.undo, map[string]*string{})
		if kind.apply(e) {
			return fmt.Sprint(kind.name, " ", keysOf(e.undo[len(e.undo)-1]))
		}
		e.revert()
	}
}

func keysOf[V any](m map[string]V) []string {
	var keys []string
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

func (e *editor) revert() string {
	last := e.undo[len(e.undo)-1]
	e.undo = e.undo[:len(e.undo)-1]
	for name, text := range last {
		e.put(name, text)
	}
	return fmt.Sprint(keysOf(last))
}

func (e *editor) get(name string) *string {
	data, err := os.ReadFile(filepath.Join(e.root, name))
	if err != nil {
		return nil
	}
	return new(string(data))
}

func (e *editor) put(name string, text *string) {
	if text != nil {
		testenv.WriteFiles(e.t, e.root, map[string]string{name: *text})
	} else if err := os.RemoveAll(filepath.Join(e.root, name)); err != nil {
		e.t.Fatal(err)
	}
}

// set writes or, with nil, deletes a file.
func (e *editor) set(name string, text *string) bool {
	e.undo[len(e.undo)-1][name] = e.get(name)
	e.put(name, text)
	return true
}

// change rewrites a file, if it exists and rewrite alters it.
func (e *editor) change(name string, rewrite func(string) string) bool {
	old := e.get(name)
	if old == nil {
		return false
	}
	text := rewrite(*old)
	return text != *old && e.set(name, &text)
}

func (e *editor) source() string { return pick(e.random, keysOf(e.bodies)) }

// atFunction inserts a line: inside a function, or before the line that opens it.
func (e *editor) atFunction(inside bool, line string) bool {
	name := e.source()
	if len(e.bodies[name]) == 0 {
		return false
	}
	at := pick(e.random, e.bodies[name])
	return e.change(name, func(text string) string {
		lines := strings.Split(text, "\n")
		if at > len(lines) || !strings.HasSuffix(lines[at-1], "{") {
			return text
		}
		if !inside {
			at--
		}
		return strings.Join(slices.Insert(lines, at, strings.ReplaceAll(line, "#", strconv.Itoa(e.serial))), "\n")
	})
}

// replaceOne replaces a random match of a pattern in a file.
func (e *editor) replaceOne(name, pattern string, replace func(match string) string) bool {
	return e.change(name, func(text string) string {
		matches := regexp.MustCompile(pattern).FindAllStringIndex(text, -1)
		if len(matches) == 0 {
			return text
		}
		at := pick(e.random, matches)
		return text[:at[0]] + replace(text[at[0]:at[1]]) + text[at[1]:]
	})
}

func (e *editor) number(string) string { return strconv.Itoa(e.random.IntN(60)) }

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
	{"a syntax error in a body", inFunction("  let twice#; let twice#;")},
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

// projectEdits fit the project in testdata.
var projectEdits = []editKind{
	{"a number in a source", func(e *editor) bool { return e.replaceOne(e.source(), `\b\d+\b`, e.number) }},
	{"a number in a test", func(e *editor) bool { return e.replaceOne(pick(e.random, e.tests), `\b\d+\b`, e.number) }},
	{"the fixture", func(e *editor) bool { return e.replaceOne("test/fixture.txt", `\d+`, e.number) }},
	{"the fixture deleted", func(e *editor) bool { return e.set("test/fixture.txt", nil) }},
	{"what the config imports", func(e *editor) bool { return e.replaceOne("config/factor.js", `\d+`, e.number) }},
	{"the config", func(e *editor) bool {
		return e.replaceOne(
			"vitest.config.ts",
			`FACTOR: factor`,
			func(match string) string { return match + " + " + e.number("") },
		)
	}},
	{"a test added", func(e *editor) bool {
		call := pick(e.random, []string{"unused", "zoneOf", "postage", "new Shelf().put", "Shelf.empty", "van.fits"})
		text := "import { test } from 'vitest'\nimport { postage, Shelf, unused, van, zoneOf } from '../src'\n\n" +
			"test('added', () => void " + call + "(" + e.number(
			"",
		) + "))\n"
		return e.set(fmt.Sprintf("test/added%d.test.ts", e.serial%3), &text)
	}},
	{
		"a test deleted",
		func(e *editor) bool { name := pick(e.random, e.tests); return e.get(name) != nil && e.set(name, nil) },
	},
	{"a test renamed", func(e *editor) bool {
		name := pick(e.random, e.tests)
		text := e.get(name)
		return text != nil && e.set(name, nil) &&
			e.set(fmt.Sprintf("test/moved%d.%s.ts", e.serial, pick(e.random, []string{"test", "test", "draft"})), text)
	}},
	{"a source added", func(e *editor) bool {
		return e.set(
			fmt.Sprintf("src/extra%d.ts", e.serial%2),
			new("export function extra(n: number) {\n  return n > "+e.number("")+" ? n : 0\n}\n"),
		)
	}},
	{"a source deleted", func(e *editor) bool { name := e.source(); return e.get(name) != nil && e.set(name, nil) }},
	{"a source moved into a directory", func(e *editor) bool {
		text := e.get("src/limits.ts")
		return text != nil && e.set("src/limits.ts", nil) && e.set("src/limits/index.ts", text)
	}},
	{
		"an import shadowed",
		func(e *editor) bool { return e.set("src/limits.js", new("export const LIMIT = "+e.number("")+"\n")) },
	},
}
