package proc

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain lets this binary play the processes of a tree: "play ROLE…" starts the next role, and so
// on. The last says "ready" and stays. All share stdout, so its end proves that all are gone.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "play" {
		play(os.Args[2], os.Args[3:])
		return
	}
	os.Exit(m.Run())
}

func play(role string, rest []string) {
	if role == "echo" {
		_, _ = io.Copy(os.Stdout, os.Stdin)
		os.Exit(7)
	}
	if role == "root" || role == "waiting" {
		_, _ = os.Stdin.Read(make([]byte, 1))
	}
	if len(rest) == 0 {
		fmt.Println("ready")
		stayUntilKilled()
		return
	}
	next := player(rest...)
	next.Stdout = os.Stdout
	if rest[0] == "detached" {
		detach(next)
	}
	switch role {
	case "nesting":
		_, _ = Start(next)
	case "tethering":
		// The input is held back until the tether holds.
		input, _ := next.StdinPipe()
		_, _ = StartTethered(next, syscall.SIGKILL)
		_, _ = input.Write([]byte{0})
	default:
		_ = next.Start()
	}
	switch role {
	case "root":
		_, _ = io.Copy(io.Discard, os.Stdin)
	case "leaving":
	default:
		stayUntilKilled()
	}
}

// stayUntilKilled gives up after a minute, so that a failed test leaves no process behind for long.
func stayUntilKilled() { time.Sleep(time.Minute) }

func player(roles ...string) *exec.Cmd {
	return exec.Command(os.Args[0], append([]string{"play"}, roles...)...)
}

type family struct {
	*Tree
	stdin io.Closer
	gone  chan struct{}
}

func startFamily(t *testing.T, roles ...string) family {
	t.Helper()
	cmd := player(append([]string{"root"}, roles...)...)
	stdin, err := cmd.StdinPipe()
	check(t, err)
	r, w, err := os.Pipe()
	check(t, err)
	cmd.Stdout, cmd.Stderr = w, NewTail(100)
	tree, err := Start(cmd)
	check(t, err)
	t.Cleanup(func() { tree.Stop(0) })
	check(t, w.Close())
	_, err = stdin.Write([]byte{0})
	check(t, err)
	_, err = bufio.NewReader(r).ReadString('\n')
	check(t, err)
	return family{tree, stdin, drained(r)}
}

// drained is closed once no process can write to r.
func drained(r io.Reader) chan struct{} {
	end := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, r)
		close(end)
	}()
	return end
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, happened <-chan struct{}) {
	t.Helper()
	select {
	case <-happened:
	case <-time.After(20 * time.Second):
		t.Fatalf("still waiting for %s", what)
	}
}

func TestNothingOutlivesTheRoot(t *testing.T) {
	families := map[string][]string{
		"grandchild":  {"child", "child"},
		"orphan":      {"leaving", "child"},
		"detached":    {"child", "detached", "child"},
		"nested tree": {"nesting", "child"},
	}
	if runtime.GOOS != "darwin" {
		families["detached orphan"] = []string{"leaving", "detached"}
	}
	for name, roles := range families {
		t.Run(name+" after Stop", func(t *testing.T) {
			f := startFamily(t, roles...)
			f.Stop(0)
			f.Stop(time.Hour)
			await(t, "the descendants to end", f.gone)
			if f.Err() == nil {
				t.Error("a killed root reported success")
			}
		})
		t.Run(name+" after exit", func(t *testing.T) {
			f := startFamily(t, roles...)
			check(t, f.stdin.Close())
			await(t, "Done", f.Done())
			await(t, "the descendants to end", f.gone)
			check(t, f.Err())
		})
	}
}

func TestATetheredTreeDiesWithAKilledOwner(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("macOS has no tether")
	}
	owner := player("tethering", "waiting", "child", "child")
	r, w, err := os.Pipe()
	check(t, err)
	owner.Stdout = w
	check(t, errors.Join(owner.Start(), w.Close()))
	_, err = bufio.NewReader(r).ReadString('\n')
	check(t, errors.Join(err, owner.Process.Kill()))
	_ = owner.Wait()
	await(t, "the tree to end", drained(r))
}

func TestStopSparesOtherProcesses(t *testing.T) {
	stopped := startFamily(t, "child", "detached")
	sibling, unrelated := player("echo"), player("echo")
	siblingInput, err := sibling.StdinPipe()
	check(t, err)
	unrelatedInput, err := unrelated.StdinPipe()
	check(t, err)
	other, err := Start(sibling)
	check(t, err)
	check(t, unrelated.Start())

	stopped.Stop(0)

	check(t, errors.Join(siblingInput.Close(), unrelatedInput.Close()))
	other.Stop(time.Minute)
	_ = unrelated.Wait()
	for _, cmd := range []*exec.Cmd{sibling, unrelated} {
		if cmd.ProcessState.ExitCode() != 7 {
			t.Errorf("a bystander ended with %v, want its own exit status 7", cmd.ProcessState)
		}
	}
}

func TestStopLetsTheRootFinish(t *testing.T) {
	cmd := player("echo")
	out := NewTail(100)
	cmd.Stdin, cmd.Stdout = strings.NewReader("last words"), out
	tree, err := Start(cmd)
	check(t, err)
	tree.Stop(time.Minute)
	if exit, ok := errors.AsType[*exec.ExitError](tree.Err()); !ok || exit.ExitCode() != 7 ||
		out.String() != "last words" {
		t.Errorf("got %v and %q, want exit status 7 and all the output", tree.Err(), out)
	}
}

func TestStartReportsAMissingProgram(t *testing.T) {
	if _, err := Start(exec.Command("no-such-program-anywhere")); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v, want exec.ErrNotFound", err)
	}
}
