package servertest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/proc"
)

const (
	logBytes = 4000
	// A server has eofGrace to leave when its input ends, then termGrace after SIGTERM.
	eofGrace  = 50 * time.Millisecond
	termGrace = time.Second
)

// A process is a server that we started.
type process struct {
	*proc.Tree
	// log is the end of its stderr, with its stdout if that does not carry the protocol.
	log      *proc.Tail
	input    io.WriteCloser
	messages io.Reader
	stop     func()
}

// launch starts the server. noise is called with the first line on its stdout that is not a message.
func (s server) launch(noise func(*Failure)) (*process, error) {
	cmd := exec.Command(s.command, s.args...)
	cmd.Dir = s.dir
	cmd.Env = cmd.Environ()
	for name, value := range s.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	messages, sink := io.Pipe()
	guard := &stdoutGuard{messages: sink, report: noise}
	p := &process{log: proc.NewTail(logBytes), messages: messages}
	cmd.Stdout, cmd.Stderr = p.log, p.log
	grace := time.Duration(0)
	if s.transport == overStdio {
		cmd.Stdout, grace = guard, eofGrace
	}
	var err error
	if p.input, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if p.Tree, err = proc.StartTethered(cmd, syscall.SIGKILL); err != nil {
		return nil, s.explainLaunch(err)
	}
	flushed := make(chan struct{})
	go func() {
		defer close(flushed)
		<-p.Done()
		guard.flush()
		_ = sink.Close()
	}()
	p.stop = sync.OnceFunc(func() {
		_, _ = p.input.Close(), messages.Close()
		if !p.exitsWithin(grace) && cmd.Process.Signal(syscall.SIGTERM) == nil {
			p.Stop(termGrace)
		}
		p.Stop(0)
		<-flushed
	})
	return p, nil
}

func (s server) explainLaunch(err error) error {
	switch {
	case !errors.Is(err, exec.ErrNotFound) && !errors.Is(err, fs.ErrNotExist):
		return err
	case strings.Contains(s.command, " "):
		return fmt.Errorf(`there is no program %q; no shell is used, so put its arguments in "args"`, s.command)
	default:
		return fmt.Errorf(`there is no program %q; install it, `+
			`or give its path from the suite's directory as "command"`, s.command)
	}
}

func (p *process) exitsWithin(wait time.Duration) bool {
	select {
	case <-p.Done():
		return true
	case <-time.After(wait):
		return false
	}
}

func (p *process) crash() *Failure {
	status := "exit status 0"
	if err := p.Err(); err != nil {
		status = err.Error()
	}
	return &Failure{Kind: kindCrash, Message: "the server exited (" + status + ")"}
}
