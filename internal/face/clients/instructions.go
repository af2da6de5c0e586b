package clients

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

//go:embed instructions.md
var instructions string

const (
	blockStart = "<!-- vitest-mcp:start -->"
	blockEnd   = "<!-- vitest-mcp:end -->"
)

func block() string { return blockStart + "\n" + instructions + blockEnd }

// addInstructions appends the block to a Markdown file, or renews it between its markers.
func addInstructions(e *Edit) error {
	text, newline := string(e.before), lineBreak(e.before)
	before, rest, started := strings.Cut(text, blockStart)
	_, after, ended := strings.Cut(rest, blockEnd)
	if started && !ended {
		return fmt.Errorf("%s has %s with no %s after it; add the one or remove the other",
			e.Path, blockStart, blockEnd)
	}
	if !started {
		before, after = endWithBlankLine(before, newline), newline
	}
	e.Subject, e.Content = "the instructions", strings.TrimSpace(instructions)
	e.after = []byte(before + strings.ReplaceAll(block(), "\n", newline) + after)
	return nil
}

// isOnlyBlock tells whether a text has the block, and nothing outside its markers.
func isOnlyBlock(text string) bool {
	rest, started := strings.CutPrefix(strings.TrimSpace(text), blockStart)
	_, after, ended := strings.Cut(rest, blockEnd)
	return started && ended && after == ""
}

func importsAgents(text string) bool {
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		return slices.Contains([]string{"@" + agentsFile, "@./" + agentsFile, "@../" + agentsFile}, word)
	})
}

// instructClaude puts the block where Claude Code reads it. Claude Code reads AGENTS.md only if it finds no file of its
// own, in the project or above it, or if that file imports AGENTS.md.
func (p *plan) instructClaude(project string) {
	own, agents := firstFile(project, "CLAUDE.md", ".claude/CLAUDE.md"), filepath.Join(project, agentsFile)
	text := p.textOf(own)
	hasAgents := fspath.IsFile(agents) || p.textOf(agents) != ""
	switch {
	case own == "" && !hasOwnAbove(project) && (hasAgents || hasAgentsAbove(project)):
		p.add(agents, addInstructions)
	case own == "" && !hasAgents:
		p.add(filepath.Join(project, "CLAUDE.md"), addInstructions)
	case own == "" || hasAgents && hidesAgents(project) && isOnlyBlock(text):
		p.add(agents, addInstructions)
		p.add(filepath.Join(project, "CLAUDE.md"), func(e *Edit) error {
			e.Subject, e.Content = "an import of "+agentsFile, "@"+agentsFile
			e.after = []byte(e.Content + lineBreak(e.before))
			return nil
		})
	case hasAgents && importsAgents(text) && !strings.Contains(text, blockStart):
		p.add(agents, addInstructions)
	default:
		p.add(own, addInstructions)
	}
}

// hidesAgents tells whether the project has a CLAUDE.md that is not AGENTS.md by another name.
func hidesAgents(project string) bool {
	own := filepath.Join(project, "CLAUDE.md")
	return fspath.IsFile(own) && !sameFile(own, filepath.Join(project, agentsFile))
}

// hasOwnAbove looks in the project too. The user's file for all projects does not count.
func hasOwnAbove(project string) bool {
	home, _ := os.UserHomeDir()
	return anyAbove(project, func(dir string) bool {
		return firstFile(dir, "CLAUDE.md", "CLAUDE.local.md") != "" ||
			firstFile(dir, ".claude/CLAUDE.md") != "" && !sameFile(dir, home)
	})
}

func hasAgentsAbove(project string) bool {
	return anyAbove(project, func(dir string) bool { return firstFile(dir, agentsFile) != "" })
}

func anyAbove(project string, holds func(dir string) bool) bool {
	start, _ := filepath.Abs(project) // the project is known to exist
	for dir := range fspath.Upwards(start) {
		if holds(dir) {
			return true
		}
	}
	return false
}
