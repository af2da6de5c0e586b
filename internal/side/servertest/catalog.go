package servertest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/expr"
	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsonmatch"
)

// maxPages bounds the pages of a list, since a faulty server can send a next cursor forever.
const maxPages = 10_000

// A catalog is one of the lists that a server offers.
type catalog struct {
	kind string
	// field holds the items in a reply, and id tells them apart.
	field, id string
	page      func(*session, mcp.PaginatedRequest) error
}

var (
	tools = &catalog{"tool", "tools", "name", func(s *session, page mcp.PaginatedRequest) error {
		_, err := s.client.ListToolsByPage(s.ctx, mcp.ListToolsRequest{PaginatedRequest: page})
		return err
	}}
	resources = &catalog{"resource", "resources", "uri", func(s *session, page mcp.PaginatedRequest) error {
		_, err := s.client.ListResourcesByPage(s.ctx, mcp.ListResourcesRequest{PaginatedRequest: page})
		return err
	}}
	prompts = &catalog{"prompt", "prompts", "name", func(s *session, page mcp.PaginatedRequest) error {
		_, err := s.client.ListPromptsByPage(s.ctx, mcp.ListPromptsRequest{PaginatedRequest: page})
		return err
	}}
	catalogs = map[string]*catalog{"tools": tools, "resources": resources, "prompts": prompts}
)

// list returns the items of all pages as one reply.
func (s *session) list(c *catalog) (reply, error) {
	all := []any{}
	var page mcp.PaginatedRequest
	for range maxPages {
		r, err := s.reply(c.page(s, page))
		if err != nil || r.refused {
			return r, err
		}
		items, _ := r.fields[c.field].([]any)
		all = append(all, items...)
		next, _ := r.fields["nextCursor"].(string)
		if next == "" {
			return reply{fields: map[string]any{c.field: all}}, nil
		}
		if mcp.Cursor(next) == page.Params.Cursor {
			break
		}
		page.Params.Cursor = mcp.Cursor(next)
	}
	return reply{}, errors.New("the server's list of " + c.field + " does not end; " +
		"leave nextCursor out of its last page")
}

// find returns the listed items that name stands for. It lists again only on a miss, since an
// earlier test may have added the item.
func (s *session) find(c *catalog, name string) ([]string, error) {
	if found := c.named(name, s.listed[c]); len(found) > 0 {
		return found, nil
	}
	r, err := s.list(c)
	if err != nil {
		return nil, err
	}
	code := expr.Member(r.fields["error"], "code")
	if r.refused && !expr.Same(code, json.Number(strconv.Itoa(mcp.METHOD_NOT_FOUND))) {
		return nil, fmt.Errorf("the server refused to list its %s: %s", c.field, jsonmatch.Show(r.fields["error"]))
	}
	items, _ := r.fields[c.field].([]any)
	s.listed[c] = nil
	for _, item := range items {
		s.listed[c] = append(s.listed[c], fmt.Sprint(expr.Member(item, c.id)))
	}
	return c.named(name, s.listed[c]), nil
}

// named takes a resource's name as a pattern, and "add:negative" as one of several tests of "add".
func (c *catalog) named(name string, ids []string) []string {
	base, _, _ := strings.Cut(name, ":")
	switch {
	case slices.Contains(ids, name):
		return []string{name}
	case c == resources:
		return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !matchesWildcards(name, id) })
	case slices.Contains(ids, base):
		return []string{base}
	default:
		return nil
	}
}
