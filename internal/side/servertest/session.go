package servertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsonmatch"
)

// exitLag is how long after a connection breaks the server's exit may still be its cause.
const exitLag = 500 * time.Millisecond

// A session is a connection to a server, and the server's process if we started it.
type session struct {
	// ctx ends with the server's first fault, a *Failure, as its cause.
	ctx      context.Context
	end      context.CancelCauseFunc
	process  *process
	recorder *recorder
	client   *client.Client
	identity map[string]any
	listed   map[*catalog][]string
}

// open starts the server and shakes hands with it.
func open(ctx context.Context, srv server, timeout time.Duration) (*session, *Failure) {
	s := &session{listed: map[*catalog][]string{}}
	s.ctx, s.end = context.WithCancelCause(ctx)
	err := s.within(timeout, func() error { return s.connect(srv) })
	if err == nil {
		return s, nil
	}
	failure := &Failure{Kind: kindStart, Message: err.Error()}
	s.end(failure)
	failure = cmp.Or(s.close(), failure)
	failure.Message = "failed to start: " + failure.Message
	return nil, failure
}

func (s *session) connect(srv server) error {
	if srv.command != "" {
		if err := s.launch(srv); err != nil {
			return err
		}
	}
	connection, err := srv.connection(s.process, s.lose)
	if err != nil {
		return err
	}
	s.recorder = &recorder{Interface: connection}
	s.client = client.NewClient(s.recorder)
	if err = s.client.Start(s.ctx); err == nil {
		err = s.shakeHands()
	}
	switch {
	case err == nil:
		return nil
	case s.recorder.last != nil:
		return fmt.Errorf("the handshake failed: %w", err)
	case srv.url == nil:
		s.lose(err)
		return err
	default:
		return fmt.Errorf(`no MCP server answers over %s: %w; `+
			`check that it is running, and the suite's "url", "transport" and "headers"`, srv.transport, err)
	}
}

func (s *session) launch(srv server) error {
	// If another program holds the port, it would be tested in place of this server.
	if srv.url != nil && srv.listening(s.ctx) {
		return fmt.Errorf(`something already listens at %s; stop it, or remove "command" to test it`, srv.url.Host)
	}
	p, err := srv.launch(func(f *Failure) { s.end(f) })
	if err != nil {
		return err
	}
	s.process = p
	// This also frees a request that is stuck writing to a server that does not read.
	context.AfterFunc(s.ctx, p.stop)
	if srv.url != nil {
		go func() {
			<-p.Done()
			s.end(p.crash())
		}()
		srv.awaitListening(s.ctx)
	}
	return nil
}

// shakeHands tries initialize before server/discover, because a server that speaks only the first
// may ignore the second, or die of it, whereas one that speaks only the second refuses the first.
func (s *session) shakeHands() error {
	request := mcp.InitializeRequest{Params: mcp.InitializeParams{
		ProtocolVersion: mcp.LATEST_LEGACY_PROTOCOL_VERSION,
		ClientInfo:      mcp.Implementation{Name: buildinfo.Name, Version: buildinfo.Version()},
	}}
	var result []byte
	if _, err := s.client.Initialize(s.ctx, request); err == nil {
		result = s.recorder.last.Result
	} else {
		request.Params.ProtocolVersion = mcp.LATEST_PROTOCOL_VERSION
		discovered, again := s.client.Initialize(s.ctx, request)
		if again != nil {
			return err
		}
		result = budget.JSON(discovered)
	}
	value, err := jsonmatch.Decode(result)
	fields, _ := value.(map[string]any)
	info, _ := fields["serverInfo"].(map[string]any)
	s.identity = map[string]any{}
	maps.Copy(s.identity, info)
	maps.Copy(s.identity, fields)
	return err
}

// within runs a step, and ends the session if that takes too long. The server's fault, if there is
// one, outranks the step's own error, which it has caused.
func (s *session) within(timeout time.Duration, step func() error) error {
	timer := time.AfterFunc(timeout, func() {
		s.end(&Failure{
			Kind:    kindHang,
			Message: fmt.Sprintf("the server hung: no answer in %v; if it needs longer, raise --timeout", timeout),
		})
	})
	defer timer.Stop()
	err := step()
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	return err
}

// reply returns the answer to the last request, for which the client returned err.
func (s *session) reply(err error) (reply, error) {
	response := s.recorder.last
	s.recorder.last = nil
	switch {
	case response == nil:
		s.lose(err)
		return reply{}, err
	case response.Error != nil:
		detail, err := jsonmatch.Decode(budget.JSON(response.Error))
		return reply{fields: map[string]any{"error": detail}, refused: true}, err
	case err != nil:
		return reply{}, fmt.Errorf("the reply is not valid MCP (%w): %s", err,
			budget.Cut(string(response.Result), jsonmatch.ShownBytes))
	}
	value, err := jsonmatch.Decode(response.Result)
	fields, isObject := value.(map[string]any)
	if err != nil || !isObject {
		return reply{}, errors.New("the reply is not valid MCP: its result is " + jsonmatch.Show(value))
	}
	return reply{fields: fields}, nil
}

// lose ends the session because its connection broke.
func (s *session) lose(err error) {
	if s.ctx.Err() == nil && s.process != nil && s.process.exitsWithin(exitLag) {
		s.process.stop() // Text before the exit, on a line that was never ended, is the first fault.
		s.end(s.process.crash())
	}
	s.end(&Failure{Kind: kindConnection, Message: fmt.Sprintf("the connection to the server failed: %v", err)})
}

// close stops the server, and returns its first fault, if it had one.
func (s *session) close() *Failure {
	defer s.end(nil)
	failure, _ := errors.AsType[*Failure](context.Cause(s.ctx))
	if s.client != nil {
		_ = s.client.Close() // An error while closing is no fault of the server.
	}
	if s.process == nil {
		return failure
	}
	s.process.stop()
	// Once it is told to stop, the server's exit is no fault, but stray text still is.
	if late, ok := errors.AsType[*Failure](context.Cause(s.ctx)); ok && late.Kind == kindStdout {
		failure = late
	}
	if failure != nil {
		failure.Stderr = strings.TrimSpace(s.process.log.String())
	}
	return failure
}
