package engine_test

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/base/proc"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
)

var (
	nthMutant     = flag.Int("mutants", 0, "compare the verdict on each nth mutant with edit-and-run")
	vitestProject = flag.String("vitest-project", "", "the one project of the config to run, for -mutants")
	onlyRelated   = flag.Bool("related", false, "for -mutants, run a survivor's related test files in the place of all")
	hangLimit     = flag.Duration("hang", 30*time.Second, "for -mutants, how long a run takes that never ends")
)

// TestVerdictsAreThoseOfEditAndRun writes each mutant into its file, and has plain Vitest judge it.
func TestVerdictsAreThoseOfEditAndRun(t *testing.T) {
	t.Parallel()
	switch {
	case *nthMutant == 0:
		t.Skip("it takes minutes: give -mutants 1")
	case *realProject != "":
		compareVerdicts(t, *realProject, false)
	default:
		onEveryVitest(t, func(t *testing.T, major int, provider string) { //nolint:thelper // This is the test.
			compareVerdicts(t, projectFrom(t, "traps", major, provider), true)
		})
	}
}

func compareVerdicts(t *testing.T, root string, confirmAll bool) {
	t.Helper()
	q := analysis.Question{Project: analysis.Project{Root: root}, Targets: []string{*realTarget}}
	if *vitestProject != "" {
		q.Names = []string{*vitestProject}
	}
	e := engine.New(engine.Options{CacheDir: t.TempDir()})
	answer, err := e.Mutate(t.Context(), q, analysis.Mutants{ConfirmAll: confirmAll})
	if e.Close(); err != nil {
		t.Fatal(err)
	}
	compared := map[bool]int{}
	for _, file := range answer.Measurement.Mutated {
		for i := 0; i < len(file.Mutants); i += *nthMutant {
			m, verdict := file.Mutants[i], file.Verdicts[i]
			survives := verdict.Status == mutant.Survived || verdict.Status == mutant.NeverRan
			if verdict.Status == mutant.Undecided || passesWith(t, root, file, i) != survives {
				t.Errorf("%s:%d: %q for %q is not %+v", file.Path, m.Start.Line, m.Replacement, m.Original, verdict)
			}
			compared[survives]++
		}
	}
	if t.Logf("%d kills and %d others compared", compared[false], compared[true]); compared[false] == 0 {
		t.Error("no mutant was killed")
	}
}

// passesWith runs only the test file that is said to kill a mutant, since the suite fails if that does.
func passesWith(t *testing.T, root string, file mutation.Mutated, at int) bool {
	t.Helper()
	write := func(text string) {
		if err := os.WriteFile(filepath.Join(root, file.Path), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write(file.Mutants[at].Apply(file.Source))
	defer write(file.Source)
	args := []string{"run"}
	if killer := file.Verdicts[at].KilledBy.File; killer != "" {
		args = append(args, killer)
	} else if *onlyRelated {
		args = []string{"related", "--run", file.Path}
	}
	if *vitestProject != "" {
		args = append(args, "--project="+*vitestProject)
	}
	return passesInTime(t, root, append(args, "--coverage.enabled=false", "--passWithNoTests", "--bail=1"))
}

func passesInTime(t *testing.T, root string, args []string) bool {
	t.Helper()
	install, err := vitest.Find(root)
	if err != nil {
		t.Fatal(err)
	}
	var output bytes.Buffer
	cmd := exec.Command(install.Node, append([]string{filepath.Join(install.Dir, "vitest.mjs")}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = root, &output, &output
	tree, err := proc.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	tree.Stop(*hangLimit)
	if err := tree.Err(); err != nil && bytes.Contains(output.Bytes(), []byte("Startup Error")) {
		t.Fatalf("%v\n%s", err, &output)
	}
	return tree.Err() == nil
}
