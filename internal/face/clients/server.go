package clients

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
)

// A server is an entry in a client's list of MCP servers.
type server struct {
	Type    string   `json:"type,omitempty"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	Timeout int      `json:"timeout,omitempty"` // seconds
}

// addServer adds an entry. If one already runs vitest-mcp or a server that it replaces, that one gets our command
// instead: it keeps its name, and so the user's permissions and prompts, and its flags and environment.
func (c *Client) addServer(e *Edit, command string) error {
	doc, err := parseDocument(e.Path, e.before)
	if err != nil {
		return err
	}
	entry := c.fields
	entry.Command = command
	name, old, args := findServer(doc, c.serversKey, command)
	if name != "" {
		entry = server{Command: command, Args: args}
		err = retarget(doc, old, entry, c.serversKey, name)
	} else if name, err = freeName(doc, c.serversKey); err == nil {
		err = doc.set(entry, c.serversKey, name)
	}
	e.Subject, e.after = fmt.Sprintf("the server %q", name), doc.text
	e.Content = strings.Join(slices.Concat([]string{command}, args), " ")
	return err
}

// findServer returns the entry to reuse, and the arguments that it then needs.
func findServer(doc *document, key, command string) (name string, entry server, args []string) {
	names, values := childrenOf(doc.find(key))
	for _, program := range []string{buildinfo.Name, "mcp-vitest"} {
		for i, value := range values {
			var candidate server
			decode(value, &candidate)
			name, isMember := names[i].(string)
			args, ok := candidate.argsOf(program, command)
			switch {
			case !ok || !isMember || doc.find(key, name) != value: // a later entry of the same name hides this one
			case program == buildinfo.Name: // @djankies/vitest-mcp too, whose flags we take
				return name, candidate, args
			default: // @uplinq/mcp-vitest, which watches from the start
				return name, candidate, []string{"serve", "--watch"}
			}
		}
	}
	return "", server{}, nil
}

// argsOf returns the arguments that an entry gives to a program, which it runs directly or through a package runner.
// Our own command counts whatever its file is called.
func (s server) argsOf(program, ownCommand string) ([]string, bool) {
	if s.Command == ownCommand {
		return s.Args, true
	}
	words := slices.Concat([]string{s.Command}, s.Args)
	for i, word := range words {
		name := strings.TrimSuffix(strings.TrimSuffix(word[strings.LastIndexAny(word, `/\`)+1:], ".exe"), ".cmd")
		name, _, _ = strings.Cut(name, "@")
		if name == program {
			return words[i+1:], true
		}
		launchers := []string{"npx", "pnpx", "bunx", "pnpm", "yarn", "dlx", "exec", "-y", "--yes", "--no", "cmd", "c"}
		if !slices.Contains(launchers, name) {
			break
		}
	}
	return nil, false
}

// retarget changes the command of the entry at path, and nothing else in it.
func retarget(doc *document, old, entry server, path ...any) error {
	if old.Command != entry.Command {
		if err := doc.set(entry.Command, append(path, "command")...); err != nil {
			return err
		}
	}
	if slices.Equal(old.Args, entry.Args) {
		return nil
	}
	return doc.set(append([]string{}, entry.Args...), append(path, "args")...)
}

func freeName(doc *document, key string) (string, error) {
	for _, name := range []string{"vitest", buildinfo.Name} {
		if doc.find(key, name) == nil {
			return name, nil
		}
	}
	return "", fmt.Errorf(`%s has other servers named "vitest" and %q; rename one`, doc.name, buildinfo.Name)
}
