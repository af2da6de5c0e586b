//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

const (
	columns     = 60
	awaitsKeys  = `Watching for changes\.\s+Press\s+h\s+for\s+help,\s+q\s+to\s+quit`
	watchSuites = "vitest-mcp test-server --watch good.json bad.json"
)

// A screen is a terminal in which a shell runs a script. The shell has job control, and never mends the terminal.
type screen struct {
	*testing.T
	ours, theirs *os.File
	found        string
	output       chan string
	unread       string
}

func newScreen(t *testing.T, dir, script string) *screen {
	t.Helper()
	s := &screen{T: t, output: make(chan string)}
	var err error
	if s.ours, s.theirs, err = pty.Open(); err != nil {
		t.Fatal(err)
	}
	if err := pty.Setsize(s.ours, &pty.Winsize{Rows: 40, Cols: columns}); err != nil {
		t.Fatal(err)
	}
	s.found = s.state()
	// The trap keeps the shell alive when its job is interrupted, and the last read keeps the terminal open.
	shell := exec.Command("sh", "-c", "set -m; trap : INT; "+script+"; echo exit code $?.; read end")
	shell.Dir, shell.Env = dir, append(testenv.Environ(t), "TERM=xterm")
	shell.Stdin, shell.Stdout, shell.Stderr = s.theirs, s.theirs, s.theirs
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { // The shell's end hangs up on its job.
		_, _ = shell.Process.Kill(), shell.Wait()
		_, _ = s.theirs.Close(), s.ours.Close()
	})
	go s.relay()
	return s
}

func (s *screen) relay() {
	for buffer := make([]byte, 4096); ; {
		count, err := s.ours.Read(buffer)
		if err != nil {
			return
		}
		select {
		case s.output <- string(buffer[:count]):
		case <-s.Context().Done():
		}
	}
}

func (s *screen) state() string {
	s.Helper()
	stty := exec.Command("stty", "-a")
	stty.Stdin = s.theirs
	state, err := stty.Output()
	if err != nil {
		s.Fatal(err)
	}
	return strings.ReplaceAll(string(state), "-pendin", "pendin") // macOS sets and clears this flag by itself.
}

func (s *screen) press(keys string) *screen {
	s.Helper()
	if _, err := s.ours.WriteString(keys); err != nil {
		s.Fatal(err)
	}
	return s
}

// await returns what has been shown since the last call, up to the end of a match.
func (s *screen) await(pattern string) string {
	s.Helper()
	for wanted, patience := regexp.MustCompile("(?s)"+pattern), time.After(time.Minute); ; {
		if at := wanted.FindStringIndex(s.unread); at != nil {
			shown := s.unread[:at[1]]
			s.unread = s.unread[at[1]:]
			if strings.Count(shown, "\n") != strings.Count(shown, "\r\n") {
				s.Errorf("a line does not return to the margin: %q", shown)
			}
			return termtext.StripColour(shown)
		}
		select {
		case more := <-s.output:
			s.unread += more
		case <-patience:
			s.Fatalf("no /%s/ in:\n%s", pattern, s.unread)
		}
	}
}

// shows waits for the next prompt for keys, and checks what stands above it.
func (s *screen) shows(pattern string) string {
	s.Helper()
	shown := s.await(awaitsKeys)
	if !regexp.MustCompile("(?s)" + pattern).MatchString(shown) {
		s.Errorf("no /%s/ in:\n%s", pattern, shown)
	}
	return shown
}

func (s *screen) checkIsAsFound(want bool) {
	s.Helper()
	if got := s.state() == s.found; got != want {
		s.Errorf("the terminal is as it was found: %v, want %v", got, want)
	}
}

func (s *screen) endsWith(code int) {
	s.Helper()
	if shown := s.await(`exit code \d+\.`); !strings.HasSuffix(shown, "exit code "+strconv.Itoa(code)+".") {
		s.Errorf("want exit code %d:\n%s", code, shown)
	}
	s.checkIsAsFound(true)
}

// suites returns a folder with a suite that passes and one that fails, neither of which needs Node.
func suites(t *testing.T) string {
	t.Helper()
	t.Parallel()
	dir := t.TempDir()
	const server = `{"server": {"command": "vitest-mcp", "args": ["serve"]}, "tests": [`
	testenv.WriteFiles(t, dir, map[string]string{
		"package.json": "{}",
		"good.json":    server + `{"type": "tools"}]}`,
		"bad.json":     server + `{"type": "tool", "tool": "missing"}]}`,
	})
	return dir
}

