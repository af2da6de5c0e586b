package engine_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// monorepoOf returns a workspace with no Vitest at its root, and packages p0, p1 and so on, with these majors.
func monorepoOf(t *testing.T, majors ...int) string {
	t.Helper()
	root := testenv.TempDir(t)
	testenv.WriteFiles(t, root, map[string]string{"package.json": "{}", "pnpm-workspace.yaml": "packages: ['p*']"})
	for i, major := range majors {
		dir := filepath.Join(root, fmt.Sprint("p", i))
		testenv.WriteFiles(t, dir, map[string]string{
			"package.json":     testenv.PackageJSON,
			"vitest.config.js": "export default { test: { globals: true, coverage: { include: ['src/*.js'] } } }",
			"src/half.js":      "export function half(n) {\n  if (n < 0) {\n    return 0\n  }\n  return n / 2\n}\n",
			"src/idle.js":      "export const idle = () => 1\n",
			"half.test.js":     "import { half } from './src/half.js'\ntest('halves', () => expect(half(4)).toBe(2))\n",
		})
		install := testenv.Must(t, func() (string, error) { return testenv.Vitest(major) })
		testenv.Symlink(t, filepath.Join(install, "node_modules"), filepath.Join(dir, "node_modules"))
	}
	return root
}

func TestEachPackageHasItsOwnVitestsNumbers(t *testing.T) {
	t.Parallel()
	root := monorepoOf(t, testenv.Majors...)
	question := analysis.Question{Project: analysis.Project{Root: root}}
	got, err := newEngine(t, engine.Options{}).Coverage(t.Context(), question)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{}
	for i, p := range got.Packages {
		if !strings.HasPrefix(p.VitestVersion, fmt.Sprint(testenv.Majors[i], ".")) {
			t.Errorf("%s was measured by Vitest %s", p.Path, p.VitestVersion)
		}
		for name, file := range wholeSuite(t, filepath.Join(root, p.Path)).files {
			want[p.Path+"/"+name] = fmt.Sprint(file.Summary())
		}
	}
	if len(got.Files) != 2*len(testenv.Majors) {
		t.Errorf("got %d files, want two of each package", len(got.Files))
	}
	for _, file := range got.Files {
		if counts := fmt.Sprint(file.Coverage.Summary()); counts != want[file.Path] {
			t.Errorf("%s has %s, and under its own Vitest %s", file.Path, counts, want[file.Path])
		}
	}
}

func TestAMonorepoKeepsFewDriversAndAllResults(t *testing.T) {
	t.Parallel()
	root := monorepoOf(t, slices.Repeat([]int{testenv.DefaultMajor}, 4)...)
	warm, project := newEngine(t, engine.Options{Warm: true}), analysis.Project{Root: root}
	var planned int
	_, err := warm.Suite(t.Context(), analysis.SuiteRequest{
		Project: project,
		OnPlan:  func(known []*testrun.FileResult, pending []testrun.Spec) { planned = len(known) + len(pending) },
	})
	if err != nil || planned != 4 {
		t.Fatalf("the last plan held %d of the 4 test files: %v", planned, err)
	}
	started := func(targets ...string) (packages string) {
		t.Helper()
		question := analysis.Question{Project: project, Targets: targets, OnProgress: func(p analysis.Progress) {
			if name, ok := strings.CutSuffix(p.Phase, ": starting Vitest"); ok {
				packages += name
			}
		}}
		if coverage, err := warm.Coverage(t.Context(), question); err != nil || !coverage.Success {
			t.Fatal(coverage, err)
		}
		return packages
	}
	// The first package's driver has made room for the last one's, and then takes that of the least recently used.
	if got := started("p3", "p2") + started("p0") + started("p1"); got != "p0p1" {
		t.Errorf("Vitest started for %q", got)
	}
	if got := started("p0", "p1", "p2", "p3"); got != "" {
		t.Errorf("with nothing changed, Vitest started for %q", got)
	}
}

func TestASaveToAnEarlierPackageIsMeasured(t *testing.T) {
	t.Parallel()
	root, saved := monorepoOf(t, testenv.DefaultMajor, testenv.DefaultMajor), false
	question := analysis.Question{Project: analysis.Project{Root: root}, OnProgress: func(p analysis.Progress) {
		if strings.HasPrefix(p.Phase, "p1: ") && !saved {
			saved = true
			testenv.WriteFiles(t, root, map[string]string{"p0/src/idle.js": "export const a = 1\nexport const b = 2\n"})
		}
	}}
	got, err := newEngine(t, engine.Options{}).Coverage(t.Context(), question)
	if err != nil {
		t.Fatal(err)
	}
	if file := got.Files[1]; file.Path != "p0/src/idle.js" || file.Lines.Total != 2 {
		t.Errorf("%s has %d lines, want p0/src/idle.js with the two that were saved", file.Path, file.Lines.Total)
	}
}
