//go:build unix

package mutate

import (
	"bufio"
	"io"
	"os/exec"
	"testing"
)

func TestAWorkersDescendantsAreKilledAndItIsNot(t *testing.T) {
	// The worker's output ends only when it, its child and its grandchild have all closed it.
	worker := exec.Command("sh", "-c", "(sleep 600 & echo started; wait) & wait; echo survived")
	pipe, err := worker.StdoutPipe()
	if err != nil || worker.Start() != nil {
		t.Fatal("the worker did not start", err)
	}
	out := bufio.NewReader(pipe)
	if _, err := out.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	killDescendants(worker.Process.Pid)
	if rest, _ := io.ReadAll(out); string(rest) != "survived\n" || worker.Wait() != nil {
		t.Errorf("the worker went on to print %q", rest)
	}
}
