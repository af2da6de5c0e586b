package engine_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// suiteOf returns the test files that ran and those that failed, by their short names.
func suiteOf(t *testing.T, engine *engine.Engine, root string) (ran, failed []string) {
	t.Helper()
	short := func(file string) string {
		name, _, _ := strings.Cut(path.Base(file), ".test.")
		return name
	}
	outcome, err := engine.Suite(t.Context(), analysis.SuiteRequest{
		Project: analysis.Project{Root: root},
		OnFile:  func(result *testrun.FileResult) { ran = append(ran, short(result.File)) },
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range outcome.Files {
		if result.Failed() {
			failed = append(failed, short(result.File))
		}
	}
	slices.Sort(ran)
	return ran, failed
}

type inputCase struct {
	file, old, new string // an empty old makes the file
	fails, runs    string
}

func (c inputCase) apply(e *editor) {
	e.undo = append(e.undo, map[string]*entry{})
	if c.old == "" {
		e.write(c.file, c.new)
	} else if !e.change(c.file, func(text string) string { return strings.Replace(text, c.old, c.new, 1) }) {
		e.t.Fatalf("%s lacks %q", c.file, c.old)
	}
}

// check makes the edit on a warm engine, and takes it back.
func (c inputCase) check(t *testing.T, warm *engine.Engine, e *editor) {
	t.Helper()
	c.apply(e)
	if ran, failed := suiteOf(t, warm, e.root); strings.Join(ran, " ") != c.runs || strings.Join(failed, " ") != c.fails {
		t.Errorf("after an edit to %s, %q ran and %q failed; want %q and %q", c.file, ran, failed, c.runs, c.fails)
	}
	e.revertTo(0)
	passUntilKept(t, warm, e.root, c.file)
}

const allFiles = "called files imports late line setup-wide shown"

// linkPackage installs a folder of packages/ as a workspace does. Wine lacks links, and gets a copy.
func linkPackage(t *testing.T, root, name string) {
	t.Helper()
	installed := filepath.Join(root, "node_modules", name)
	if !testenv.UnderWine() {
		testenv.Symlink(t, "../packages/"+name, installed)
	} else if err := os.CopyFS(installed, os.DirFS(filepath.Join(root, "packages", name))); err != nil {
		t.Fatal(err)
	}
}

// Each edit must fail the one test file that depends on it, on a warm driver, and run no other.
func TestEveryKindOfInputIsTracked(t *testing.T) {
	t.Parallel()
	const two = "export default 'two'\n"
	cases := []inputCase{
		{"README.md", "", "words", "", ""},
		{"data/read.txt", "one", "two", "files", "files"},
		{"data/listed/two", "", "", "files", "files"},
		{"data/two", "", "", "files", "files"},
		{"data/raw.txt", "one", "two", "imports", "imports"},
		{"data/globbed/two.ts", "", "", "imports", "imports"},
		{"data/shadowed.ts", "", two, "imports", "imports"},
		{"data/__mocks__/mocked.ts", "", "export const mocked = () => 'two'", "imports", "imports"},
		{"node_modules/installed/value.js", "one", "two", "imports", "imports"},
		{"packages/linked/package.json", "one", "two", "imports", "imports"},
		{"test/__snapshots__/imports.test.ts.snap", `"one"`, `"two"`, "imports", "imports"},
		{"data/required.cjs", "one", "two", "late", "late"},
		{"data/late.ts", "", two, "late", "late"},
		{"data/absent.ts", "", two, "late", "late"},
		{"data/broken.ts", "+", "+ 'two'", "late", "late"},
		{"src/words.ts", "called() {\n  return 'one'", "called() {\n  return 'two'", "called", "called line shown"},
		{"src/words.ts", "shown() {\n  return 'one'", "shown() {\n  return 'two'", "shown", "line shown"},
		{"src/words.ts", "idle() {\n", "idle() {\n  globalThis.idled = true\n", "line", "line shown"},
		// The set-up is judged by what it yields, except for a test with a computed import.
		{"data/plugin.txt", "one", "two", "setup-wide", "late setup-wide"},
		{"config/lazy.cjs", "''", "'two'", "setup-wide", "late setup-wide"},
		{"config/imported.js", "one", "two", "setup-wide", allFiles},
		{"config/provided.ts", "one", "two", "setup-wide", "late setup-wide"},
		{".env.local", "", "VITE_VALUE=two", "setup-wide", allFiles},
	}
	// Vitest has no part in how these are read, so one major shows that they are tracked.
	seenByNodeAlone := []string{
		"README.md", "data/listed/two", "data/two", "data/required.cjs", "config/lazy.cjs", "config/imported.js",
	}
	for _, major := range testenv.Majors {
		t.Run(fmt.Sprint("vitest", major), func(t *testing.T) {
			t.Parallel()
			root := projectFrom(t, "inputs", major, "v8")
			linkPackage(t, root, "linked")
			engine, editor := newEngine(t, engine.Options{Warm: true}), newEditor(t, root, rand.New(rand.NewPCG(0, 0)))
			if ran, failed := suiteOf(t, engine, root); strings.Join(ran, " ") != allFiles || failed != nil {
				t.Fatalf("at first %q ran and %q failed", ran, failed)
			}
			for _, c := range cases {
				if !isTriedOn(major, slices.Contains(seenByNodeAlone, c.file)) ||
					testenv.UnderWine() && strings.HasPrefix(c.file, "packages/") {
					continue
				}
				if major == 3 && c.file == "src/words.ts" {
					c.runs = "called line shown" // Its ranges cannot be moved.
				}
				c.check(t, engine, editor)
			}
		})
	}
}

// isTriedOn reports whether a major takes an edit. One that Node alone sees goes to the default major. Any other goes
// to the majors on either side of it, and in the full matrix to all.
func isTriedOn(major int, seenByNodeAlone bool) bool {
	if major == testenv.DefaultMajor {
		return seenByNodeAlone || testenv.FullMatrix()
	}
	return !seenByNodeAlone
}

// passUntilKept asks more than once, since no pass is kept that began within a moment of a write.
func passUntilKept(t *testing.T, warm *engine.Engine, root, restored string) {
	t.Helper()
	for range 3 {
		ran, failed := suiteOf(t, warm, root)
		if failed != nil {
			t.Errorf("after %s was put back, %q failed", restored, failed)
		}
		if ran == nil {
			return
		}
	}
}

// reasons collects what the debug log says of each test file.
type reasons struct {
	slog.Handler
	said *[]string
}

func (reasons) Enabled(context.Context, slog.Level) bool { return true }

func (r reasons) Handle(_ context.Context, record slog.Record) error {
	line := record.Message
	record.Attrs(func(attr slog.Attr) bool {
		line += " " + attr.Value.String()
		return true
	})
	*r.said = append(*r.said, line)
	return nil
}

func TestWhatCannotBeKnownAlwaysRuns(t *testing.T) {
	t.Parallel()
	bodies := map[string][2]string{
		"process": {"require('node:child_process').spawnSync('git', ['--version'])", "it starts the program git"},
		"flag": {
			"require('node:child_process').execFileSync(process.execPath, ['--no-experimental-require-module', '-e', ''])",
			"it starts the program node",
		},
		"thread": {
			"require('node:module').register('data:text/javascript,')", "it starts a thread that cannot be followed",
		},
		"socket": {"require('node:net').connect('none.sock').on('error', () => {})", "it connects to none.sock"},
		"addon":  {"try { process.dlopen({}, 'none.node') } catch {}", "it loads the native module none.node"},
		"writes": {"require('node:fs').writeFileSync('out.txt', '')", "it writes out.txt"},
		"fails":  {"throw new Error('no')", "it failed"},
		"rejects": {
			"Promise.reject(new Error('lost')); await new Promise((done) => setTimeout(done, 20))",
			"an error went unhandled, or the run failed outside any test",
		},
	}
	files := map[string]string{"pure.test.ts": "import { test } from 'vitest'\ntest('pure', () => {})\n"}
	for name, body := range bodies {
		files[name+".test.ts"] = "import { test } from 'vitest'\ntest('it', async () => { " + body[0] + " })\n"
	}
	root := testenv.Project(t, testenv.DefaultMajor, files)
	var said []string
	engine := newEngine(t, engine.Options{Log: slog.New(reasons{slog.DiscardHandler, &said})})
	suiteOf(t, engine, root)
	if ran, _ := suiteOf(t, engine, root); !slices.Equal(ran, keysOf(bodies)) {
		t.Errorf("the second time, %q ran", ran)
	}
	for name, body := range bodies {
		if want := "not kept " + name + ".test.ts  " + body[1]; !slices.Contains(said, want) {
			t.Errorf("the log lacks %q:\n%s", want, strings.Join(said, "\n"))
		}
	}
}

func TestAVariableThatATestReadsIsAnInput(t *testing.T) {
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"reads.test.ts": "import { expect, test } from 'vitest'\n" +
			"test('it', () => expect(process.env.SECRET_WORD).not.toBe('two'))\n",
		"other.test.ts": "import { test } from 'vitest'\ntest('it', () => void Object.keys(process.env))\n",
	})
	cacheDir := t.TempDir()
	ask := func(word string) string { return askWith(t, cacheDir, root, "SECRET_WORD", word) }
	if got := ask("swordfish") + ask("swordfish") + ask("two"); got != "[other reads] [][] [][reads] [reads]" {
		t.Errorf("ran and failed: %s", got)
	}
	entries, _ := filepath.Glob(cacheDir + "/entries/*.results")
	isSecretIn := func(entry string) bool { return strings.Contains(readFile(t, "", entry), "swordfish") }
	if len(entries) == 0 || slices.ContainsFunc(entries, isSecretIn) {
		t.Errorf("the cache must hold the results, without the value: %q", entries)
	}
}

