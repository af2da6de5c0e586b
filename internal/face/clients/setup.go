package clients

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
)

// Setup is what to set up.
type Setup struct {
	Clients      []*Client
	Project      string
	Command      string // how clients start vitest-mcp; by default, as this program was installed
	Hook         bool
	Instructions bool
}

// Plan works out every edit and makes none, so that one bad file leaves all files as they are.
func (s Setup) Plan() ([]Edit, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// A project's files are shared with others, for whom only the bare name can be right. The clients with
	// a config for the user are desktop programs, which do not have the shell's PATH.
	limit := callLimit(s.Project)
	forUser := server{cmp.Or(s.Command, executable), limit}
	forProject := server{cmp.Or(s.Command, nameOnPath(executable), executable), limit}

	var p plan
	for _, client := range s.Clients {
		if client.userFile == nil {
			p.add(client.projectFile(s.Project), func(e *Edit) error { return client.addServer(e, forProject) })
			continue
		}
		path, err := client.userFile()
		if err != nil {
			return nil, err
		}
		p.add(path, func(e *Edit) error { return client.addServer(e, forUser) })
	}
	s.planInstructions(&p)
	s.planHook(&p, forProject.command)
	return p.edits, errors.Join(p.errs...)
}

func (s Setup) planInstructions(p *plan) {
	for _, client := range s.Clients {
		switch {
		case !s.Instructions || client == ClaudeCode:
		case client.instructions != nil:
			p.add(client.instructions(s.Project), addInstructions)
		default:
			p.add(filepath.Join(s.Project, agentsFile), addInstructions)
		}
	}
	// A CLAUDE.md that holds just our own words must not go on hiding the user's AGENTS.md, whatever the flags.
	text := strings.ReplaceAll(p.textOf(filepath.Join(s.Project, "CLAUDE.md")), "\r", "")
	weHide := strings.TrimSpace(text) == block() && fspath.IsFile(filepath.Join(s.Project, agentsFile)) &&
		hidesAgents(s.Project)
	// Claude Code comes last, since its file depends on whether the others have made an AGENTS.md.
	if slices.Contains(s.Clients, ClaudeCode) && (s.Instructions || weHide) {
		p.instructClaude(s.Project)
	}
}

// planHook respells a hook that other clients would misread even when none is asked for.
func (s Setup) planHook(p *plan, command string) {
	path := filepath.Join(s.Project, hookFile)
	if !s.Hook {
		command = hookWithArgs([]byte(p.textOf(path)), command)
	}
	if command != "" {
		p.add(path, func(e *Edit) error { return addHook(e, command) })
	}
}

// callLimit returns the time limit of the server's calls in a project.
func callLimit(project string) time.Duration {
	root, _ := filepath.Abs(project)
	s, _ := settings.Load(root) // the server reports a fault in them, and it does not stand in the way of a set-up
	return max(s.Timeout, settings.ServerTimeout)
}

// nameOnPath returns our name if PATH leads from it to executable.
func nameOnPath(executable string) string {
	if found, _ := exec.LookPath(buildinfo.Name); !sameFile(found, executable) {
		return ""
	}
	return buildinfo.Name
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
