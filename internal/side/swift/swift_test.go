package swift

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
)

// TestMain lets a link to this binary play swift.
func TestMain(m *testing.M) {
	if !strings.HasPrefix(filepath.Base(os.Args[0]), program+".test") {
		dir, _ := os.Getwd()
		fmt.Printf("%q in %s\n", os.Args[1:], filepath.Base(dir))
		fmt.Fprintln(os.Stderr, "error: on stderr")
		if slices.Contains(os.Args, "hang") {
			time.Sleep(time.Minute)
		}
		os.Exit(3)
	}
	os.Exit(m.Run())
}

func fakeSwift(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if Available() {
		t.Fatal("swift is available on an empty PATH")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	testenv.Symlink(t, self, filepath.Join(dir, program+strings.TrimPrefix(filepath.Ext(self), ".test")))
	if !Available() {
		t.Fatal("cannot put swift on PATH")
	}
}

func allowAll(string) error { return nil }

func TestRunPassesArgumentsAsTheyAre(t *testing.T) {
	fakeSwift(t)
	var lines []string
	r, err := Run(t.Context(), Request{Dir: "testdata/Calc", Args: []string{"--filter", "a b; $HOME"}, Allow: allowAll,
		OnLine: func(line string) { lines = append(lines, line) }})
	if err != nil {
		t.Fatal(err)
	}
	const output = `["test" "--filter" "a b; $HOME"] in Calc` + "\nerror: on stderr\n"
	if r.Output != output || strings.Join(lines, "\n")+"\n" != output || r.ExitCode != 3 || r.Success ||
		r.Command != `swift test --filter 'a b; $HOME'` {
		t.Errorf("got %+v, with the lines %q", r, lines)
	}
}

func TestCancellingKeepsTheOutputSoFar(t *testing.T) {
	fakeSwift(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, err := Run(ctx, Request{
		Dir: "testdata/Calc", Args: []string{"hang"}, Allow: allowAll, OnLine: func(string) { cancel() },
	})
	if err != nil || r.Success || r.Summary != "Cancelled." || !strings.Contains(r.Output, "hang") {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestRefusals(t *testing.T) {
	fakeSwift(t)
	root := t.TempDir()
	testenv.WriteFiles(t, root, map[string]string{
		"in/.vitest-mcp.json":  `{"safety": {"allowedPaths": ["."]}}`,
		"in/pkg/Package.swift": "", "in/pkg/flags": "", "in/pkg/Sources/a.swift": "",
		"out/Package.swift": "",
	})
	in, out := filepath.Join(root, "in"), filepath.Join(root, "out")
	testenv.Symlink(t, out, filepath.Join(in, "pkg/link"))
	t.Chdir(in)
	fenced, err := settings.Load("")
	if err != nil {
		t.Fatal(err)
	}
	const outside = "outside the allowed paths"
	for _, c := range []struct {
		dir  string
		args []string
		want string
	}{
		{"pkg", []string{
			"--filter", "/a/../b", "--skip=/c", "-c", "release", "--scratch-path", "../build",
			"-Xswiftc", "-DX=1", "-Xlinker", "@loader_path",
		}, ""},
		{"gone", nil, "does not exist"},
		{"pkg/Sources", nil, "holds no Package.swift"},
		{"pkg/Package.swift", nil, "holds no Package.swift"},
		{out, nil, outside},
		{"pkg/link", nil, outside},
		{"pkg", []string{"--package-path", out}, "give its directory as packagePath"},
		{"pkg", []string{"--filter", "--package-path=" + out}, "give its directory as packagePath"},
		{"pkg", []string{"--scratch-path", out}, outside},
		{"pkg", []string{"--scratch-path=../../out"}, outside},
		{"pkg", []string{"--scratch-path", "link"}, outside},
		{"pkg", []string{"--xunit-output", "link/../new.xml"}, outside},
		{"pkg", []string{"-Xcc", "-Wl,-o," + out}, outside},
		{"pkg", []string{"-Xcc", "-I" + out}, outside},
		{"pkg", []string{"-Xcc", "-isystem../../out"}, outside},
		{"pkg", []string{"-Xswiftc", "@flags"}, "cannot read arguments from flags"},
		{"pkg", make([]string, maxArgs+1), "limit of 500"},
		{"pkg", []string{"a\x00"}, "NUL"},
	} {
		_, err := Run(t.Context(), Request{Dir: c.dir, Args: c.args, Allow: fenced.CheckAllowed})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.80q: got %v, want %q", c.dir, c.args, err, c.want)
		}
	}
}
