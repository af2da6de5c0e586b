package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/face/project"
)

// open returns the project that dir is in. A call's relative paths start at its root.
func (s *Server) open(dir string) (project.Project, error) {
	startUp, err := s.Settings.Load("")
	if err != nil {
		return project.Project{}, err
	}
	if err := startUp.RefuseOwnCheckout(dir); err != nil {
		return project.Project{}, err
	}
	p, err := project.Open(s.Settings, dir)
	if err != nil {
		return project.Project{}, err
	}
	p.Dir = p.Root
	return p, startUp.RefuseOwnCheckout(p.Root)
}

// selection returns a project as the engine takes it, narrowed to the Vitest project that the call names.
func (c *call) selection(p project.Project) analysis.Project {
	selected := p.Selection()
	if name := c.request.GetString("project", ""); name != "" {
		selected.Names = []string{name}
	}
	return selected
}

// moveTo makes a project the one that later calls are about.
func (s *Server) moveTo(p project.Project) {
	s.rootMu.Lock()
	defer s.rootMu.Unlock()
	s.root = p.Root
	s.suites.keepOnly(p.Root)
	if s.Watch {
		s.suites.of(p)
	}
}

func (s *Server) currentRoot() string {
	s.rootMu.Lock()
	defer s.rootMu.Unlock()
	return s.root
}

// watchDefault starts on the default project's suite. If there is none, the first call says why.
func (s *Server) watchDefault() {
	p, err := s.defaultProject(nil)
	if err != nil {
		s.Log.Info("nothing to watch yet", "error", err)
		return
	}
	s.suites.of(p)
}

type projectHandler func(context.Context, *call, project.Project) (*mcp.CallToolResult, error)

// inProject gives a handler the project that the call is about, and that project's time limit.
func (s *Server) inProject(run projectHandler) func(context.Context, *call) (*mcp.CallToolResult, error) {
	return func(ctx context.Context, c *call) (*mcp.CallToolResult, error) {
		p, ask, err := s.projectOf(ctx, c)
		if ask != nil || err != nil {
			return ask, err
		}
		c.frame = frame{Root: p.Root}
		limit, err := c.timeLimit(p.Settings)
		if err != nil {
			return nil, err
		}
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		result, err := run(ctx, c, p)
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("%w (now %s: the call's timeout, or testDefaults.timeout in .vitest-mcp.json)", err, limit)
		}
		return result, err
	}
}

// projectOf returns the project that a call is about, or else a request for the client's roots.
func (s *Server) projectOf(ctx context.Context, c *call) (p project.Project, ask *mcp.CallToolResult, err error) {
	if root := cmp.Or(c.request.GetString("root", ""), c.chosenRoot); root != "" {
		if root, err = s.directoryOf(root); err == nil {
			p, err = s.open(root)
		}
		return p, nil, err
	}
	roots, ask := s.clientRoots(ctx, c)
	if ask == nil {
		p, err = s.defaultProject(roots)
	}
	return p, ask, err
}

// defaultProject returns the project to use until set_project_root is called.
func (s *Server) defaultProject(clientRoots []string) (project.Project, error) {
	startUp, err := s.Settings.Load("")
	if err != nil {
		return project.Project{}, err
	}
	dirs := clientRoots
	switch {
	case startUp.WorkingDir != "":
		dirs = []string{startUp.WorkingDir}
	case os.Getenv("CLAUDE_PROJECT_DIR") != "":
		dirs = append(dirs, ".", os.Getenv("CLAUDE_PROJECT_DIR"))
	default:
		dirs = append(dirs, ".")
	}
	var refusal error
	for _, dir := range dirs {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return project.Project{}, err
		}
		p, err := s.open(dir)
		// A project that is refused must not give way to another.
		if _, noProject := analysis.FindRoot(dir); noProject == nil {
			return p, err
		}
		if refusal == nil {
			refusal = err
		}
	}
	return project.Project{}, fmt.Errorf("no project root is set, and the default will not do: %w\n"+
		"Call set_project_root with the project's absolute path, or give that as root", refusal)
}

// engineProgress passes the engine's progress on to the client.
func (c *call) engineProgress(p analysis.Progress) {
	switch {
	case p.Total == 0:
		c.progress.report(p.Phase)
	case p.Done < p.Total: // the last step would arrive together with the reply
		c.progress.report(fmt.Sprintf("%s %d/%d", p.Phase, p.Done, p.Total))
	}
}

func projectParameter() mcp.ToolOption {
	return mcp.WithString("project", mcp.Description("Only this Vitest project."))
}
