package main

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// A trial is a project with one source file, and the private directories of the commands that are run in it.
type trial struct {
	*testing.T
	root string
	env  []string
	// meeting is where the trial waits for its test.
	meeting *testenv.Meeting
}

const signSource = "export function sign(n: number) {\n  if (n < 0) return -1\n  return 1\n}\n"

// testWith returns a test file with the given body, which may call arrive() and meet().
func testWith(body string) string {
	return `import cp from 'node:child_process'
import { test } from 'vitest'
import { arrive, meet } from './meeting.js'
import { sign } from './src/sign'

test('first', () => {})
test('the culprit', async () => { sign(1); ` + body + " }, 300_000)\n"
}

func newTrial(t *testing.T, body string) *trial {
	t.Helper()
	t.Parallel()
	meeting := testenv.NewMeeting(t)
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"src/sign.ts":  signSource,
		"sign.test.ts": testWith(body),
		"meeting.js":   meeting.Script() + "export { arrive, meet }\n",
	})
	return &trial{t, root, testenv.Environ(t), meeting}
}

func (tr *trial) variable(name string) (value string) {
	for _, pair := range tr.env {
		if rest, ok := strings.CutPrefix(pair, name+"="); ok {
			value = rest
		}
	}
	return value
}

// start starts a command. The function that it returns waits for it, and checks its exit code and its output.
func (tr *trial) start(args ...string) (*os.Process, func(code int, says string)) {
	var output bytes.Buffer
	cmd := exec.Command(testenv.Must(tr, testenv.Binary), args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = tr.root, tr.env, &output, &output
	if err := cmd.Start(); err != nil {
		tr.Fatal(err)
	}
	return cmd.Process, func(code int, says string) {
		tr.Helper()
		_ = cmd.Wait() // The exit code tells.
		if got := cmd.ProcessState.ExitCode(); got != code || !regexp.MustCompile(says).Match(output.Bytes()) ||
			output.Len() > 1<<20 {
			tr.Errorf("%q: exit code %d, want %d and /%s/:\n%.3000s", args, got, code, says, &output)
		}
	}
}

func (tr *trial) expect(code int, says string, args ...string) {
	tr.Helper()
	_, wait := tr.start(args...)
	wait(code, says)
}

// awaitProcesses returns once no process works in the project.
func (tr *trial) awaitProcesses() {
	tr.Helper()
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if dir, _ := os.Readlink(link); dir == tr.root {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(link)))
			if err := awaitExit(pid); err != nil {
				tr.Fatalf("process %d has not ended: %v", pid, err)
			}
			tr.awaitProcesses() // It may have started another.
			return
		}
	}
}

// awaitExit waits for a process that need not be a child of this one.
func awaitExit(pid int) error {
	handle, err := unix.PidfdOpen(pid, 0)
	if errors.Is(err, unix.ESRCH) {
		return nil
	} else if err != nil {
		return err
	}
	defer unix.Close(handle)
	for {
		watched := []unix.PollFd{{Fd: int32(handle), Events: unix.POLLIN}}
		ended, err := unix.Poll(watched, int(time.Minute.Milliseconds()))
		if err == nil && ended == 0 {
			return os.ErrDeadlineExceeded
		}
		if !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func (tr *trial) files() map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(tr.root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "node_modules" {
			return filepath.SkipDir
		}
		text, _ := os.ReadFile(path)
		files[path] = string(text)
		return err
	})
	if err != nil {
		tr.Fatal(err)
	}
	return files
}

// leavesNothing runs work, and then checks that nothing is left of it and that the next question is answered.
func (tr *trial) leavesNothing(work func()) {
	tr.Helper()
	before := tr.files()
	work()
	tr.awaitProcesses()
	if left, err := os.ReadDir(tr.variable("TMPDIR")); err != nil || len(left) > 0 {
		tr.Errorf("left %v in the temp directory (%v)", left, err)
	}
	if after := tr.files(); !maps.Equal(before, after) {
		tr.Errorf("the project has changed: %q", after)
	}
	testenv.WriteFiles(tr, tr.root, map[string]string{"sign.test.ts": testWith("")})
	tr.expect(0, `branches 1/2`, "coverage", "src/sign.ts")
}

func TestSurviveATestThat(t *testing.T) {
	t.Parallel()
	const server = `['-e', 'require("net").createServer().listen(0, "127.0.0.1")']`
	for name, c := range map[string]struct {
		body, config string
		code         int
		says         string
	}{
		"exits":            {"process.exit(0)", "", 1, `process.exit unexpectedly`},
		"kills its worker": {"process.kill(process.pid, 'SIGKILL')", "", 1, `did not run to its end`},
		"exhausts its memory": {
			"for (const all = []; ; ) all.push(Array(1e5).fill(0.5))", "execArgv: ['--max-old-space-size=96']", 1,
			`heap out of memory`,
		},
		"leaves servers": {
			"for (const detached of [false, true]) cp.spawn(process.execPath, " + server +
				", { detached, stdio: 'inherit' }).unref()", "", 0, `branches 1/2`,
		},
		"reads stdin": {"process.stdin.resume(); await new Promise(setImmediate)", "", 0, `branches 1/2`},
		"prints 1 GB": {
			"const line = 'x'.repeat(2 ** 20); for (let i = 0; i < 512; i++) { console.log(line); " +
				"await new Promise((done) => process.stdout.write(line, done)) }",
			"", 0, `branches 1/2`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTrial(t, c.body)
			testenv.WriteFiles(t, tr.root, map[string]string{
				"vitest.config.js": "export default { test: { " + c.config + " } }",
			})
			tr.leavesNothing(func() { tr.expect(c.code, c.says, "coverage", "src/sign.ts") })
		})
	}
}