func TestKeysRerunSuites(t *testing.T) {
	s := newScreen(t, suites(t), watchSuites)
	s.shows(`1 passed, 1 failed`)
	s.checkIsAsFound(false)
	s.press("f").shows(`^\W*bad.json.*0 passed, 1 failed.*Reran what had failed`)
	s.press("\r").shows(`1 passed, 1 failed.*Reran all`)
	s.press("h").await(`rerun all tests`)
	s.press("q").endsWith(0)
}

func TestTheTerminalIsGivenBack(t *testing.T) {
	for name, test := range map[string]struct {
		key    string
		signal syscall.Signal
		code   int
	}{
		"Ctrl-C":         {key: "\x03"},
		"Ctrl-backslash": {key: "\x1c", code: 2},
		"SIGQUIT":        {signal: syscall.SIGQUIT, code: 2},
		"SIGTERM":        {signal: syscall.SIGTERM},
		"SIGHUP":         {signal: syscall.SIGHUP},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScreen(t, suites(t), `sh -c 'echo $$.; exec `+watchSuites+`'`)
			pid, _ := strconv.Atoi(strings.TrimSuffix(s.await(`\d+\.`), "."))
			s.await(awaitsKeys)
			if test.key != "" {
				s.press(test.key)
			} else if process, _ := os.FindProcess(pid); process.Signal(test.signal) != nil {
				t.Fatal("no process", pid)
			}
			s.endsWith(test.code)
		})
	}
}

func TestCtrlCGivesTheTerminalBackBeforeAWrapperEnds(t *testing.T) {
	// As some package managers do, the inner shell ends at once and does not wait for us.
	s := newScreen(t, suites(t), `sh -c 'trap "exit 7" INT; `+watchSuites+` </dev/tty & wait'`)
	s.await(awaitsKeys)
	s.press("\x03").endsWith(7)
}

func TestCtrlZStopsTheWholeJob(t *testing.T) {
	// The inner shell stands where npm would.
	s := newScreen(t, suites(t), `sh -c '`+watchSuites+`; exit'; echo suspended; read line; fg`)
	s.await(awaitsKeys)
	s.press("\x1a").await(`suspended`)
	s.checkIsAsFound(true)
	s.press("\n").await(`sh -c`)
	s.press("a").shows(`Reran all`)
	s.press("q").endsWith(0)
}

func TestABackgroundJobLeavesTheTerminalAloneUntilFg(t *testing.T) {
	s := newScreen(t, suites(t), watchSuites+` & read line; echo "the shell got $line"; fg`)
	s.await(`Press Ctrl-C to stop`)
	s.checkIsAsFound(true)
	s.press("q\n").await(`the shell got q`)
	s.press("a").shows(`Reran all`)
	s.press("q").endsWith(0)
}

func TestKeysNeedATerminalOnBothSides(t *testing.T) {
	for _, script := range []string{"echo q | " + watchSuites, watchSuites + " >/dev/null"} {
		t.Run(script, func(t *testing.T) {
			s := newScreen(t, suites(t), script)
			s.await(`Press Ctrl-C to stop`)
			s.checkIsAsFound(true)
			s.press("\x03").endsWith(0)
		})
	}
}

func TestKeysRerunVitest(t *testing.T) {
	t.Parallel()
	const head = "import { expect, test } from 'vitest'\nimport { one } from './src/a-folder-with-a-long-name/one'\n"
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"src/a-folder-with-a-long-name/one.ts": "export const one = () => 1\n",
		"src/idle.ts":                          "export const idle = () => 0\n",
		"good.test.ts":                         head + "test('good', () => expect(one()).toBe(1))\n",
		"bad.test.ts":                          head + "test('bad', () => expect(one()).toBe(2))\n",
	})
	s := newScreen(t, root, "vitest-mcp coverage src --watch; vitest-mcp run --watch --verbose")
	s.await(awaitsKeys)
	screen := s.press("a").shows(`File.*All 2 files[^\n]* 1/2 .*Ran\s+2\s+test\s+files,\s+reused\s+0`)
	_, table, _ := strings.Cut(screen, "File")
	if !termtext.Fits("File"+strings.ReplaceAll(table, "\r", ""), columns) {
		t.Errorf("wider than the window:\n%s", table)
	}
	s.press("q").shows(`1 test failed, 1 passed`)
	s.press("a").shows(`test=good.test.ts .*it was asked for.*1 test failed, 1 passed`)
	s.press("f").shows(`1 test failed in 1 file`)

	// After a run of the failed file alone, a save to the other still counts. It is one write, and so one change.
	good, err := os.OpenFile(filepath.Join(root, "good.test.ts"), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer good.Close()
	if _, err := good.WriteString("test('hangs', () => new Promise(() => {}), 1e6)\n"); err != nil {
		t.Fatal(err)
	}
	s.await(`msg=running test=good.test.ts`)
	s.press("c").shows(`The run was stopped`)
	s.press("q").endsWith(0)
}
