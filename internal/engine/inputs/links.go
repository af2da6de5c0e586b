package inputs

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

// Real returns a path with its links followed, as far as it exists.
func (v *View) Real(name string) string {
	followed, ok := v.real[name]
	if ok {
		return followed
	}
	followed = name
	if dir, base, ok := parentOf(name); ok {
		followed = join(v.Real(dir), base)
	}
	if info, err := os.Lstat(followed); err == nil && info.Mode()&(os.ModeSymlink|os.ModeIrregular) != 0 {
		v.real[name] = followed // This ends a cycle of links.
		followed = v.follow(followed)
	}
	v.real[name] = followed
	return followed
}

// follow takes a link in a directory that has none in its own path.
func (v *View) follow(link string) string {
	target, err := os.Readlink(link)
	if err != nil {
		return link
	}
	// After a name, which may be a link, only the system knows where .. leads.
	if strings.Contains(strings.TrimLeft(filepath.ToSlash(target), "./"), "..") || runtime.GOOS == "windows" {
		followed, _ := fspath.Follow(link)
		return cmp.Or(filepath.ToSlash(followed), link)
	}
	return v.Real(fspath.From(path.Dir(link), target))
}

// detour observes where a path leads, if links take it elsewhere.
func (v *View) detour(name string) observation {
	if followed := v.Real(name); followed != name {
		return v.named(followed)
	}
	return observation{}
}

func (v *View) links(dir string) observation {
	o := observation{digest: Sum("links")}.and(v.detour(dir))
	v.walk(v.Real(dir), func(name string, e entry, in *listing) {
		if e.link != "" {
			o = o.and(observation{digest: Sum(v.portable(name), v.portable(v.Real(name))), since: in.since})
		}
	})
	return o
}
