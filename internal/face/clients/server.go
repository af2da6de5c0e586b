package clients

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
)

// patience is how long a client is told to wait for a call. The server ends a call itself, with a reply that says
// what to do, so this only has to be longer than any limit that a call is likely to ask for.
const patience = time.Hour

// A server is what a client is to start.
type server struct {
	command string
	limit   time.Duration // of a call
}

// An entry is one server in a client's config.
type entry struct {
	layout
	doc  document
	name string
}

// addServer adds an entry. If one already runs vitest-mcp or a server that it replaces, that one gets our command
// instead: it keeps its name, and so the user's permissions and prompts, and its flags and environment.
func (c *Client) addServer(e *Edit, s server) error {
	doc, err := parseDocument(e.Path, e.before)
	if err != nil {
		return err
	}
	if c == ClaudeCode && hasServersAtTheTop(doc) {
		return fmt.Errorf(`%s lists its servers at the top level, where Copilot CLI reads them and Claude Code does not, `+
			`and adding "mcpServers" would hide them; move them into "mcpServers", which both read, or run init copilot`, e.Path)
	}
	entries := entriesIn(doc, c.layouts...)
	own, args := findServer(entries, s.command)
	if own == nil {
		if own, err = c.newEntry(doc, entries, e.Path); err != nil {
			return err
		}
	}
	if err := own.setCommand(s.command, args); err != nil {
		return err
	}
	if err := own.outwait(s.limit); err != nil {
		return err
	}
	e.Subject, e.after = fmt.Sprintf("the server %q", own.name), doc.bytes()
	e.Content = strings.Join(own.words(), " ")
	if own.timeout != nil {
		e.Content += fmt.Sprintf("\n%s: %.0f", formatKey(own.timeout), own.wait())
	}
	return nil
}

func hasServersAtTheTop(doc document) bool {
	return doc.get(mcpJSON.servers...) == nil && len(entriesIn(doc, atTheTop)) > 0
}

func entriesIn(doc document, layouts ...layout) (entries []entry) {
	for _, l := range layouts {
		servers, _ := doc.get(l.servers...).(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			if fields, _ := servers[name].(map[string]any); fields["command"] != nil || fields["url"] != nil {
				entries = append(entries, entry{l, doc, name})
			}
		}
	}
	return entries
}

// newEntry begins an entry with a free name, in the layout that the other entries have.
func (c *Client) newEntry(doc document, others []entry, file string) (*entry, error) {
	e := &entry{layout: c.layouts[0], doc: doc}
	if len(others) > 0 {
		e.layout = others[0].layout
	}
	for _, e.name = range []string{"vitest", buildinfo.Name} {
		switch {
		case e.get() != nil || slices.ContainsFunc(others, func(other entry) bool { return other.name == e.name }):
		case e.kind == "":
			return e, nil
		default:
			return e, e.set(e.kind, "type")
		}
	}
	return nil, fmt.Errorf(`%s has other servers named "vitest" and %q; rename one`, file, buildinfo.Name)
}

// findServer returns the entry to reuse, and the arguments that it then needs.
func findServer(entries []entry, command string) (own *entry, args []string) {
	for _, e := range entries {
		if args, ok := argsOf(e.words(), buildinfo.Name, command); ok { // @djankies/vitest-mcp too, whose flags we take
			return &e, args
		}
	}
	for _, e := range entries {
		if _, ok := argsOf(e.words(), "mcp-vitest", command); ok { // @uplinq/mcp-vitest, which watches from the start
			return &e, []string{"serve", "--watch"}
		}
	}
	return nil, nil
}

// argsOf returns the arguments that a command line gives to a program, which it runs directly or through a package
// runner. Our own command counts whatever its file is called.
func argsOf(words []string, program, ownCommand string) ([]string, bool) {
	if len(words) > 0 && words[0] == ownCommand {
		return words[1:], true
	}
	for i, word := range words {
		name := strings.TrimSuffix(strings.TrimSuffix(word[strings.LastIndexAny(word, `/\`)+1:], ".exe"), ".cmd")
		name, _, _ = strings.Cut(name, "@")
		if name == program {
			return words[i+1:], true
		}
		launchers := []string{
			"npx", "pnpx", "bunx", "pnpm", "yarn", "bun", "x", "dlx", "exec", "-y", "--yes", "--no", "cmd", "c",
		}
		if !slices.Contains(launchers, name) {
			break
		}
	}
	return nil, false
}

func (e entry) get(path ...any) any {
	return e.doc.get(slices.Concat(e.servers, []any{e.name}, path)...)
}

func (e entry) set(content any, path ...any) error {
	return e.doc.set(content, slices.Concat(e.servers, []any{e.name}, path)...)
}

// words returns the entry's program and arguments.
func (e entry) words() []string {
	return slices.Concat(stringsOf(e.get("command")), stringsOf(e.get("args")))
}

// setCommand rewrites only what differs, so that the rest keeps its spelling.
func (e entry) setCommand(command string, args []string) error {
	if e.oneList {
		if words := slices.Concat([]string{command}, args); !slices.Equal(e.words(), words) {
			return e.set(words, "command")
		}
		return nil
	}
	if e.get("command") != command {
		if err := e.set(command, "command"); err != nil {
			return err
		}
	}
	if old := e.get("args"); !slices.Equal(stringsOf(old), args) || old == nil && e.needsArgs {
		return e.set(append([]string{}, args...), "args")
	}
	return nil
}

// outwait has the client wait longer than the server's limit. A time-out that is longer already is the user's choice.
func (e entry) outwait(limit time.Duration) error {
	if e.timeout == nil || e.wait() > float64(limit/e.unit) {
		return nil
	}
	return e.set(int64(max(patience, limit+time.Minute)/e.unit), e.timeout...)
}

// wait returns the entry's time-out in the client's unit, or 0.
func (e entry) wait() float64 {
	switch number := e.get(e.timeout...).(type) {
	case float64:
		return number
	case int64:
		return float64(number)
	default:
		return 0
	}
}
