package engine_test

import (
	"errors"
	"io/fs"
	"maps"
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
	// bodies are the lines that open a function's body, by file and number, as of the last report.
	bodies map[string]map[int]string
	tests  []string
	// undo holds, for each edit, what its paths held before; nil for one that did not exist.
	undo   []map[string]*entry
	serial int
}

// entry is a file with its text, or a link with its target.
type entry struct {
	text string
	mode fs.FileMode
}

// An editKind's apply reports whether the project had a place for it.
type editKind struct {
	name  string
	apply func(*editor) bool
}

func newEditor(t *testing.T, root string, random *rand.Rand) *editor {
	t.Helper()
	e := &editor{t: t, root: root, random: random, bodies: map[string]map[int]string{}}
	t.Cleanup(func() { e.revertTo(0) })
	return e
}

// opensBody leaves out an object and an enum, which coverage may count as a function, but which hold no statement.
func opensBody(line string) bool {
	return strings.HasSuffix(line, "{") && !strings.HasSuffix(line, "({") && !strings.Contains(line, "enum ")
}

func (e *editor) learn(coverage *report.Coverage) {
	if coverage == nil {
		return
	}
	for _, file := range coverage.Measurement.Files {
		lines := strings.Split(readFile(e.t, e.root, file.Path), "\n")
		e.bodies[file.Path] = map[int]string{}
		for _, f := range file.Functions {
			if at := f.Loc.Start.Line; at > 0 && at <= len(lines) && opensBody(lines[at-1]) {
				e.bodies[file.Path][at] = lines[at-1]
			}
		}
		for _, reach := range coverage.Measurement.Reaching[file.Path] {
			// A way's test is left alone, so that what is meant to break it does.
			if !slices.Contains(e.tests, reach.Test) && reach.Test != wayTest {
				e.tests = append(e.tests, reach.Test)
			}
		}
	}
}

// edit makes an edit of one of the kinds, and returns the kind's name.
func (e *editor) edit(kinds []editKind) string {
	const mostTries = 1000
	for range mostTries {
		kind := pick(e.random, kinds)
		e.serial++
		e.undo = append(e.undo, map[string]*entry{})
		if kind.apply(e) {
			return kind.name
		}
		e.revertTo(len(e.undo) - 1)
	}
	e.t.Fatalf("the project has no place for an edit such as %q", kinds[0].name)
	return ""
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func readFile(t *testing.T, root, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func keysOf[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// revertTo takes back all but the first count edits.
func (e *editor) revertTo(count int) {
	for ; len(e.undo) > count; e.undo = e.undo[:len(e.undo)-1] {
		for name, earlier := range e.undo[len(e.undo)-1] {
			e.put(name, earlier)
		}
	}
}

func (e *editor) get(name string) *entry {
	path := filepath.Join(e.root, name)
	info, err := os.Lstat(path)
	if err != nil {
		return nil
	}
	if target, err := os.Readlink(path); err == nil {
		return &entry{target, fs.ModeSymlink}
	}
	return &entry{readFile(e.t, e.root, name), info.Mode()}
}

func (e *editor) put(name string, content *entry) {
	path := filepath.Join(e.root, name)
	var err error
	switch {
	case content == nil:
		err = os.RemoveAll(path)
		// As with git, a folder goes with its last file.
		for dir := filepath.Dir(path); os.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
	case content.mode == fs.ModeSymlink:
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.RemoveAll(path), os.Symlink(content.text, path))
	default:
		testenv.WriteFiles(e.t, e.root, map[string]string{name: content.text})
		err = os.Chmod(path, content.mode)
	}
	if err != nil {
		e.t.Fatal(err)
	}
}

// set writes or, with nil, deletes a file as part of the edit under way.
func (e *editor) set(name string, content *entry) bool {
	e.undo[len(e.undo)-1][name] = e.get(name)
	e.put(name, content)
	return true
}

func (e *editor) write(name, text string) bool { return e.set(name, &entry{text, 0o644}) }

func (e *editor) link(name, target string) bool { return e.set(name, &entry{target, fs.ModeSymlink}) }

func (e *editor) remove(name string) bool { return e.get(name) != nil && e.set(name, nil) }

func (e *editor) rename(from, to string) bool {
	content := e.get(from)
	return content != nil && e.set(to, content) && e.set(from, nil)
}

// change rewrites a file, if it exists and rewrite alters it.
func (e *editor) change(name string, rewrite func(string) string) bool {
	old := e.get(name)
	if old == nil {
		return false
	}
	text := rewrite(old.text)
	return text != old.text && e.set(name, &entry{text, old.mode})
}

func (e *editor) source() string { return pick(e.random, keysOf(e.bodies)) }

// atFunction inserts a line: inside a function, or before the line that opens it.
func (e *editor) atFunction(inside bool, line string) bool {
	name := e.source()
	if len(e.bodies[name]) == 0 {
		return false
	}
	at := pick(e.random, slices.Sorted(maps.Keys(e.bodies[name])))
	return e.change(name, func(text string) string {
		lines := strings.Split(text, "\n")
		if at > len(lines) || lines[at-1] != e.bodies[name][at] {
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
