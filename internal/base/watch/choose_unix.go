//go:build unix

package watch

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A need is how much an [Interest] cares for a folder.
type need int

const (
	needNothing need = iota
	needNames        // a file's coming or going there matters
	needUnknown      // anything there may matter
	needFiles        // a file in or below it is read
)

// needs tells the need for each folder. Each folder is needed at least as much as those below it, since they move with
// it.
type needs struct {
	known   map[string]need
	atLeast need
}

func needsOf(root string, interest Interest) needs {
	n := needs{known: map[string]need{}}
	if !interest.Complete {
		n.atLeast = needUnknown
	}
	raise := func(to need, dirs ...string) {
		for _, dir := range dirs {
			for key := fold(dir); n.known[key] < to; key = filepath.Dir(key) {
				n.known[key] = to
			}
		}
	}
	raise(needFiles, root)
	raise(needFiles, interest.Read...)
	raise(needNames, interest.Listed...)
	return n
}

func (n needs) of(dir string) need { return max(n.known[fold(dir)], n.atLeast) }

// fold makes one key of the spellings that macOS takes for the same name.
func fold(path string) string { return strings.ToLower(norm.NFC.String(filepath.Clean(path))) }

// A method is how the changes in one folder are learnt of.
type method int

const (
	unwatched method = iota
	byEvents
	byPollingNames // the folder's own time tells when to list it again
	byPollingFiles // each file's time is looked at
)

// A folder is one that exists, with the number of the system's watches or descriptors that its events would take.
type folder struct {
	path string
	cost int
}

// choose returns the method for each of the folders that is needed. They come before those that they hold.
//
// A folder with a file that is read gets events, at any cost. The others form branches off those. The cheapest branches
// get events too, for as long as the allowance lasts, and the rest are polled: these are the likes of .next and Pods.
func choose(folders []folder, needs needs, allowance int) map[string]method {
	methods := map[string]method{}
	branchOf, costs := map[string]string{}, map[string]int{}
	for _, f := range folders {
		switch needs.of(f.path) {
		case needNothing:
			continue
		case needFiles:
			methods[f.path] = byEvents
			continue
		case needNames:
			methods[f.path] = byPollingNames
		case needUnknown:
			methods[f.path] = byPollingFiles
		}
		branchOf[f.path] = cmp.Or(branchOf[filepath.Dir(f.path)], f.path)
		costs[branchOf[f.path]] += f.cost
	}
	cheaper := func(a, b string) int { return cmp.Or(cmp.Compare(costs[a], costs[b]), cmp.Compare(a, b)) }
	afforded := map[string]bool{}
	for _, branch := range slices.SortedFunc(maps.Keys(costs), cheaper) {
		allowance -= costs[branch]
		afforded[branch] = allowance >= 0
	}
	for path, branch := range branchOf {
		if afforded[branch] {
			methods[path] = byEvents
		}
	}
	return methods
}
