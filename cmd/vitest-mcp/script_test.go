package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"vitest-mcp": main})
}

// TestScript runs the scripts that have no Vitest to resolve.
func TestScript(t *testing.T) {
	t.Parallel()
	testscript.Run(t, scriptParams(t, "testdata/script"))
}

// TestScriptVitest runs the scripts for which one major of Vitest stands for all.
func TestScriptVitest(t *testing.T) {
	t.Parallel()
	testscript.Run(t, paramsWithVitest(t, "testdata/script/vitest", testenv.DefaultMajor))
}

// TestScriptMajors runs a script on the newest major of Vitest and on those that it names; in the full matrix, on each.
func TestScriptMajors(t *testing.T) {
	t.Parallel()
	for _, major := range testenv.Majors {
		t.Run(fmt.Sprint("vitest", major), func(t *testing.T) {
			t.Parallel()
			params := paramsWithVitest(t, "testdata/script/majors", major)
			if major != slices.Max(testenv.Majors) {
				params.Setup = skipUnlessNamed(params, major)
			}
			testscript.Run(t, params)
		})
	}
}

// skipUnlessNamed returns a set-up that leaves a script to the full matrix, unless it has a condition on that major.
func skipUnlessNamed(params testscript.Params, major int) func(*testscript.Env) error {
	return func(env *testscript.Env) error {
		tb := env.T().(testing.TB)
		script, err := os.ReadFile(filepath.Join(params.Dir, path.Base(tb.Name())+".txtar"))
		if err != nil {
			return err
		}
		if !strings.Contains(string(script), fmt.Sprintf("vitest%d]", major)) {
			testenv.OnlyInFullMatrix(tb)
		}
		return params.Setup(env)
	}
}

// paramsWithVitest makes each script's $WORK a project that resolves Vitest. Scripts can tell which
// by the conditions [vitest3], [vitest4] and [vitest5], and by $MAJOR.
func paramsWithVitest(t *testing.T, dir string, major int) testscript.Params {
	t.Helper()
	params := scriptParams(t, dir)
	params.WorkdirRoot = testenv.Scratch(t, testenv.Must(t, func() (string, error) { return testenv.Vitest(major) }))
	params.Condition = func(condition string) (bool, error) {
		for _, known := range testenv.Majors {
			if condition == fmt.Sprint("vitest", known) {
				return known == major, nil
			}
		}
		return onWine(condition)
	}
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("MAJOR", strconv.Itoa(major))
		return errors.Join(isolate(env), supplyPackageJSON(env.WorkDir))
	}
	return params
}

func scriptParams(t *testing.T, dir string) testscript.Params {
	t.Helper()
	if !testing.Short() { // a script that needs Node starts with [short] skip
		testenv.Must(t, testenv.Node)
	}
	return testscript.Params{
		Dir:                dir,
		Setup:              isolate,
		Cmds:               map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "edit": edit},
		Condition:          onWine,
		RequireUniqueNames: true,
		UpdateScripts:      os.Getenv("UPDATE_SCRIPTS") != "",
	}
}

// onWine answers the condition [wine], which holds under scripts/test-wine.
func onWine(condition string) (bool, error) {
	if condition != "wine" {
		return false, errors.New("no such condition")
	}
	return testenv.UnderWine(), nil
}

// isolate moves $HOME, $TMPDIR and $VITEST_MCP_CACHE_DIR out of $WORK, which then holds the script's files alone.
// Nothing has to be unset: testscript passes on PATH, but not CI or GITHUB_*.
func isolate(env *testscript.Env) error {
	for _, variable := range testenv.PrivateDirs(env.T().(testing.TB)) {
		name, value, _ := strings.Cut(variable, "=")
		env.Setenv(name, value)
	}
	return os.Remove(filepath.Join(env.WorkDir, ".tmp"))
}

func supplyPackageJSON(dir string) error {
	path := filepath.Join(dir, "package.json")
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(path, []byte(testenv.PackageJSON), 0o644)
}

// exits is exec with an exact exit code: exits 3 vitest-mcp coverage src.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// edit replaces a text in a file, once: edit src/cart.ts 'old' 'new'.
func edit(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: edit FILE OLD NEW")
	}
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s lacks %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o644))
}
