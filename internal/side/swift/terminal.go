package swift

import (
	"io"
	"os/exec"
	"time"

	"github.com/creack/pty"
)

// drainPatience bounds the wait for a terminal held by a process that could not be killed.
const drainPatience = 5 * time.Second

// attach sends cmd's stdout and stderr to out, and returns a function to call once cmd has ended,
// which waits for the rest.
//
// It does so through a terminal where the system has them. Into a pipe, swift holds the tests'
// output back in blocks: nothing streams, and a run that is stopped loses its last failures.
func attach(cmd *exec.Cmd, out io.Writer) (drain func()) {
	ours, theirs, err := pty.Open()
	if err != nil {
		cmd.Stdout, cmd.Stderr = out, out
		return func() {}
	}
	cmd.Stdout, cmd.Stderr = theirs, theirs
	// On any other terminal swift redraws one line of progress, and adds colour.
	cmd.Env = append(cmd.Environ(), "TERM=dumb")
	// A read from a terminal cannot be interrupted, and one from this relay can.
	relayed, relay := io.Pipe()
	go func() {
		_, _ = io.Copy(relay, ours) // Linux reports the end of a terminal as an error.
		_, _ = relay.Close(), ours.Close()
	}()
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.Copy(out, relayed)
	}()
	return func() {
		_ = theirs.Close()
		defer time.AfterFunc(drainPatience, func() { _ = relayed.Close() }).Stop()
		<-copied
	}
}