func TestSurviveALoop(t *testing.T) {
	tr := newTrial(t, "for (;;);")
	tr.leavesNothing(func() {
		// On a slow machine the first limits may pass before the test starts.
		for limit := 3; ; limit *= 2 {
			var output bytes.Buffer
			cmd := exec.Command(testenv.Must(t, testenv.Binary), "coverage", "src/sign.ts", "--timeout",
				strconv.Itoa(limit)+"s")
			cmd.Dir, cmd.Env, cmd.Stderr = tr.root, tr.env, &output
			if exit, ok := errors.AsType[*exec.ExitError](cmd.Run()); !ok || exit.ExitCode() != 2 || limit > 100 {
				t.Fatalf("exit %v: %s", exit, &output)
			}
			if strings.Contains(output.String(), `"sign.test.ts > the culprit"`) {
				return
			}
		}
	})
}

func TestSurviveASignal(t *testing.T) {
	t.Parallel()
	for signal, code := range map[syscall.Signal]int{
		syscall.SIGINT: 2, syscall.SIGTERM: 2, syscall.SIGHUP: 2, syscall.SIGKILL: -1,
	} {
		t.Run(signal.String(), func(t *testing.T) {
			tr := newTrial(t, "await arrive(); for (;;);")
			tr.leavesNothing(func() {
				process, wait := tr.start("coverage", "src/sign.ts")
				tr.meeting.Await()
				if err := process.Signal(signal); err != nil {
					t.Fatal(err)
				}
				wait(code, "")
			})
		})
	}
}

func TestSurviveTheDriverBeingKilled(t *testing.T) {
	tr := newTrial(t, "await meet()")
	tr.leavesNothing(func() {
		_, wait := tr.start("coverage", "src/sign.ts")
		if err := syscall.Kill(tr.meeting.Await().Parent, syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		wait(2, `ended unexpectedly`)
	})
}

func TestSurviveInMidRun(t *testing.T) {
	t.Parallel()
	const longer = "export function sign(n: number) {\n  if (n === 0) return 0\n  if (n < 0) return -1\n  return 1\n}\n"
	for name, c := range map[string]struct {
		files map[string]string
		code  int
		says  string
	}{
		"a save": {map[string]string{"src/sign.ts": longer}, 0, `branches 2/4`},
		"a switch of branch": {
			map[string]string{
				"src/sign.ts": longer, "sign.test.ts": testWith("sign(0)"), "vitest.config.js": "export default {}",
			}, 0, `branches 3/4`,
		},
		"a reinstall": {
			map[string]string{"node_modules/word/index.js": "module.exports = 'new'"}, 1, `new word`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTrial(t, "const word = require('word'); await meet(); "+
				"if (word === 'new') throw new Error('new word')")
			testenv.WriteFiles(t, tr.root, map[string]string{"node_modules/word/index.js": "module.exports = 'old'"})
			_, wait := tr.start("coverage", "src/sign.ts")
			guest := tr.meeting.Await()
			testenv.WriteFiles(t, tr.root, c.files)
			guest.LetGo()
			wait(c.code, c.says)
			tr.expect(c.code, c.says, "coverage", "src/sign.ts")
		})
	}
}

func TestSurviveCommandsBesideAServerOnOneCache(t *testing.T) {
	tr := newTrial(t, "")
	tr.leavesNothing(func() {
		watcher, wait := tr.start("coverage", "src/sign.ts", "--watch")
		var all sync.WaitGroup
		for range 3 {
			all.Go(func() { tr.expect(0, `branches 1/2`, "coverage", "src/sign.ts") })
		}
		all.Wait()
		tr.expect(0, `Ran 0 test files, reused 1`, "coverage", "src/sign.ts")
		if err := watcher.Kill(); err != nil {
			t.Fatal(err)
		}
		wait(-1, "")
	})
}

func TestSurviveADiskThatTakesNothing(t *testing.T) {
	tr := newTrial(t, "")
	working := tr.env
	// No directory can be made below a device, even by root.
	tr.env = append(tr.env, "VITEST_MCP_CACHE_DIR=/dev/full/cache")
	tr.expect(0, `branches 1/2`, "coverage", "src/sign.ts")
	tr.expect(0, `Ran 1 test file, reused 0`, "coverage", "src/sign.ts")
	tr.leavesNothing(func() {
		tr.env = append(tr.env, "TMPDIR=/dev/full")
		tr.expect(2, `make room in /dev/full`, "coverage", "src/sign.ts")
		tr.env = working
	})
}
