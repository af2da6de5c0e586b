package inputs

import (
	"os"
	"path/filepath"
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
		if target, err := filepath.EvalSymlinks(followed); err == nil {
			followed = filepath.ToSlash(target)
		}
	}
	v.real[name] = followed
	return followed
}

// detour observes where a path leads, if links take it elsewhere.
func (v *View) detour(name string) observation {
	if followed := v.Real(name); followed != name {
		return observation{digest: Sum(followed)}
	}
	return observation{}
}

func (v *View) links(dir string) observation {
	o := observation{digest: Sum("links")}.and(v.detour(dir))
	v.walk(v.Real(dir), func(name string, e entry, in *listing) {
		if e.link != "" {
			o = o.and(observation{digest: Sum(name, v.Real(name)), since: in.since})
		}
	})
	return o
}
