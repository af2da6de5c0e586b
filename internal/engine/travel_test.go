package engine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// awaitRest lets the files that were just written grow old enough to be told from ones written during a run.
func awaitRest() { time.Sleep(2 * inputs.Tick) }

// copyOf returns a copy of a project beside it, as a clone is: under a longer name, with new times.
func copyOf(t *testing.T, root string) string {
	t.Helper()
	copied := fmt.Sprint(root, "-", rand.IntN(100))
	t.Cleanup(func() { os.RemoveAll(copied) })
	if err := os.CopyFS(copied, os.DirFS(root)); err != nil {
		t.Fatal(err)
	}
	awaitRest()
	return copied
}

// wholeProject asks a new engine, as the CLI does. It also words how many test files ran, and whether Vitest started.
func wholeProject(t *testing.T, cacheDir, root string) (a answer, work string) {
	t.Helper()
	e := engine.New(engine.Options{CacheDir: cacheDir, Log: testLog(t)})
	defer e.Close()
	started := false
	a.Coverage, a.err = e.Coverage(t.Context(), analysis.Question{
		Project:    analysis.Project{Root: root},
		OnProgress: func(p analysis.Progress) { started = started || p.Phase == "starting Vitest" },
	})
	if a.err != nil {
		t.Fatal(a.err)
	}
	return a, fmt.Sprintf("ran %d, started %t, passed %t", a.Tests.FilesRun, started, a.Success)
}

func TestResultsServeAnotherCheckout(t *testing.T) {
	t.Parallel()
	onMostVitests(t, func(t *testing.T, major int, provider string) { //nolint:thelper // This is the test.
		root, cacheDir := projectFrom(t, "travel", major, provider), t.TempDir()
		awaitRest()
		wholeProject(t, cacheDir, root)
		root = copyOf(t, root)
		if _, work := wholeProject(t, cacheDir, root); work != "ran 0, started false, passed true" {
			t.Errorf("in a copy: %s", work)
		}
		// The hits of size.test.js, made under a shorter path, are mapped here.
		root = copyOf(t, root)
		editor := newEditor(t, root, nil)
		inputCase{file: "twice.test.js", old: "twice(2)).toBe(4)", new: "twice(-1)).toBe(0)"}.apply(editor)
		got, work := wholeProject(t, cacheDir, root)
		if work != "ran 1, started true, passed true" {
			t.Errorf("after an edit there: %s", work)
		}
		c := &comparison{t: t, editor: editor}
		git(t, root, "init")
		c.commit()
		c.checkCounts("", got, wholeSuite(t, root))
	})
}

func TestCheckoutsBorrowFromEachOther(t *testing.T) {
	t.Parallel()
	first, cacheDir := projectFrom(t, "travel", testenv.DefaultMajor, "v8"), t.TempDir()
	second := copyOf(t, first)
	for i, step := range []struct{ root, test, want string }{
		{first, "", "ran 2"}, {second, "test('new', () => {})", "ran 1"}, {first, "test('new', () => {})", "ran 0"},
	} {
		if step.test != "" {
			testenv.WriteFiles(t, step.root, map[string]string{"size.test.js": step.test})
			awaitRest()
		}
		if _, work := wholeProject(t, cacheDir, step.root); !strings.HasPrefix(work, step.want+",") {
			t.Errorf("step %d: %s", i, work)
		}
	}
}

func TestAnInstallRerunsTheTestsThatCouldMeetIt(t *testing.T) {
	t.Parallel()
	root := projectFrom(t, "install", testenv.DefaultMajor, "v8")
	warm, editor := newEngine(t, engine.Options{Warm: true}), newEditor(t, root, nil)
	passUntilKept(t, warm, root, "nothing")
	for _, c := range []inputCase{
		{"node_modules/limit-base/index.js", "1", "2", "limit", "limit"},
		{"node_modules/limit/node_modules/limit-base/index.js", "", "module.exports = 2", "limit", "limit"},
		// Any new package may be the one that a computed import is looking for.
		{"node_modules/limit-extra/index.js", "", "module.exports = 1", "limit", "imports limit"},
		{"node_modules/required-plugin/index.js", "", "module.exports = 1", "requires", "imports requires"},
		{"node_modules/imported-plugin/index.js", "", "module.exports = 1", "imports", "imports"},
		{"package.json", "1.0.0", "2.0.0", "version", "version"},
	} {
		c.check(t, warm, editor)
	}
}

// Plain Vitest passes each in the first checkout, and fails it in any other.
func TestWhatDependsOnItsPlaceRunsAgain(t *testing.T) {
	t.Parallel()
	for name, files := range map[string]map[string]string{
		"a path in the test": {"a.test.js": "test('it', () => expect(process.cwd()).toBe('ROOT'))"},
		"a path in a snapshot": {
			"a.test.js":                    "test('it', () => expect(process.cwd()).toMatchSnapshot())",
			"__snapshots__/a.test.js.snap": "// Vitest Snapshot v1\n\nexports[`it 1`] = `\"ROOT\"`;\n",
		},
		"the directory's name": {"a.test.js": "test('it', () => expect(import.meta.url.split('/').at(-2)).toBe('NAME'))"},
		"a config that takes the name": {
			"vitest.config.js": "import { basename } from 'node:path'\n" +
				"export default { test: { globals: true, env: { PLACE: basename(process.cwd()) } } }",
			"a.test.js": "test('it', () => expect(process.env.PLACE).toBe('NAME'))",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
				"vitest.config.js": "export default { test: { globals: true } }",
			})
			for file, text := range files {
				inString := strings.ReplaceAll(root, `\`, `\\`)
				text = strings.NewReplacer("ROOT", inString, "NAME", filepath.Base(root)).Replace(text)
				testenv.WriteFiles(t, root, map[string]string{file: text})
			}
			other, cacheDir := copyOf(t, root), t.TempDir()
			for _, want := range []string{"ran 1, started true, passed true", "ran 0, started false, passed true"} {
				if _, work := wholeProject(t, cacheDir, root); work != want {
					t.Fatalf("in its own place: %s", work)
				}
			}
			if _, work := wholeProject(t, cacheDir, other); !strings.HasSuffix(work, "passed false") {
				t.Errorf("in another: %s", work)
			}
		})
	}
}
