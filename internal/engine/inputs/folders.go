package inputs

import (
	"slices"
	"strings"
)

// Folders says where a view has looked, and so where a change could change what it has seen.
type Folders struct {
	// Read hold the files that it has looked at, or for. Of the Listed it has taken the names.
	Read, Listed map[string]bool
}

// AddFolders adds the folders in which the view has looked, both as they were named and with links followed.
func (v *View) AddFolders(to Folders) {
	addFile := func(name string) {
		dir, _, _ := parentOf(name)
		to.Read[dir] = true
		if pkg, _ := PackageOf(v.Real(dir) + "/"); pkg == "" { // The many files of packages are spared a look each.
			realDir, _, _ := parentOf(v.Real(name))
			to.Read[v.Real(dir)], to.Read[realDir] = true, true
		}
	}
	addDir := func(dir string) { to.Listed[dir], to.Listed[v.realDir(dir)] = true, true }
	for name := range v.files {
		addFile(name)
	}
	for dir := range v.listings {
		addDir(dir)
	}
	for in := range v.observed {
		if kind, name := in.Split(); slices.Contains([]Kind{Stamp, Mode, Absent, Program}, kind) {
			addFile(name)
			addDir(name) // The times of a directory follow the names in it.
		}
	}
}

// realDir is [View.Real], without asking the system what the listings tell. A glob may list thousands of folders.
func (v *View) realDir(dir string) string {
	if parent, base, ok := parentOf(dir); ok && v.listings[parent] != nil {
		entries := v.listings[parent].entries
		at, found := slices.BinarySearchFunc(entries, base, func(e entry, name string) int {
			return strings.Compare(e.name, name)
		})
		if found && entries[at].isDir && v.realDir(parent) == parent {
			return dir
		}
	}
	return v.Real(dir)
}

// MetUntracked reports whether the view has looked at a path, or at something unknown, that has no digest.
func (v *View) MetUntracked() bool {
	for in, o := range v.observed {
		if kind, _ := in.Split(); o.untracked && (kind == Unknown || in.Path() != "") {
			return true
		}
	}
	return false
}
