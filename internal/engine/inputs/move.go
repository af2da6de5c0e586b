package inputs

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
)

// nothing is the digest of a file, a stem or an entry that is not there.
var nothing = Sum("entries").And(0)

// systemDirs are the directories at the top of a file system whose files are found by their absolute paths.
var systemDirs = []string{
	"etc", "usr", "opt", "nix", "lib", "lib64", "bin", "sbin", "dev", "proc", "sys", "tmp", "var", "private", "Library",
	"System",
}

// Mover says what the inputs that were seen in one checkout are in another.
type Mover struct {
	checkout.Move
	// view looks at the new checkout.
	view *View
}

// NewMover returns the mover from a checkout to the one that the view looks at.
func (v *View) NewMover(from checkout.Checkout) Mover {
	return Mover{checkout.NewMove(from, v.checkout), v}
}

// Seen returns the inputs that must hold in the new checkout. One that cannot be told gets the zero Digest.
func (m Mover) Seen(list []Seen) []Seen {
	moved := make([]Seen, 0, len(list))
	for _, s := range list {
		if file := s.Input.Path(); file == "" || m.From.Holds(file) {
			moved = append(moved, Seen{Input(m.Text(string(s.Input))), s.Digest})
		} else {
			moved = append(moved, m.outside(s)...)
		}
	}
	return moved
}

// outside takes an input beyond the old checkout. It may have been reached by its absolute path, by one from the
// checkout such as ../shared, or by a search upwards, and it must hold on each of those readings.
func (m Mover) outside(s Seen) []Seen {
	kind, file := s.Input.Split()
	oldAbove, newAbove := Ancestors(m.From.Top), Ancestors(m.To.Top)
	steps := slices.IndexFunc(oldAbove, func(dir string) bool { return fspath.Within(dir, s.Input.Path()) })
	if steps < 0 || kind == Program || isNode(file) { // It lies on another drive, or was found on PATH.
		return []Seen{s}
	}
	// It is `rest` below the directory that lies `steps` above the checkout.
	rest, newStart := strings.TrimPrefix(file[len(oldAbove[steps]):], "/"), newAbove[min(steps, len(newAbove)-1)]
	first, _, _ := strings.Cut(rest, "/")
	isLookup := kind == Stem || kind == Exists
	switch {
	case (isLookup || kind == File) && rest == "": // /home exists above any checkout.
		return nil
	case s.Digest == nothing || ((kind == Dir || kind == Tree) && !m.view.list(file).exists): // no ~/.swcrc
		return append(m.notFoundAbove(Seen{kind.Of(rest), s.Digest}, newStart), s)
	case isLookup && m.endsAtTop(rest): // the config of the checkout that a worktree lies in
		return nil
	case oldAbove[steps] == newStart: // ../shared, from two checkouts side by side
		return []Seen{s}
	case steps == len(oldAbove)-1 && slices.Contains(systemDirs, first): // /etc/localtime
		return []Seen{s}
	}
	return []Seen{{Input: s.Input}}
}

// isNode matches Node's own executable, which packages read to tell the C library.
func isNode(file string) bool { return strings.HasSuffix(file, "/bin/node") }

// Stamps returns those that are of use in the new checkout: the ones of the installed files that the two share.
func (m Mover) Stamps(old Stamps) Stamps {
	maps.DeleteFunc(old, func(file string, _ Stamped) bool {
		return !isNode(file) && (!fspath.Within(m.To.Modules, file) || mayHoldCheckout(file))
	})
	return old
}

// notFoundAbove takes an input with a relative path that led to nothing. It returns those which say the same of start,
// and of each directory above the new checkout that a search from the old one has not passed through.
func (m Mover) notFoundAbove(missing Seen, start string) []Seen {
	kind, rest := missing.Input.Split()
	if m.endsAtTop(rest) {
		return nil
	}
	var list []Seen
	for _, dir := range Ancestors(m.To.Top)[1:] {
		if dir == start || dir == m.From.Top || !fspath.Within(dir, m.From.Top) {
			list = append(list, Seen{kind.Of(join(dir, rest)), missing.Digest})
		}
	}
	return list
}

// endsAtTop reports whether a search upwards for a name ends at the top of the new checkout's repository.
func (m Mover) endsAtTop(name string) bool {
	return m.To.IsRepository && path.Base(name) == name && len(m.view.list(m.To.Top).withStem(name)) > 0
}