func TestADirectQuestionPausesTheSuiteAndNothingIsLost(t *testing.T) {
	t.Parallel()
	meeting := testenv.NewMeeting(t)
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		// One file runs at a time, the smaller first, so the first has left its record when the second begins.
		"vitest.config.js": "export default { test: { fileParallelism: false } }",
		"quick.test.ts":    "import { test } from 'vitest'\ntest('quick', () => {})\n",
		"waits.test.ts": "import { existsSync } from 'node:fs'\nimport { test } from 'vitest'\n" + meeting.Script() +
			"\ntest('waits', () => existsSync('go') || meet(), 200_000)\n",
	})
	warm, project := newEngine(t, engine.Options{Warm: true}), analysis.Project{Root: root}
	var plans []int
	var direct sync.WaitGroup
	direct.Go(func() {
		meeting.Await()
		testenv.WriteFiles(t, root, map[string]string{"go": ""})
		if _, err := warm.List(t.Context(), analysis.ListRequest{Project: project}); err != nil {
			t.Error(err)
		}
	})
	outcome, err := warm.Suite(t.Context(), analysis.SuiteRequest{
		Project: project,
		OnPlan:  func(_ []*testrun.FileResult, pending []testrun.Spec) { plans = append(plans, len(pending)) },
	})
	direct.Wait()
	if err != nil || outcome.Failed() || !slices.Equal(plans, []int{2, 1}) {
		t.Errorf("the passes had %v files to run: %v", plans, err)
	}
}

