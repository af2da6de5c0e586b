package servertest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsonmatch"
)

// maxMessageBytes is the same over stdio as mcp-go makes it over HTTP.
const maxMessageBytes = int(transport.DefaultMaxMessageBytes)

// A stdoutGuard passes a server's messages on, and reports the first line that is not one.
// mcp-go would skip such a line in silence, where other clients break on it.
type stdoutGuard struct {
	messages io.Writer
	report   func(*Failure)
	line     []byte
	tripped  bool
}

func (g *stdoutGuard) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if g.tripped {
			break
		}
		g.line = append(g.line, part...)
		if len(g.line) > maxMessageBytes {
			g.trip(fmt.Sprintf("the server wrote a line longer than the limit of %d MiB to stdout; "+
				"send less in one message", maxMessageBytes>>20))
		} else if bytes.HasSuffix(part, []byte("\n")) {
			g.flush()
		}
	}
	return len(p), nil
}

func (g *stdoutGuard) flush() {
	switch text := bytes.TrimSpace(g.line); {
	case g.tripped || len(text) == 0:
	case isMessage(text):
		_, _ = g.messages.Write(g.line) // With the client gone this fails, but the checks must go on.
	default:
		g.trip("the server wrote non-protocol text to stdout: " + jsonmatch.Show(string(text)) +
			"; send logs to stderr")
	}
	g.line = g.line[:0]
}

func (g *stdoutGuard) trip(message string) {
	g.tripped = true
	g.report(&Failure{Kind: kindStdout, Message: message})
}

func isMessage(line []byte) bool {
	var message struct {
		JSONRPC string `json:"jsonrpc"`
	}
	return json.Unmarshal(line, &message) == nil && message.JSONRPC == mcp.JSONRPC_VERSION
}
