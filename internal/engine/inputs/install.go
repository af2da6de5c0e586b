package inputs

import (
	"io"
	"os"
	"slices"
	"strings"
)

// versionFiles say which Node a version manager's shim starts.
var versionFiles = []string{".nvmrc", ".node-version", ".tool-versions", "mise.toml", ".mise.toml"}

// installRecords are the package managers' accounts of what they put in node_modules. None holds a date.
var installRecords = []string{".package-lock.json", ".pnpm/lock.yaml", ".yarn-state.yml", ".yarn-integrity"}

func (v *View) install(dir string) observation {
	o := v.above(Install, dir)
	for _, e := range v.unshadowed(dir) {
		switch name := join(dir, e.name); {
		case e.name == "node_modules":
			o = v.withPackages(o, name)
		case e.name == "package.json" || slices.Contains(versionFiles, e.name):
			o = o.and(v.named(name)).and(v.file(name))
		}
	}
	return o
}

func isPackage(e entry) bool { return !strings.HasPrefix(e.name, ".") }

// withPackages adds the packages in a node_modules directory to o. One that holds only Vite's scratch files adds
// nothing, since Vite makes it by itself.
func (v *View) withPackages(o observation, dir string) observation {
	l := v.list(dir)
	if !slices.ContainsFunc(l.entries, isPackage) {
		return o
	}
	for _, e := range l.entries {
		switch {
		case strings.HasPrefix(e.name, "@"):
			o = o.and(v.observe(Dir.Of(join(dir, e.name))))
		case isPackage(e):
			o = o.and(observation{digest: e.digest(), since: l.since})
		}
	}
	for _, name := range installRecords {
		if record := join(v.Real(dir), name); v.file(record).proof != 0 {
			o = o.and(v.file(record))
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
