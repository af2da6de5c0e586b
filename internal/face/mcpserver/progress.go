package mcpserver

import (
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

const (
	// progressInterval also comes before the first notification, so that a quick call sends none: the official
	// client logs a fault for one that it reads together with the reply.
	progressInterval = 100 * time.Millisecond
	// heartbeat keeps a client that times out on silence waiting through one long test.
	heartbeat = 10 * time.Second
)

// progress sends a call's progress notifications, if the client asked for any. It writes them itself, since mcp-go
// queues them, and they could then follow the reply.
type progress struct {
	out   *output
	token mcp.ProgressToken

	mu      sync.Mutex
	message string
	sent    int
	sentAt  time.Time
	timer   *time.Timer // nil once stopped
}

func startProgress(out *output, request mcp.CallToolRequest) *progress {
	p := &progress{out: out, message: "working", sentAt: time.Now()}
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.token, p.timer = meta.ProgressToken, time.AfterFunc(heartbeat, p.flush)
	}
	return p
}

// report says what the call is doing. Of messages in quick succession, the last one is sent.
func (p *progress) report(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	p.message = message
	if wait := progressInterval - time.Since(p.sentAt); wait > 0 {
		p.timer.Reset(wait)
		return
	}
	p.send()
}

func (p *progress) flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.send()
	}
}

// send numbers the notifications: the protocol wants a figure that only rises, and each phase counts from zero.
func (p *progress) send() {
	p.sent++
	p.sentAt = time.Now()
	p.timer.Reset(heartbeat)
	p.out.send(map[string]any{
		"jsonrpc": mcp.JSONRPC_VERSION,
		"method":  mcp.MethodNotificationProgress,
		"params": mcp.ProgressNotificationParams{
			ProgressToken: p.token, Progress: float64(p.sent), Message: p.message,
		},
	})
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
}
