package clients

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
)

const hookFile = ".claude/settings.local.json"

// addHook registers the hook with Claude Code, as one line of shell. Cursor and Copilot load that file too but drop
// a hook's "args", and the program alone would start the server.
func addHook(e *Edit, command string) error {
	doc, err := parseJSON(e.Path, e.before)
	if err != nil {
		return err
	}
	line, err := hookLine(command)
	if err != nil {
		return err
	}
	if path := findHook(doc, command); path != nil {
		err = setHook(doc, path, line)
	} else {
		type hook struct {
			Type    string `json:"type"`
			Command string `json:"command"`
		}
		err = doc.set(struct {
			Matcher string `json:"matcher"`
			Hooks   []hook `json:"hooks"`
		}{"Bash|PowerShell", []hook{{"command", line}}}, "hooks", "PreToolUse", -1)
	}
	e.Subject, e.Content, e.after = "the hook", line, doc.text
	return err
}

// hookWithArgs returns the program of our hook in a file, if the hook is there and depends on "args".
func hookWithArgs(text []byte, command string) string {
	doc, err := parseJSON(hookFile, text)
	if err != nil {
		return ""
	}
	path := findHook(doc, command)
	if path == nil || !slices.Equal(stringsOf(doc.get(append(path, "args")...)), []string{"hook"}) {
		return ""
	}
	program, _ := doc.get(append(path, "command")...).(string)
	if strings.Contains(program, "${") { // a placeholder, which would not be filled in between quotes
		return ""
	}
	return program
}

// hookLine spells the hook so that sh, Git Bash and PowerShell all run it. PowerShell takes a line that begins with
// a quote for a string, so only the parts of the path that need quotes get them.
func hookLine(command string) (line string, err error) {
	parts := strings.Split(filepath.ToSlash(command), "/")
	for i, part := range parts {
		if part == "" {
			continue
		}
		if parts[i], err = syntax.Quote(part, syntax.LangPOSIX); err != nil {
			return "", err
		}
	}
	return strings.Join(parts, "/") + " hook", nil
}

func findHook(doc *jsonDocument, command string) []any {
	groups, _ := childrenOf(doc.find("hooks", "PreToolUse"))
	for _, group := range groups {
		indexes, _ := childrenOf(doc.find("hooks", "PreToolUse", group, "hooks"))
		for _, index := range indexes {
			path := []any{"hooks", "PreToolUse", group, "hooks", index}
			hook, _ := doc.get(path...).(map[string]any)
			line, _ := hook["command"].(string)
			words := append([]string{line}, stringsOf(hook["args"])...)
			if hook["args"] == nil {
				words, _ = shell.Fields(filepath.ToSlash(line), nil) // a line that cannot be read is not ours
			}
			for _, own := range []string{command, filepath.ToSlash(command)} {
				if args, _ := argsOf(words, buildinfo.Name, own); slices.Equal(args, []string{"hook"}) {
					return path
				}
			}
		}
	}
	return nil
}

func setHook(doc *jsonDocument, path []any, line string) error {
	for doc.find(append(path, "args")...) != nil {
		if err := doc.remove("args", path...); err != nil {
			return err
		}
	}
	if doc.get(append(path, "command")...) == line {
		return nil
	}
	return doc.set(line, append(path, "command")...)
}
