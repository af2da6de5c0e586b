package engine_test

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

func TestMain(m *testing.M) {
	testenv.UnsetAmbient()
	m.Run()
}

// projectFrom makes a project of an archive in testdata, with PROVIDER filled in.
func projectFrom(t *testing.T, name string, major int, provider string) string {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = strings.ReplaceAll(string(file.Data), "PROVIDER", provider)
	}
	return testenv.Project(t, major, files)
}

func onEveryVitest(t *testing.T, test func(t *testing.T, major int, provider string)) {
	t.Helper()
	for _, major := range testenv.Majors {
		for _, provider := range []string{"v8", "istanbul"} {
			t.Run(fmt.Sprint("vitest", major, "-", provider), func(t *testing.T) {
				t.Parallel()
				test(t, major, provider)
			})
		}
	}
}

// onMostVitests is onEveryVitest for a slow test. Outside the full matrix, istanbul is tried on one major.
func onMostVitests(t *testing.T, test func(t *testing.T, major int, provider string)) {
	t.Helper()
	onEveryVitest(t, func(t *testing.T, major int, provider string) {
		t.Helper()
		if provider == "istanbul" && major != testenv.DefaultMajor {
			testenv.OnlyInFullMatrix(t)
		}
		test(t, major, provider)
	})
}

// testLog makes a failure say why each test file ran.
func testLog(t *testing.T) *slog.Logger {
	t.Helper()
	return slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelDebug}))
}

func newEngine(t *testing.T, options engine.Options) *engine.Engine {
	t.Helper()
	options.CacheDir = t.TempDir()
	options.Log = cmp.Or(options.Log, testLog(t))
	engine := engine.New(options)
	t.Cleanup(engine.Close)
	return engine
}

type counts struct {
	istanbul.Summary
	Lines []istanbul.LineHit
}

// truth is what plain Vitest says of a project.
type truth struct {
	// passed is the verdict, and testsPassed what it would be without thresholds.
	passed, testsPassed bool
	// files are by relative path. It is nil if Vitest did not get as far as a report.
	files  map[string]*istanbul.File
	output string
}

// countsBelow returns the counts of the files whose paths start so.
func (whole truth) countsBelow(prefix string) map[string]counts {
	byPath := map[string]counts{}
	for name, file := range whole.files {
		if strings.HasPrefix(name, prefix) {
			byPath[name] = counts{file.Summary(), file.LineHits()}
		}
	}
	return byPath
}

func countsOf(coverage *report.Coverage) map[string]counts {
	byPath := map[string]counts{}
	for _, file := range coverage.Measurement.Files {
		byPath[file.Path] = counts{file.Summary(), file.LineHits()}
	}
	return byPath
}

func runVitest(t *testing.T, root string, flags ...string) (passed bool, output string) {
	t.Helper()
	install, err := vitest.Find(root)
	if err != nil {
		t.Fatal(err)
	}
	args := append([]string{filepath.Join(install.Dir, "vitest.mjs"), "run"}, flags...)
	if install.Major >= 5 { // Its cache of modules is on, and misses a link that is pointed elsewhere.
		args = append(args, "--fsModuleCache=false")
	}
	cmd := exec.CommandContext(t.Context(), install.Node, args...)
	// As under npx, the type checker is found among the installed programs.
	path := os.Getenv("PATH")
	for _, dir := range []string{filepath.Dir(install.Dir), filepath.Join(root, "node_modules")} {
		path = filepath.Join(dir, ".bin") + string(os.PathListSeparator) + path
	}
	cmd.Dir, cmd.Env = root, append(os.Environ(), "NO_COLOR=1", "PATH="+path)
	out, err := cmd.CombinedOutput()
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		t.Fatalf("%v\n%s", err, out)
	}
	return err == nil, string(out)
}

