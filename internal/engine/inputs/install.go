package inputs

import (
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
)

// versionFiles say which Node a version manager's shim starts.
var versionFiles = []string{".nvmrc", ".node-version", ".tool-versions", "mise.toml", ".mise.toml"}

// installRecords are the package managers' accounts of what they put in node_modules. None holds a date.
var installRecords = []string{".package-lock.json", ".pnpm/lock.yaml", ".yarn-state.yml", ".yarn-integrity"}

func (v *View) install(dir string) observation {
	o := v.above(Install, dir)
	for _, e := range v.unshadowed(dir) {
		switch name := join(dir, e.name); {
		case e.name == "node_modules" && v.holdsPackages(name):
			o = o.and(v.packagesIn(name))
			for _, base := range installRecords {
				if record := v.file(join(v.Real(name), base)); record.isFile() {
					o = o.and(record)
				}
			}
		case e.name == "package.json" || slices.Contains(versionFiles, e.name):
			o = o.and(v.named(name)).and(v.file(name))
		}
	}
	return o
}

func (v *View) packages(dir string) observation {
	o := v.above(Packages, dir)
	for _, e := range v.unshadowed(dir) {
		if name := join(dir, e.name); e.name == "node_modules" && v.holdsPackages(name) {
			o = o.and(v.packagesIn(name))
		}
	}
	return o
}

func (v *View) ownPackages(dir string) observation {
	if modules := join(dir, "node_modules"); v.holdsPackages(modules) {
		return v.named(v.Real(modules))
	}
	return observation{digest: Sum("none")}
}

func isPackage(e entry) bool { return !strings.HasPrefix(e.name, ".") }

// holdsPackages is false for a node_modules with only Vite's scratch files, which Vite makes by itself.
func (v *View) holdsPackages(dir string) bool {
	return slices.ContainsFunc(v.list(dir).entries, isPackage)
}

// packagesIn observes the packages in a node_modules or in one of its scopes. A link counts by where it leads: through
// another checkout's node_modules, that of a workspace package leads into that checkout.
func (v *View) packagesIn(dir string) observation {
	l := v.list(dir)
	o := observation{since: l.since}
	for _, e := range sets.Filter(l.entries, isPackage) {
		switch name := join(dir, e.name); {
		case strings.HasPrefix(e.name, "@") && !strings.HasPrefix(path.Base(dir), "@"):
			o = o.and(observation{digest: Sum(e.name)}).and(v.packagesIn(name))
		case e.link != "":
			o = o.and(observation{digest: Sum(e.name)}).and(v.named(v.Real(name)))
		default:
			o = o.and(observation{digest: e.digest()})
		}
	}
	return o
}

// Dependency is the input that says which installed package a name stands for in a directory, if any.
func Dependency(dir, name string) Input { return dependency.Of(dir + "\x00" + name) }

func (v *View) dependency(query string) observation {
	dir, name, _ := strings.Cut(query, "\x00")
	if len(v.list(dir).withStem("node_modules")) > 0 {
		place := join(dir, "node_modules", name)
		parent, base, _ := parentOf(place)
		l := v.list(parent)
		if slices.ContainsFunc(l.withStem(base), func(e entry) bool { return e.name == base }) {
			return observation{digest: Sum(v.portable(v.Real(place))), since: l.since}
		}
	}
	if parent, _, ok := parentOf(dir); ok {
		return v.observe(Dependency(parent, name))
	}
	return observation{digest: Sum("not installed")}
}

// OfProgram returns a digest of an executable's size and ends, which hold its build id. It costs far less than one of
// all of it. It is zero if the file cannot be read.
func OfProgram(name string) Digest {
	const end = 64 << 10
	file, err := os.Open(name)
	if err != nil {
		return 0
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return 0
	}
	head, tail := make([]byte, min(size, end)), make([]byte, min(size, end))
	if _, err := file.ReadAt(head, 0); err != nil {
		return 0
	}
	if _, err := file.ReadAt(tail, size-int64(len(tail))); err != nil {
		return 0
	}
	return Sum(head, tail).And(Digest(size))
}
