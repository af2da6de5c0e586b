package mcpserver

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// rootsPatience bounds the wait for a client that offers roots and does not answer.
const rootsPatience = 2 * time.Second

// clientRoots returns the directories that the client works in. A client of the stateless protocol cannot be sent a
// request; it gets ask as the reply, and calls again with the answer.
func (s *Server) clientRoots(ctx context.Context, c *call) (dirs []string, ask *mcp.CallToolResult) {
	const id = "roots"
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		if info.ClientCapabilities.Roots != nil && c.request.Params.RequestState != id {
			return nil, server.NewInputRequestBuilder(id).Roots(id).ToolResult()
		}
		return directories(server.RootsResponse(c.request.Params.InputResponses, id)), nil
	}
	session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo)
	if !ok || session.GetClientCapabilities().Roots == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, rootsPatience)
	defer cancel()
	roots, err := server.ServerFromContext(ctx).RequestRoots(ctx, mcp.ListRootsRequest{})
	if err != nil {
		s.Log.Info("the client gave no roots", "error", err)
	}
	return directories(roots), nil
}

func directories(roots *mcp.ListRootsResult) []string {
	if roots == nil {
		return nil
	}
	var dirs []string
	for _, root := range roots.Roots {
		uri, err := url.Parse(root.URI)
		if err != nil || uri.Scheme != "file" || (uri.Host != "" && uri.Host != "localhost") {
			continue
		}
		path := uri.Path
		if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" { // file:///C:/work
			path = drive
		}
		dirs = append(dirs, filepath.FromSlash(path))
	}
	return dirs
}