// wholeSuite has Vitest itself run every test.
func wholeSuite(t *testing.T, root string) (whole truth) {
	t.Helper()
	reports := t.TempDir()
	whole.passed, whole.output = runVitest(t, root, "--coverage.enabled", "--coverage.reportOnFailure",
		"--coverage.reporter=json", "--coverage.reportsDirectory="+reports)
	if whole.testsPassed = whole.passed; !whole.passed && strings.Contains(whole.output, "threshold") {
		whole.testsPassed, _ = runVitest(t, root, "--coverage.enabled=false")
	}
	written, err := os.Open(filepath.Join(reports, "coverage-final.json"))
	if err != nil {
		if whole.passed {
			t.Fatalf("%v\n%s", err, whole.output)
		}
		return whole
	}
	defer written.Close()
	whole.files = map[string]*istanbul.File{}
	err = istanbul.Read(written, func(file *istanbul.File) error {
		name, err := filepath.Rel(root, file.Path)
		whole.files[filepath.ToSlash(name)] = file
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return whole
}

func TestTheNumbersAreVitestsOwn(t *testing.T) {
	t.Parallel()
	onEveryVitest(t, func(t *testing.T, major int, provider string) { //nolint:thelper // This is the test.
		root := projectFrom(t, "byways", major, provider)
		truth := wholeSuite(t, root)
		if !truth.passed {
			t.Fatal(truth.output)
		}
		engine := newEngine(t, engine.Options{})
		// Single files come first, so that no earlier run tells the engine which tests reach them.
		for _, c := range []struct {
			target string
			tests  int
		}{
			{"src/routed.ts", 1}, {"src/behind-mock.ts", 2}, {"src/actual.ts", 2}, {"src/constant.ts", 1},
			{"src/computed.ts", 1}, {"src/prepared.ts", 1}, {"src/[id]", 1},
			{"src/everywhere.ts", 3}, {"src/inline.ts", 1}, {"src/untested.ts", 0}, {"src/Badge.vue", 1}, {"", 9},
		} {
			question := analysis.Question{Project: analysis.Project{Root: root}}
			if c.target != "" {
				question.Targets = []string{c.target}
			}
			coverage, err := engine.Coverage(t.Context(), question)
			if err != nil {
				t.Fatalf("%q: %v", c.target, err)
			}
			got, want := countsOf(coverage), truth.countsBelow(c.target)
			if !reflect.DeepEqual(got, want) || !coverage.Success || coverage.Tests.Passed != c.tests {
				t.Errorf("%q: %s\n got %v\nwant %v, from %d tests", c.target, coverage.Summary, got, want, c.tests)
			}
		}
	})
}

// Node 20 loads a worker's first module only after it has begun to take messages.
func TestTheOldestNodeGivesVitestsNumbers(t *testing.T) {
	testenv.UseNode20(t)
	files := map[string]string{
		"vitest.config.js": "export default { test: { globals: true, coverage: { include: ['sign.js'] } } }",
		"sign.js":          "export function sign(n) {\n  if (n < 0) return -1\n  return 1\n}\n",
	}
	for i := range 5 {
		files[fmt.Sprint(i, ".test.js")] = "import { sign } from './sign.js'\ntest('it', () => expect(sign(1)).toBe(1))"
	}
	for _, major := range []int{3, 4} {
		root := testenv.Project(t, major, files)
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		question := analysis.Question{Project: analysis.Project{Root: root}}
		coverage, err := newEngine(t, engine.Options{}).Coverage(ctx, question)
		if cancel(); err != nil {
			t.Fatalf("Vitest %d: %v", major, err)
		}
		got, want := countsOf(coverage), wholeSuite(t, root).countsBelow("")
		if !reflect.DeepEqual(got, want) || !coverage.Success {
			t.Errorf("Vitest %d: %s\n got %v\nwant %v", major, coverage.Summary, got, want)
		}
	}
}

// Before 3.2, Vitest sets the exit code for a failed test at the time at which a plugin would.
func TestTheOldestVitestKeepsThePassesBesideAFailure(t *testing.T) {
	t.Parallel()
	install := testenv.Must(t, func() (string, error) { return testenv.Install("vitest3.0") })
	for _, provider := range []string{"v8", "istanbul"} {
		root, cacheDir := testenv.Scratch(t, install), t.TempDir()
		testenv.WriteFiles(t, root, map[string]string{
			"package.json":     testenv.PackageJSON,
			"vitest.config.js": "export default { test: { globals: true, coverage: { provider: '" + provider + "' } } }",
			"sign.js":          "export function sign(n) {\n  if (n < 0) return -1\n  return 1\n}\n",
			"passes.test.js":   "import { sign } from './sign.js'\ntest('it', () => expect(sign(1)).toBe(1))",
			"fails.test.js":    "test('it', () => expect(1).toBe(2))",
		})
		want := wholeSuite(t, root).files["sign.js"].Summary()
		for _, ran := range []int{2, 1} {
			got, _ := wholeProject(t, cacheDir, root)
			if got.Tests.FilesRun != ran || got.Tests.Errors > 0 || got.Success || got.Measurement.Files[0].Summary() != want {
				t.Errorf("%s: %v", provider, got)
			}
		}
	}
}
