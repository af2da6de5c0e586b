package servertest

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsondoc"
)

// connection makes the transport to the server, which is p if we started it. lost is called if
// its event stream ends.
func (s server) connection(p *process, lost func(error)) (transport.Interface, error) {
	quiet := slog.New(slog.DiscardHandler)
	switch s.transport {
	case overStdio:
		stdio := transport.NewIO(p.messages, p.input, nil)
		transport.WithCommandLogger(quiet)(stdio)
		return stdio, nil
	case overHTTP:
		return transport.NewStreamableHTTP(s.url.String(),
			transport.WithHTTPHeaders(s.headers), transport.WithHTTPLogger(quiet))
	default:
		sse, err := transport.NewSSE(s.url.String(), transport.WithHeaders(s.headers), transport.WithSSELogger(quiet),
			transport.WithEndpointTimeout(jsondoc.MaxDuration), transport.WithResponseTimeout(jsondoc.MaxDuration))
		if err == nil {
			sse.SetConnectionLostHandler(lost)
		}
		return sse, err
	}
}

func (s server) listening(ctx context.Context) bool {
	address := net.JoinHostPort(s.url.Hostname(), cmp.Or(s.url.Port(), s.url.Scheme))
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

func (s server) awaitListening(ctx context.Context) {
	for ctx.Err() == nil && !s.listening(ctx) {
		time.Sleep(5 * time.Millisecond)
	}
}

// A recorder keeps the last response as it was sent. mcp-go's types drop the fields that they do
// not know, and round large integers.
type recorder struct {
	transport.Interface
	last *transport.JSONRPCResponse
}

func (r *recorder) SendRequest(
	ctx context.Context, request transport.JSONRPCRequest,
) (*transport.JSONRPCResponse, error) {
	response, err := r.Interface.SendRequest(ctx, request)
	r.last = response
	return response, err
}

func (r *recorder) SetRequestHandler(handler transport.RequestHandler) {
	if inner, ok := r.Interface.(transport.BidirectionalInterface); ok {
		inner.SetRequestHandler(handler)
	}
}

func (r *recorder) SetProtocolVersion(version string) {
	if inner, ok := r.Interface.(transport.HTTPConnection); ok {
		inner.SetProtocolVersion(version)
	}
}
