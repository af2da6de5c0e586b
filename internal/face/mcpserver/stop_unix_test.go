//go:build unix

package mcpserver

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// hangingProject returns a project with a test that comes to the meeting, and then spins.
func hangingProject(t *testing.T) (root string, meeting *testenv.Meeting) {
	t.Helper()
	meeting = testenv.NewMeeting(t)
	return testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"quick.test.ts": imports + "test('ends', () => {})",
		"spin.test.ts": imports + meeting.Script() +
			"test('spins', async () => { await arrive(); for (;;); }, 300_000)",
	}), meeting
}

func TestCancellingACallStopsItsTests(t *testing.T) {
	t.Parallel()
	for _, era := range eras {
		root, meeting := hangingProject(t)
		c := connect(t, launch{Era: era, Cwd: root})
		c.send("call", args{"name": "run_tests", "arguments": args{"target": "spin.test.ts"}})
		worker := meeting.Await()
		c.send("cancel", nil)()
		worker.AwaitExit()
		c.call("run_tests", args{"target": "quick.test.ts"}).says(`^1 test passed`)
	}
}

func TestTheTimeLimitNamesWhatHangs(t *testing.T) {
	t.Parallel()
	root, meeting := hangingProject(t)
	c := connect(t, launch{Era: "legacy", Cwd: root})
	c.call("run_tests", args{"target": "quick.test.ts"}).says(`^1 test passed`)
	c.call("run_tests", args{"target": "spin.test.ts", "timeout": "10s"}).refuses(`0 of 1`, `spin.test.ts`, `now 10s`)
	meeting.Await().AwaitExit()
}

func TestEachWayToEndTheServerLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{
		"closed stdin": 0, "SIGTERM": syscall.SIGTERM, "SIGHUP": syscall.SIGHUP, "SIGINT": syscall.SIGINT,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root, meeting := hangingProject(t)
			temp := t.TempDir()
			cmd := exec.Command(testenv.Must(t, testenv.Binary))
			cmd.Dir, cmd.Env = root, append(testenv.Environ(t), "TMPDIR="+temp)
			stdin, inErr := cmd.StdinPipe()
			stdout, outErr := cmd.StdoutPipe()
			if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
				t.Fatal(err)
			}
			_, _ = io.WriteString(stdin, callLine(1, "run_tests", `{"target": "spin.test.ts"}`)+"\n")
			worker := meeting.Await()

			if signal == 0 { // as when the client crashes: the reply to the call has nowhere to go
				stdout.Close()
				stdin.Close()
			}
			if err := errors.Join(cmd.Process.Signal(signal), cmd.Wait()); err != nil {
				t.Error(err)
			}
			worker.AwaitExit()
			if left, _ := os.ReadDir(temp); len(left) > 0 {
				t.Errorf("left %v in the temp directory", left)
			}
		})
	}
}
