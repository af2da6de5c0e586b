package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

const version = "0.9.8"

func TestInstallFromNpmTarballs(t *testing.T) {
	testenv.Must(t, testenv.Node)
	clone := cloneCheckout(t)
	if err := release(clone, version, true); err != nil {
		t.Fatal(err)
	}
	tarballs, _ := filepath.Glob(filepath.Join(clone, "dist", "npm", "*.tgz"))
	program := npmInstall(t, tarballs...)
	launcherAlone := npmInstall(t, filepath.Join(clone, "dist", "npm", "vitest-mcp-"+version+".tgz"))
	remove(t, clone)

	checkInstall(t, program)
	if runtime.GOOS != "windows" {
		checkSignalReachesServer(t, program)
	}
	output, err := exec.Command(launcherAlone, "--version").CombinedOutput()
	if exitCode(err) != 2 || !strings.Contains(string(output), "holds the binary, is not installed") {
		t.Errorf("without a platform's package: %v\n%s", err, output)
	}
}

func TestInstallWithGo(t *testing.T) {
	testenv.Slow(t)
	clone, stamped, unstamped := cloneCheckout(t), t.TempDir(), t.TempDir()
	// Go takes the version from the clone's tag, unless it is configured not to. The flag outranks that setting.
	for bin, flag := range map[string]string{stamped: "-buildvcs=auto", unstamped: "-buildvcs=false"} {
		t.Setenv("GOBIN", bin)
		run(t, clone, "go", "install", flag, "./cmd/vitest-mcp")
	}
	remove(t, clone)
	checkInstall(t, filepath.Join(stamped, "vitest-mcp"))
	if got := run(t, "", filepath.Join(unstamped, "vitest-mcp"), "--version"); !strings.HasSuffix(got, " dev\n") {
		t.Errorf("built without git's information, --version printed %q, want dev", got)
	}
}

// cloneCheckout commits the working tree, without what git ignores, to a new repository, and clones that by URL.
func cloneCheckout(t *testing.T) string {
	t.Helper()
	checkout, origin, clone := testenv.Must(t, testenv.Checkout), t.TempDir(), t.TempDir()
	run(t, origin, testenv.Git(t), "init", "--quiet")
	run(t, origin, "git", "--work-tree", checkout, "add", "--all")
	run(t, origin, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false",
		"commit", "--quiet", "--no-verify", "--message", "Working tree")
	run(t, origin, "git", "update-ref", "refs/tags/v"+version, "HEAD")
	run(t, clone, "git", "clone", "--quiet", "file://"+filepath.ToSlash(origin), ".")
	return clone
}

// npmInstall installs as docs/install.md says, and returns the command's path.
func npmInstall(t *testing.T, tarballs ...string) string {
	t.Helper()
	prefix := t.TempDir()
	run(t, prefix, "npm", append([]string{
		"install", "--global", "--offline", "--prefix", prefix, "--cache", t.TempDir(),
	}, tarballs...)...)
	if runtime.GOOS == "windows" {
		return filepath.Join(prefix, "vitest-mcp.cmd")
	}
	return filepath.Join(prefix, "bin", "vitest-mcp")
}

// checkInstall asks an installed program, by both faces, about a copy of the example project.
func checkInstall(t *testing.T, program string) {
	t.Helper()
	if got := run(t, "", program, "--version"); !strings.HasSuffix(got, " "+version+"\n") {
		t.Errorf("--version printed %q, want %s", got, version)
	}
	project := copyExample(t)

	cli := exec.Command(program, "coverage", "src/cart.ts", "--format", "json", "--threshold", "lines=100")
	cli.Dir, cli.Env, cli.Stderr = project, testenv.Environ(t), os.Stderr
	output, err := cli.Output()
	if exitCode(err) != 3 {
		t.Fatalf("coverage: %v, want exit code 3\n%s", err, output)
	}
	checkCartReport(t, output)

	server, err := client.NewStdioMCPClient(program, testenv.Environ(t), "--working-dir", project)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if _, err := server.Initialize(t.Context(), mcp.InitializeRequest{}); err != nil {
		t.Fatal(err)
	}
	result, err := server.CallTool(t.Context(), mcp.CallToolRequest{
		Params: mcp.CallToolParams{Name: "analyze_coverage", Arguments: map[string]any{"target": "src/cart.ts"}},
	})
	if err != nil || result.IsError {
		t.Fatalf("analyze_coverage: %+v, %v", result, err)
	}
	structured, _ := json.Marshal(result.StructuredContent)
	checkCartReport(t, structured)
}

func checkCartReport(t *testing.T, text []byte) {
	t.Helper()
	var report struct {
		Files []struct{ UncoveredLines [][2]int }
	}
	want := [][2]int{{24, 24}, {31, 31}}
	if err := json.Unmarshal(text, &report); err != nil || len(report.Files) != 1 ||
		!reflect.DeepEqual(report.Files[0].UncoveredLines, want) {
		t.Errorf("want the uncovered lines %v, got %v\n%s", want, err, text)
	}
}

// checkSignalReachesServer fails if the launcher dies of a signal, instead of passing it on and awaiting the binary.
func checkSignalReachesServer(t *testing.T, program string) {
	t.Helper()
	cmd := exec.Command(program)
	cmd.Dir, cmd.Env = t.TempDir(), testenv.Environ(t)
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	_, inErr = stdin.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n"))
	_, outErr = stdout.Read(make([]byte, 1))
	if err := errors.Join(inErr, outErr, cmd.Process.Signal(syscall.SIGTERM)); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); !cmd.ProcessState.Exited() {
		t.Errorf("the launcher ended with %v", err)
	}
}

func copyExample(t *testing.T) string {
	t.Helper()
	example, files := os.DirFS("../../../example"), map[string]string{}
	for _, pattern := range []string{"*.ts", "src/*.ts", "test/*.ts"} {
		names, _ := fs.Glob(example, pattern)
		for _, name := range names {
			content, err := fs.ReadFile(example, name)
			if err != nil {
				t.Fatal(err)
			}
			files[name] = string(content)
		}
	}
	return testenv.Project(t, testenv.DefaultMajor, files)
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func remove(t *testing.T, dir string) {
	t.Helper()
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}
