package mcpserver

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

//go:embed testdata/client.mjs
var clientScript string

// eras are the two generations of the protocol: with a handshake, and the stateless one of 2026-07-28.
var eras = []string{"legacy", "modern"}

// launch is how a client starts the server.
type launch struct {
	Era     string   `json:"era"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
	Cwd     string   `json:"cwd"`
	Roots   []string `json:"roots"`
	env     []string
}

// A client is an official MCP client, connected to the real binary.
type client struct {
	t     *testing.T
	stdin io.Writer

	mu      sync.Mutex
	waiting []chan outcome
	gone    chan struct{}
}

type outcome struct {
	ID     int
	Result json.RawMessage
	Error  string
}

func connect(t *testing.T, l launch) *client {
	t.Helper()
	l.Command = testenv.Must(t, testenv.Binary)
	cmd := exec.Command(testenv.Must(t, testenv.Node), "--input-type=module", "--eval", clientScript,
		string(budget.JSON(l)))
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = testenv.Must(t, testenv.Tools), append(testenv.Environ(t), l.env...), &stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	c := &client{t: t, stdin: stdin, gone: make(chan struct{})}
	go c.receive(stdout)
	t.Cleanup(func() {
		stdin.Close()
		<-c.gone
		if err := cmd.Wait(); err != nil || stderr.Len() > 0 {
			t.Errorf("the client ended with %v, and on stderr:\n%s", err, &stderr)
		}
	})
	return c
}

func (c *client) receive(stdout io.Reader) {
	defer close(c.gone)
	for decoder := json.NewDecoder(stdout); ; {
		var o outcome
		if decoder.Decode(&o) != nil {
			return
		}
		c.mu.Lock()
		c.waiting[o.ID] <- o
		c.mu.Unlock()
	}
}

// send sends a command now, and returns a function that waits for its outcome.
func (c *client) send(name string, params any) func() outcome {
	c.mu.Lock()
	defer c.mu.Unlock()
	answered := make(chan outcome, 1)
	_, _ = c.stdin.Write(append(budget.JSON(args{"id": len(c.waiting), "name": name, "params": params}), '\n'))
	c.waiting = append(c.waiting, answered)
	return func() outcome {
		select {
		case o := <-answered:
			return o
		case <-c.gone:
			return outcome{Error: "the client has exited"}
		}
	}
}

func (c *client) decode(o outcome, into any) {
	c.t.Helper()
	if err := json.Unmarshal(o.Result, into); err != nil {
		c.t.Fatal(o.Error, err)
	}
}

type args = map[string]any

// A reply is a tool's result, with the progress notifications that came before it.
type reply struct {
	t                 *testing.T
	IsError           bool
	Content           []struct{ Text string }
	StructuredContent json.RawMessage
	Progress          []struct{ Progress float64 }
}

// start calls a tool now, and returns a function that waits for its reply.
func (c *client) start(tool string, arguments args) func() reply {
	wait := c.send("call", args{"name": tool, "arguments": arguments})
	return func() reply {
		c.t.Helper()
		r := reply{t: c.t}
		c.decode(wait(), &r)
		if len(r.text()) > budget.Reply || len(r.StructuredContent) > budget.Reply {
			c.t.Errorf("%s: %d bytes of text and %d of JSON", tool, len(r.text()), len(r.StructuredContent))
		}
		return r
	}
}

func (c *client) call(tool string, arguments args) reply {
	c.t.Helper()
	return c.start(tool, arguments)()
}

// settled asks a status tool until it has more to say than "discovering". The protocol has no other way to tell.
func (c *client) settled(tool string, arguments args) reply {
	c.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; {
		r := c.call(tool, arguments)
		if !strings.HasPrefix(r.text(), "Status discovering") {
			return r
		}
		if time.Now().After(deadline) {
			c.t.Fatalf("%s has not settled: %s", tool, r.text())
		}
	}
}

func (r reply) text() string { return r.Content[0].Text }

// says checks that the reply is an answer, and that its text matches each pattern.
func (r reply) says(patterns ...string) reply {
	r.t.Helper()
	r.match(false, r.text(), patterns)
	return r
}

// holds is says for the structured content.
func (r reply) holds(patterns ...string) reply {
	r.t.Helper()
	r.match(false, string(r.StructuredContent), patterns)
	return r
}

func (r reply) refuses(patterns ...string) {
	r.t.Helper()
	r.match(true, r.text(), patterns)
}

func (r reply) match(isError bool, text string, patterns []string) {
	r.t.Helper()
	if r.IsError != isError {
		r.t.Errorf("isError is %t:\n%s", r.IsError, r.text())
		return
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			r.t.Errorf("no match for %s in\n%s", pattern, text)
		}
	}
}
