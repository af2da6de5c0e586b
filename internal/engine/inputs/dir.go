package inputs

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

type entry struct {
	name  string
	isDir bool   // false for a link to a directory
	link  string // where a symbolic link points
}

func (e entry) digest() Digest {
	if e.isDir {
		return Sum(e.name, "/")
	}
	return Sum(e.name, e.link)
}

type listing struct {
	exists  bool
	entries []entry
	// since is a time from which it has held just these entries, and absentSince one from which it has lacked any other.
	since, absentSince time.Time
	// byStem has each entry under its name and under its name less the extension, in lower case, since file
	// systems may ignore case.
	byStem map[string][]entry
}

// join is path.Join that keeps the two slashes at the start of a UNC path. On Windows, filepath.Join alone puts no
// slash after a colon, and Vite looks for paths such as C:/app/C:/app.
func join(dir string, rest ...string) string {
	return filepath.ToSlash(filepath.Join(strings.TrimSuffix(dir, "/")+"/", path.Join(rest...)))
}

func parentOf(name string) (dir, base string, ok bool) {
	dir, base = path.Split(strings.TrimSuffix(name, "/"))
	if strings.Count(dir, "/") > 1 {
		dir = dir[:len(dir)-1]
	}
	return dir, base, dir != "" && dir != "//"
}

func (v *View) list(dir string) *listing {
	if len(dir) > 1 && !strings.HasSuffix(dir, ":/") {
		dir = strings.TrimSuffix(dir, "/")
	}
	if l, ok := v.listings[dir]; ok {
		return l
	}
	l := &listing{}
	v.listings[dir] = l
	found, err := os.ReadDir(dir)
	meta, statErr := stat(dir)
	if err != nil || statErr != nil {
		if parent, _, ok := parentOf(dir); ok {
			l.since = v.list(parent).absentSince
			l.absentSince = l.since
		}
		return l
	}
	l.exists, l.since = true, earlier(meta.quietSince(), time.Now())
	// Other programs are always adding to the likes of /tmp and the home directory, which says nothing of any one name.
	if dir == v.checkout.Root || !fspath.Within(dir, v.checkout.Root) {
		l.absentSince = l.since
	}
	for _, f := range found {
		e := entry{name: f.Name(), isDir: f.IsDir()}
		if e.isDir && strings.HasSuffix(v.hidden, e.name) && join(dir, e.name) == v.hidden {
			continue
		}
		if f.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			target, _ := os.Readlink(join(dir, e.name)) // What cannot be read as a link counts as a file.
			e.link = v.portable(target)
		}
		l.entries = append(l.entries, e)
	}
	return l
}

func (l *listing) observe(entries []entry, keep func(entry) bool) observation {
	o := observation{digest: Sum("entries"), since: l.absentSince}
	for _, e := range entries {
		if keep(e) {
			o.digest, o.since = o.digest.And(e.digest()), l.since
		}
	}
	return o
}

func (l *listing) digestOf(keep func(entry) bool) observation {
	if !l.exists {
		return observation{digest: Sum("missing"), since: l.since}
	}
	return l.observe(l.entries, keep)
}

func (l *listing) withStem(stem string) []entry {
	if l.byStem == nil {
		l.byStem = make(map[string][]entry, 2*len(l.entries))
		for _, e := range l.entries {
			name := strings.ToLower(e.name)
			l.byStem[name] = append(l.byStem[name], e)
			if stem := stemOf(name); stem != name {
				l.byStem[stem] = append(l.byStem[stem], e)
			}
		}
	}
	return l.byStem[strings.ToLower(stem)]
}

func (v *View) stem(name string) observation {
	dir, base, _ := parentOf(name)
	l := v.list(dir)
	// The checkout is there under whatever name.
	o := l.observe(l.withStem(base), func(e entry) bool { return name != v.checkout.Top || e.name != base })
	o = o.and(v.detour(dir))
	for _, e := range l.withStem(base) {
		if e.link != "" {
			o = o.and(v.detour(join(dir, e.name)))
		}
	}
	return o
}

func (v *View) exists(name string) observation {
	if strings.TrimSuffix(name, "/") == v.checkout.Top {
		return observation{digest: Sum("directory")}
	}
	dir, base, _ := parentOf(name)
	l := v.list(dir)
	o := l.observe(l.withStem(base), func(e entry) bool { return strings.EqualFold(e.name, base) })
	return o.and(v.detour(name))
}

// Files returns the files below dir, in order, but for those in node_modules and .git. It follows links to
// files, and not those to directories.
func (v *View) Files(dir string) []string {
	var files []string
	v.walk(dir, func(name string, e entry, _ *listing) {
		if e.link != "" {
			if info, err := os.Stat(name); err != nil || info.IsDir() {
				return
			}
		}
		if !e.isDir {
			files = append(files, name)
		}
	})
	return files
}

// isForeign reports whether a directory holds none of the project's own files.
func isForeign(name string) bool { return name == "node_modules" || name == ".git" }

func (v *View) walk(dir string, visit func(name string, e entry, in *listing)) {
	l := v.list(dir)
	for _, e := range l.entries {
		if isForeign(e.name) {
			continue
		}
		name := join(dir, e.name)
		visit(name, e, l)
		if e.isDir {
			v.walk(name, visit)
		}
	}
}

func (v *View) namedAnywhere(stem string) observation {
	if v.byStem == nil {
		v.byStem = map[string]observation{}
		v.walk(v.checkout.Root, func(name string, e entry, in *listing) {
			key := strings.ToLower(stemOf(e.name))
			v.byStem[key] = v.byStem[key].and(observation{digest: Sum(v.portable(name)), since: in.since})
		})
	}
	return v.byStem[strings.ToLower(stem)].and(observation{})
}

// mostInTree bounds the files of a tree; a larger one is not tracked. It also ends a cycle of links.
const mostInTree = 20_000

// tree follows links, as a copy or a recursive listing may.
func (v *View) tree(top string, ownFilesOnly bool) observation {
	o, count := v.file(top), 0
	dirs := []string{top}
	for next := 0; next < len(dirs) && count <= mostInTree; next++ {
		dir := dirs[next]
		o = o.and(v.observe(Dir.Of(dir)))
		for _, e := range v.list(dir).entries {
			name := join(dir, e.name)
			switch count++; {
			case ownFilesOnly && isForeign(e.name):
			case e.isDir || (e.link != "" && v.list(name).exists):
				dirs = append(dirs, name)
			default:
				o = o.and(v.file(name)).and(v.mode(name))
			}
		}
	}
	o.untracked = o.untracked || count > mostInTree
	return o
}
