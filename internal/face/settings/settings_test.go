package settings

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// sandbox makes a directory with these files, in which home/ is the home directory and start/ the working directory.
func sandbox(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := testenv.TempDir(t)
	testenv.WriteFiles(t, dir, map[string]string{"home/.keep": "", "start/.keep": "", "app/.keep": ""})
	testenv.WriteFiles(t, dir, files)
	t.Setenv("HOME", filepath.Join(dir, "home"))
	t.Setenv("USERPROFILE", filepath.Join(dir, "home"))
	t.Chdir(filepath.Join(dir, "start"))
	for _, k := range keys {
		if k.env != "" {
			t.Setenv(k.env, "")
		}
	}
	return dir
}

func load(root string, args ...string) (Settings, error) {
	var loader Loader
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	loader.AddFlags(flags)
	if err := flags.Parse(args); err != nil {
		return Settings{}, err
	}
	return loader.Load(root)
}

func wantSettings(t *testing.T, want Settings, root string, args ...string) {
	t.Helper()
	got, err := load(root, args...)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func TestPrecedence(t *testing.T) {
	sandbox(t, map[string]string{
		"home/.vitest-mcp.json": `{"testDefaults": {"timeout": 1, "format": "detailed"}, ` +
			`"patch": {"thresholds": {"lines": 1, "branches": 2}}}`,
		"app/.vitest-mcp.json": `{"testDefaults": {"timeout": "2", "format": null}, ` +
			`"patch": {"thresholds": {"lines": 0}}}`,
		"start/named.json": `{"testDefaults": {"timeout": "3ms"}}`,
	})
	want := Settings{
		TestFormat: "detailed", MaxFiles: 100, PatchThresholds: map[string]float64{"lines": 1, "branches": 2},
	}
	expect := func(ms int, root string, args ...string) {
		t.Helper()
		want.Timeout = time.Duration(ms) * time.Millisecond
		wantSettings(t, want, root, args...)
	}
	expect(1, "")
	want.PatchThresholds["lines"] = 0
	expect(2, "../app")
	expect(3, "../app", "-c", "named.json")
	t.Setenv("VITEST_MCP_CONFIG", "named.json")
	expect(3, "../app")
	t.Setenv("VITEST_MCP_TEST_TIMEOUT", "4")
	expect(4, "../app")
	expect(5, "../app", "--timeout", "5")
}

func TestFlags(t *testing.T) {
	dir := sandbox(t, nil)
	want := Settings{
		TestFormat: "summary", CoverageFormat: "detailed", Timeout: 90 * time.Second, MaxFiles: 7,
		AllowRootExecution: true, WorkingDir: filepath.Join(dir, "home", "work"), Verbose: true,
	}
	args := "--format summary --coverage-format detailed --timeout 90s --max-files 7 --allow-root -v " +
		"--no-validate-paths"
	for _, flag := range []string{"--working-dir", "--cwd"} {
		wantSettings(t, want, "", append(strings.Fields(args), flag, "~/work")...)
	}
}

func TestQuietOverridesDebug(t *testing.T) {
	sandbox(t, nil)
	t.Setenv("VITEST_MCP_DEBUG", "1")
	wantSettings(t, Settings{MaxFiles: 100, Verbose: true}, "")
	wantSettings(t, Settings{MaxFiles: 100}, "", "-q")
}

func TestFileForDjankiesServer(t *testing.T) {
	dir := sandbox(t, map[string]string{"app/vitest-mcp.config.json": `{
		"testDefaults": {"format": "summary", "timeout": 30000, "watchMode": false},
		"coverageDefaults": {"format": "detailed", "exclude": ["**/gen/**"]},
		"discovery": {"testPatterns": ["**/*.spec.ts"], "excludePatterns": ["dist"], "maxDepth": 10},
		"server": {"verbose": true, "validatePaths": true, "allowRootExecution": true, "workingDirectory": "web"},
		"safety": {"maxFiles": 20, "requireConfirmation": true, "allowedRunners": ["vitest"]}
	}`})
	wantSettings(t, Settings{
		TestFormat: "summary", Timeout: 30 * time.Second, CoverageFormat: "detailed",
		CoverageExclude: []string{"**/gen/**"},
		Verbose:         true, AllowRootExecution: true, WorkingDir: filepath.Join(dir, "app", "web"), MaxFiles: 20,
	}, "../app")
}

var badFiles = map[string]string{
	"{\n\"testDefaults\": {\n\"timout\": 1}}": `:3: "testDefaults.timout" is not a setting; ` +
		`use one of format, timeout`,
	`{"safety.maxFiles": 1}`: `:1: "safety.maxFiles" is not a setting`,
	`{"testDefaults": {"format": "long"}}`: `:1: testDefaults.format is "long"; ` +
		`give "summary" or "detailed"`,
	`{"testDefaults": {"format": ["summary"]}}`:       `:1: testDefaults.format is ["summary"]`,
	`{"testDefaults": {"timeout": "1 min"}}`:          `:1: testDefaults.timeout is "1 min"; give milliseconds`,
	`{"testDefaults": {"timeout": 0}}`:                `:1: testDefaults.timeout is 0`,
	`{"safety": {"maxFiles": 1.5}}`:                   `:1: safety.maxFiles is 1.5; give a whole number`,
	`{"safety": {"maxFiles": 1e999}}`:                 `:1: safety.maxFiles is out of range`,
	`{"safety": {"allowedPaths": []}}`:                `:1: safety.allowedPaths is []`,
	`{"safety": {"allowedPaths": ["/a", ""]}}`:        `:1: safety.allowedPaths is ["/a",""]`,
	`{"safety": {"allowedPaths": "."}, "safety": {}}`: `:1: safety is given twice`,
	`{"coverageDefaults": {"exclude": ["src/[a"]}}`: `:1: coverageDefaults.exclude is ["src/[a"]; ` +
		`give a list of valid globs`,
	`{"patch": {"thresholds": {"lines": 101}}}`: `:1: patch.thresholds.lines is 101`,
	`{"patch": {"thresholds": 80}}`: `:1: patch.thresholds is not an object; ` +
		`give one with any of lines, branches`,
	`{"server": {"allowRootExecution": "false"}}`: `:1: server.allowRootExecution is "false"; ` +
		`give true or false`,
	`{"report": {"thresholds": {"functions": "eighty"}}}`: `:1: report.thresholds.functions is "eighty"`,
	`[]`:         `:1: the file is not an object`,
	`{"safety":`: ` is not valid JSON`,
}

func TestBadFileIsNamedWithItsKey(t *testing.T) {
	for content, want := range badFiles {
		dir := sandbox(t, map[string]string{"app/.vitest-mcp.json": content})
		_, err := Load("../app")
		wantError(t, err, filepath.Join(dir, "app", ".vitest-mcp.json")+want)
	}
}

func TestFilePastALimitIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		"{}" + strings.Repeat(" ", maxFileSize): "limit of 1 MiB",
		strings.Repeat("[", maxFileSize):        "limit of 100 levels",
	} {
		sandbox(t, map[string]string{"home/.vitest-mcp.json": content})
		_, err := Load("")
		wantError(t, err, want)
	}
}

