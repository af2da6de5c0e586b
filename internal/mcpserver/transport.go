package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/budget"
)

// output is the stream to the client. Each Write is one whole message.
type output struct {
	mu sync.Mutex
	to io.Writer
}

func (o *output) Write(message []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.to.Write(message)
}

func (o *output) send(message any) {
	_, _ = o.Write(append(budget.JSON(message), '\n')) // a client that has gone also closes our input
}

// screen returns the messages of in that are within the limits, and refuses the others.
func (s *Server) screen(in io.Reader, isTool func(name string) bool) io.Reader {
	screened, to := io.Pipe()
	go func() {
		lines := bufio.NewReader(in)
		for {
			message, err := readMessage(lines)
			switch {
			case message.excess != "":
				s.refuse(message)
			case len(bytes.TrimSpace(message.text)) > 0:
				s.arrived.inOrder(isTool(calledTool(message.text)), func() {
					_, _ = to.Write(message.text) // it fails only once this goroutine has closed the pipe
				})
			}
			if err != nil {
				to.CloseWithError(err)
				return
			}
		}
	}()
	return screened
}

func (s *Server) refuse(m message) {
	var request struct {
		ID mcp.RequestId `json:"id"`
	}
	_ = json.Unmarshal(m.outline, &request) // without an id, the refusal goes to null, as JSON-RPC asks
	reason := fmt.Sprintf("the message %s; send a smaller one", m.excess)
	s.out.send(mcp.NewJSONRPCError(request.ID, mcp.INVALID_REQUEST, reason, nil))
}

// calledTool returns the name of the tool that a message calls, if it calls one.
func calledTool(text []byte) string {
	var request struct {
		Method mcp.MCPMethod `json:"method"`
		Params struct {
			Name string `json:"name"`
		} `json:"params"`
	}
	if json.Unmarshal(text, &request) != nil || request.Method != mcp.MethodToolsCall {
		return ""
	}
	return request.Params.Name
}

// arrivals makes calls start in the order in which they were sent, although they run side by side. Otherwise a call
// sent right behind set_project_root could overtake it, and answer for the wrong repository.
type arrivals chan struct{}

// arrivalPatience bounds the wait for a call that the protocol layer refuses before it reaches its tool.
const arrivalPatience = 2 * time.Second

// inOrder delivers a message and, if it is a call, waits until the call has arrived.
func (a arrivals) inOrder(isCall bool, deliver func()) {
	select {
	case <-a: // left by a call that was given up on
	default:
	}
	deliver()
	if isCall {
		select {
		case <-a:
		case <-time.After(arrivalPatience):
		}
	}
}

func (a arrivals) arrive() {
	select {
	case a <- struct{}{}:
	default:
	}
}
