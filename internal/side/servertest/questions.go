package servertest

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsonmatch"
)

// A question asks the server for the reply that a test checks.
type question func(*session) (reply, error)

// A reply is a result as the server sent it, with no field dropped or added.
type reply struct {
	fields map[string]any
	// refused is set for a JSON-RPC error, which fields then holds under "error".
	refused bool
	// uri is that of the resource that was read, which a pattern may have chosen.
	uri string
}

func askIdentity(s *session) (reply, error) { return reply{fields: s.identity}, nil }

func askList(c *catalog) question {
	return func(s *session) (reply, error) { return s.list(c) }
}

func askTool(name string, arguments json.RawMessage) question {
	return func(s *session) (reply, error) {
		params := mcp.CallToolParams{Name: name, Arguments: arguments}
		_, err := s.client.CallTool(s.ctx, mcp.CallToolRequest{Params: params})
		return s.reply(err)
	}
}

func askResource(uri string) question {
	return func(s *session) (reply, error) {
		_, err := s.client.ReadResource(s.ctx, mcp.ReadResourceRequest{Params: mcp.ReadResourceParams{URI: uri}})
		r, err := s.reply(err)
		r.uri = uri
		return r, err
	}
}

func askPrompt(name string, arguments map[string]string) question {
	return func(s *session) (reply, error) {
		params := mcp.GetPromptParams{Name: name, Arguments: arguments}
		_, err := s.client.GetPrompt(s.ctx, mcp.GetPromptRequest{Params: params})
		return s.reply(err)
	}
}

func askListed(c *catalog, name string) question {
	return askIfListed(c, name, func(string) question {
		return func(*session) (reply, error) { return reply{}, nil }
	})
}

// askIfListed asks about the first item that name stands for. Without the check, a mistyped name
// would satisfy shouldThrow.
func askIfListed(c *catalog, name string, about func(found string) question) question {
	return func(s *session) (reply, error) {
		found, err := s.find(c, name)
		if err != nil {
			return reply{}, err
		}
		if len(found) > 0 {
			return about(found[0])(s)
		}
		if r, ok, err := readUnlisted(s, c, name); ok || err != nil {
			return r, err
		}
		listed := budget.Cut(strings.Join(s.listed[c], ", "), jsonmatch.ShownBytes)
		return reply{}, fmt.Errorf("the server lists no %s %q; it lists [%s]", c.kind, name, listed)
	}
}

// readUnlisted finds a resource that comes from a template, and so is in no list.
func readUnlisted(s *session, c *catalog, uri string) (r reply, ok bool, err error) {
	if c != resources || strings.Contains(uri, "*") {
		return reply{}, false, nil
	}
	r, err = askResource(uri)(s)
	return r, err == nil && !r.refused, err
}

func askCount(pattern string) question {
	return func(s *session) (reply, error) {
		delete(s.listed, resources)
		found, err := s.find(resources, pattern)
		return reply{fields: map[string]any{"count": json.Number(strconv.Itoa(len(found)))}}, err
	}
}

func askAbsent(pattern string) question {
	return func(s *session) (reply, error) {
		delete(s.listed, resources)
		found, err := s.find(resources, pattern)
		if err != nil {
			return reply{}, err
		}
		_, readable, err := readUnlisted(s, resources, pattern)
		if len(found) > 0 || readable {
			return reply{}, fmt.Errorf("the server has the resource %q, which should not exist", pattern)
		}
		return reply{}, err
	}
}