func TestBadFlagOrVariableIsNamed(t *testing.T) {
	sandbox(t, nil)
	_, err := load("", "--max-files", "many")
	wantError(t, err, "--max-files", `"many"`, "give a whole number")
	_, err = load("", "--config", "missing.json")
	wantError(t, err, "--config", "missing.json", "give a file that exists")
	t.Setenv("VITEST_MCP_TEST_TIMEOUT", "NaN")
	_, err = load("")
	wantError(t, err, `VITEST_MCP_TEST_TIMEOUT is "NaN"; give milliseconds`)
}

func TestParseTimeout(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"1500": 1500 * time.Millisecond, "2m": 2 * time.Minute, "-1": 0, "soon": 0,
	} {
		if got, err := ParseTimeout(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("ParseTimeout(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	if got, err := ParseTimeout("1e300"); err != nil || got < 24*time.Hour {
		t.Errorf("a huge timeout became %v, %v", got, err)
	}
}

func FuzzParseFile(f *testing.F) {
	for content := range badFiles {
		f.Add([]byte(content))
	}
	f.Add([]byte(`{"safety": {"allowedPaths": ["~", "b",], "maxFiles": 3}, /* c */ "testDefaults": {"timeout": "1h"}}`))
	path := filepath.Join(os.TempDir(), ".vitest-mcp.json")
	f.Fuzz(func(t *testing.T, text []byte) {
		entries, err := parseFile(path, text)
		if err != nil {
			wantError(t, err, path)
			return
		}
		s := Settings{MaxFiles: 1}
		s.addFence(entries)
		s.apply(entries)
		if s.MaxFiles < 1 || s.Timeout < 0 {
			t.Errorf("accepted %+v", s)
		}
	})
}
