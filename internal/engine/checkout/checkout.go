// Package checkout says where one copy of a project lies, so that what is known of it can serve another copy: a
// worktree, a clone or a later CI job. Paths are absolute, with forward slashes.
package checkout

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

// Checkout is the place of one copy of a project.
type Checkout struct {
	Root string
	// Top is the top of its git work tree if IsRepository is set, and else its monorepo's top, or Root.
	Top          string
	IsRepository bool
	// Modules is the real path of the node_modules that holds its Vitest. A worktree may use that of another checkout.
	Modules string
}

// Find returns the checkout of the project at root, whose Vitest is installed in vitestDir. Outside a
// repository, top is its top.
func Find(root, top, vitestDir string) Checkout {
	c := Checkout{Root: root, Top: top}
	for dir := range fspath.Upwards(filepath.FromSlash(root)) {
		if fspath.Exists(filepath.Join(dir, ".git")) {
			c.Top, c.IsRepository = filepath.ToSlash(dir), true
			break
		}
	}
	// pnpm's store lies within the outermost one.
	if above, _, found := strings.Cut(filepath.ToSlash(vitestDir), "/node_modules/"); found {
		c.Modules = above + "/node_modules"
	}
	return c
}

// Holds reports whether a path moves with the checkout.
func (c Checkout) Holds(file string) bool {
	return fspath.Within(c.Top, file) || (c.Modules != "" && fspath.Within(c.Modules, file))
}

// Names returns the names of the project's own directory and of the checkout's.
func (c Checkout) Names() []string {
	return slices.Compact([]string{path.Base(c.Root), path.Base(c.Top)})
}

// OddCharacters returns those in the checkout's path that a URL, a glob or a shell takes for more than a letter. Code
// that works without them often fails with them.
func (c Checkout) OddCharacters() string {
	var odd []rune
	for _, r := range c.Top {
		switch {
		case r > '~':
			odd = append(odd, 'é')
		case !isPlain(byte(r)) && r != '/':
			odd = append(odd, r)
		}
	}
	slices.Sort(odd)
	return string(slices.Compact(odd))
}

func isPlain(b byte) bool {
	return b == '.' || b == '-' || b == '_' || ('0' <= b && b <= '9') || ('a' <= b|0x20 && b|0x20 <= 'z')
}

// spellings returns a path as itself, in a URL, in a part of a URL and as the system writes it, plain and in a string.
func spellings(dir string) []string {
	native := filepath.FromSlash(dir)
	return []string{
		dir, (&url.URL{Path: dir}).EscapedPath(), strings.ReplaceAll(url.QueryEscape(dir), "+", "%20"),
		native, strings.ReplaceAll(native, `\`, `\\`),
	}
}

// The stand-ins start with a character for private use, and are at home in a string or a comment of JavaScript.
const (
	topStandIn     = "\ue000checkout"
	modulesStandIn = "\ue000modules"
)

// StandIns returns each way to write one of the checkout's places, with the text that stands for it in any checkout.
// Where two match, the earlier counts. The driver's portable.mjs applies them to code.
func (c Checkout) StandIns() [][2]string {
	var pairs [][2]string
	add := func(standIn string, texts ...string) {
		for _, text := range texts {
			if pair := [2]string{text, standIn}; len(text) > 1 && !slices.Contains(pairs, pair) {
				pairs = append(pairs, pair)
			}
		}
	}
	if c.Modules != "" {
		// Vite writes an import from the root if it leads below it, and else after /@fs.
		if fromRoot, isBelow := strings.CutPrefix(c.Modules, c.Root+"/"); isBelow {
			add(`"`+modulesStandIn, `"/`+fromRoot)
		}
		add(modulesStandIn, "/@fs/"+strings.TrimPrefix(c.Modules, "/"))
		add(modulesStandIn, spellings(c.Modules)...)
	}
	if path.Dir(c.Top) != c.Top {
		add(topStandIn, spellings(c.Top)...)
	}
	return pairs
}

// Portable returns a function that takes the checkout's places out of a text, for a digest that any checkout can match.
func (c Checkout) Portable() func(string) string {
	var flat []string
	pairs := c.StandIns()
	for _, pair := range pairs {
		flat = append(flat, pair[:]...)
	}
	replacer := strings.NewReplacer(flat...)
	return func(text string) string {
		// Most texts hold none, and a search for each is many times faster than the replacer.
		if !slices.ContainsFunc(pairs, func(pair [2]string) bool { return strings.Contains(text, pair[0]) }) {
			return text
		}
		return replacer.Replace(text)
	}
}
