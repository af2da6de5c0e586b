package main

import (
	"os"
	"os/exec"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// Clients on Windows have no gentler way to end a server.
func TestAHardKillEndsTheTestsAndALaterRunClearsUp(t *testing.T) {
	t.Parallel()
	meeting, temp := testenv.NewMeeting(t), t.TempDir()
	root := testenv.Project(t, testenv.DefaultMajor, map[string]string{
		"a.test.js": meeting.Script() + "import { test } from 'vitest'\ntest('waits', meet, 300_000)\n",
	})
	env, binary := append(testenv.Environ(t), "TMP="+temp, "TEMP="+temp), testenv.Must(t, testenv.Binary)
	killed := exec.Command(binary, "run", "--timeout", "5m")
	killed.Dir, killed.Env = root, env
	if err := killed.Start(); err != nil {
		t.Fatal(err)
	}
	guest := meeting.Await()
	if err := killed.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = killed.Wait() // It was killed.
	guest.AwaitExit()
	if left, _ := os.ReadDir(temp); len(left) == 0 {
		t.Fatal("the kill left nothing to clear up")
	}

	testenv.WriteFiles(t, root, map[string]string{"a.test.js": "import { test } from 'vitest'\ntest('ends', () => {})\n"})
	succeed(t, root, env, binary, "run", "--timeout", "5m")
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left are %v", left)
	}
}
