package clients

import (
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
)

// addHook registers the hook with Claude Code. Given args, Claude Code runs a command without a shell,
// so the path needs no quoting for Bash or PowerShell.
func addHook(e *Edit, command string) error {
	doc, err := parseDocument(e.Path, e.before)
	if err != nil {
		return err
	}
	hook := server{Type: "command", Command: command, Args: []string{"hook"}}
	if path, old := findHook(doc, command); path != nil {
		err = retarget(doc, old, hook, path...)
	} else {
		err = doc.set(struct {
			Matcher string   `json:"matcher"`
			Hooks   []server `json:"hooks"`
		}{"Bash|PowerShell", []server{hook}}, "hooks", "PreToolUse", -1)
	}
	e.Subject, e.Content, e.after = "the hook", command+" hook", doc.text
	return err
}

func findHook(doc *document, command string) (path []any, hook server) {
	groups, _ := childrenOf(doc.find("hooks", "PreToolUse"))
	for _, group := range groups {
		indexes, values := childrenOf(doc.find("hooks", "PreToolUse", group, "hooks"))
		for i, value := range values {
			var hook server
			decode(value, &hook)
			spelled := hook
			if words := strings.Fields(hook.Command); hook.Args == nil && len(words) > 0 {
				spelled = server{Command: words[0], Args: words[1:]} // as a line of shell
			}
			if args, _ := spelled.argsOf(buildinfo.Name, command); slices.Equal(args, []string{"hook"}) {
				return []any{"hooks", "PreToolUse", group, "hooks", indexes[i]}, hook
			}
		}
	}
	return nil, server{}
}