func TestAWarmDriverForgetsNoFailureAndKeepsNone(t *testing.T) {
	t.Parallel()
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"vitest.config.js":                  "export default { test: { globalSetup: './global.js' } }",
		"global.js":                         "export default () => { throw new Error('no database') }",
		"a.test.ts":                         "import { test } from 'vitest'\nimport 'unbuilt'\ntest('it', () => {})\n",
		"node_modules/unbuilt/package.json": `{"type": "module", "exports": "./dist/index.js"}`,
	})
	engine := newEngine(t, engine.Options{Warm: true})
	for _, step := range []struct {
		file, text string
		fails      bool
	}{
		{"README.md", "", true},
		{"README.md", "the set-up is tried again", true},
		{"global.js", "export default () => {}", true},
		{"node_modules/unbuilt/dist/index.js", "", false},
	} {
		testenv.WriteFiles(t, root, map[string]string{step.file: step.text})
		outcome, err := engine.Suite(t.Context(), analysis.SuiteRequest{Project: analysis.Project{Root: root}})
		if err != nil || outcome.Failed() != step.fails || (step.file == "README.md" && len(outcome.Unhandled) == 0) {
			t.Fatalf("after writing %s: %+v, %v", step.file, outcome, err)
		}
	}
}

func TestEnvironmentsThatTheConfigTellsApartDoNotUndoEachOther(t *testing.T) {
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"vitest.config.js": "import { loadEnv } from 'vite'\n" +
			"export default { define: { WORD: JSON.stringify(loadEnv('test', '.', '').SECRET_WORD) } }",
		"reads.test.ts": "import { expect, test } from 'vitest'\ntest('it', () => expect(WORD).not.toBe('bad'))\n",
	})
	cacheDir := t.TempDir()
	var got []string
	for _, word := range []string{"one", "two", "one", "two", "bad"} {
		got = append(got, askWith(t, cacheDir, root, "SECRET_WORD", word))
	}
	if !slices.Equal(got, []string{"[reads] []", "[reads] []", "[] []", "[] []", "[reads] [reads]"}) {
		t.Errorf("ran and failed: %s", got)
	}
}

func TestAVariableThatAPackageReadsBeforeTheProbesCounts(t *testing.T) {
	root, cacheDir := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"vitest.config.js": "export default { test: { globals: true, environment: 'jsdom' } }",
		"logs.test.js":     "import debug from 'debug'\ntest('it', () => expect(debug('app').enabled).toBe(true))\n",
	}), t.TempDir()
	awaitRest()
	got := []string{askWith(t, cacheDir, root, "DEBUG", "app"), askWith(t, cacheDir, root, "DEBUG", "")}
	if !slices.Equal(got, []string{"[logs] []", "[logs] [logs]"}) {
		t.Errorf("ran and failed: %s", got)
	}
}

// askWith asks as a new process with that value of a variable would, and returns what ran and what failed.
func askWith(t *testing.T, cacheDir, root, variable, value string) string {
	t.Helper()
	t.Setenv(variable, value)
	engine := engine.New(engine.Options{CacheDir: cacheDir})
	defer engine.Close()
	return fmt.Sprint(suiteOf(t, engine, root))
}
