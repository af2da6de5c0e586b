// Package proc runs a command so that neither it nor anything it starts is left behind.
package proc

import (
	"errors"
	"os/exec"
	"syscall"
	"time"
)

// pipeDelay bounds the wait for output pipes held by a process that could not be killed.
const pipeDelay = time.Second

// killPatience bounds the wait for a process that killing does not end, such as one stuck in I/O.
const killPatience = 2 * time.Second

// A Tree is a running command and its descendants. They end with the command.
type Tree struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error
}

// Start starts cmd as the root of a new tree, out of reach of the terminal's Ctrl-C.
//
// The tree calls cmd.Wait, which closes the pipes of cmd.StdoutPipe and cmd.StderrPipe whether or
// not they were read to the end: give cmd a writer, or one end of an os.Pipe, instead.
func Start(cmd *exec.Cmd) (*Tree, error) {
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = pipeDelay
	}
	members, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	t := &Tree{cmd: cmd, done: make(chan struct{})}
	go t.supervise(members)
	return t, nil
}

// StartTethered is [Start] for a program that would not notice if this process were killed. On Linux its process
// group then gets signal. On Windows every tree dies with this process, and on macOS none does.
func StartTethered(cmd *exec.Cmd, signal syscall.Signal) (*Tree, error) {
	t, err := Start(cmd)
	if err != nil {
		return nil, err
	}
	release := tether(t.Pid(), signal)
	go func() {
		<-t.done
		release()
	}()
	return t, nil
}

// supervise reaps the root last: until then its id, which names the group, cannot be given to an
// unrelated process.
func (t *Tree) supervise(members *group) {
	defer close(t.done)
	members.awaitRoot()
	members.kill()
	if err := t.cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		t.err = err
	}
}

// Pid returns the root's process id.
func (t *Tree) Pid() int { return t.cmd.Process.Pid }

// Done is closed when the root has exited, what it left running has been killed, and its output
// has been copied.
func (t *Tree) Done() <-chan struct{} { return t.done }

// Err returns the root's exit error, as exec.Cmd.Wait reports it. It is nil before Done.
func (t *Tree) Err() error {
	select {
	case <-t.done:
		return t.err
	default:
		return nil
	}
}

// Stop gives the root up to grace to exit by itself, kills it if it has not, and waits for Done.
// It may be called any number of times, from any goroutine.
func (t *Tree) Stop(grace time.Duration) {
	select {
	case <-t.done:
	case <-time.After(grace):
		_ = t.cmd.Process.Kill() // It fails only when the root has just exited.
		<-t.done
	}
}
