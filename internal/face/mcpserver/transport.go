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

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
)

// output is the stream to the client. Each Write is one whole message.
type output struct {
	writing sync.Mutex
	to      io.Writer
	// open has each request that awaits its reply, and whether the client has cancelled it. The protocol wants no
	// reply to a cancelled request, but mcp-go writes one.
	open sync.Map
}

// note follows the client's requests and cancellations.
func (o *output) note(sent envelope) {
	switch {
	case sent.Method == mcp.MethodNotificationCancelled:
		o.open.CompareAndSwap(sent.Params.RequestID.String(), false, true)
	case sent.Method != "" && !sent.ID.IsNil():
		o.open.Store(sent.ID.String(), false)
	}
}

func (o *output) Write(message []byte) (int, error) {
	if reply := envelopeOf(message); reply.Method == "" {
		if cancelled, _ := o.open.LoadAndDelete(reply.ID.String()); cancelled == true {
			return len(message), nil
		}
	}
	o.writing.Lock()
	defer o.writing.Unlock()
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
				sent := envelopeOf(message.text)
				s.out.note(sent)
				isCall := sent.Method == mcp.MethodToolsCall && !sent.ID.IsNil() && isTool(sent.Params.Name)
				s.arrived.inOrder(isCall, func() {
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
	reason := fmt.Sprintf("the message %s; send a smaller one", m.excess)
	s.out.send(mcp.NewJSONRPCError(envelopeOf(m.outline).ID, mcp.INVALID_REQUEST, reason, nil))
}

// An envelope is what the transport needs to know of a message. Malformed members stay empty.
type envelope struct {
	ID     mcp.RequestId `json:"id"`
	Method mcp.MCPMethod `json:"method"`
	Params struct {
		Name      string        `json:"name"`
		RequestID mcp.RequestId `json:"requestId"`
	} `json:"params"`
}

func envelopeOf(text []byte) (e envelope) {
	_ = json.Unmarshal(text, &e) // the protocol layer says what is wrong
	return e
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
