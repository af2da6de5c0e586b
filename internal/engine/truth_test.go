package engine_test

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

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

func newEngine(t *testing.T, options engine.Options) *engine.Engine {
	t.Helper()
	options.CacheDir = t.TempDir()
	if options.Log == nil { // A failure then says why each test file ran.
		options.Log = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	engine := engine.New(options)
	t.Cleanup(engine.Close)
	return engine
}

type counts struct {
	istanbul.Summary
	Lines []istanbul.LineHit
}

// wholeSuite has Vitest itself run every test, and returns its counts by relative path.
func wholeSuite(t *testing.T, root string) map[string]counts {
	t.Helper()
	install, err := vitest.Find(root)
	if err != nil {
		t.Fatal(err)
	}
	reports := t.TempDir()
	cmd := exec.Command(install.Node, filepath.Join(install.Dir, "vitest.mjs"), "run", "--maxWorkers=2",
		"--coverage.enabled", "--coverage.reporter=json", "--coverage.reportsDirectory="+reports)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	report, err := os.Open(filepath.Join(reports, "coverage-final.json"))
	if err != nil {
		t.Fatal(err)
	}
	defer report.Close()
	truth := map[string]counts{}
	err = istanbul.Read(report, func(file *istanbul.File) error {
		name, err := filepath.Rel(root, file.Path)
		truth[filepath.ToSlash(name)] = counts{file.Summary(), file.LineHits()}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return truth
}

func TestTheNumbersAreVitestsOwn(t *testing.T) {
	t.Parallel()
	onEveryVitest(t, func(t *testing.T, major int, provider string) { //nolint:thelper // This is the test.
		root := projectFrom(t, "byways", major, provider)
		truth := wholeSuite(t, root)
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
			got, want := map[string]counts{}, map[string]counts{}
			for _, file := range coverage.Measurement.Files {
				got[file.Path] = counts{file.Summary(), file.LineHits()}
			}
			for name, each := range truth {
				if strings.HasPrefix(name, c.target) {
					want[name] = each
				}
			}
			if !reflect.DeepEqual(got, want) || !coverage.Success || coverage.Tests.Passed != c.tests {
				t.Errorf("%q: %s\n got %v\nwant %v, from %d tests", c.target, coverage.Summary, got, want, c.tests)
			}
		}
	})
}
