package turn

import (
	"maps"
	"slices"
	"sync"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// Footprint tells whoever watches the project where a save would matter, and which changes were the turn's own.
type Footprint struct {
	// Read are the folders of the files that the answer rests on, and Listed those whose names it rests on.
	Read, Listed []string
	// Complete is set if it is known to rest on no other.
	Complete bool
	// Written are the paths that the set-up and the tests were seen to write. A directory stands for all in it.
	Written []string
	// WritesUnseen is set if one of them did something that no probe follows, and so may have written others.
	WritesUnseen bool
	// Perishable is set if a result rests on what Holds cannot check: the date, or where no probe follows.
	Perishable bool
	// Holds reports whether all that the answer rests on is as it was, but for the date, and no test has been seen to
	// fail since. It needs no turn.
	Holds func() bool
}

// Wrote reports whether a file is among what was seen to be written.
func (f Footprint) Wrote(file string) bool {
	return slices.ContainsFunc(f.Written, func(written string) bool { return fspath.Within(written, file) })
}

// Footprint must be called after [Turn.Finish].
func (t *Turn) Footprint() Footprint {
	bySomeoneElse := func(file string) bool { return !t.Wrote(file) }
	overtaken := len(t.Saved()) > 0 || slices.ContainsFunc(t.changes.Invalidated, bySomeoneElse)
	view, views := t.view, append(slices.Clip(t.changes.earlier), t.view)
	if t.Disturbed() {
		view = view.Later()
	}
	var observed []inputs.Input
	folders := inputs.Folders{Read: map[string]bool{}, Listed: map[string]bool{}}
	for _, each := range views {
		observed = slices.AppendSeq(observed, each.Observed())
		each.AddFolders(folders)
	}
	f := Footprint{
		Read: slices.Sorted(maps.Keys(folders.Read)), Listed: slices.Sorted(maps.Keys(folders.Listed)),
		Complete: !t.changes.readsUnseen && !t.changes.WritesUnseen && !t.runs.setupFailed &&
			t.Ledger.Setup.Opaque == "" && !slices.ContainsFunc(views, (*inputs.View).MetUntracked),
		Written: t.changes.Written, WritesUnseen: t.changes.WritesUnseen, Perishable: t.changes.WritesUnseen,
	}
	seen := map[inputs.Input]inputs.Digest{}
	for _, in := range observed {
		if in == inputs.Clock.Of("") {
			f.Perishable = true
		} else {
			seen[in] = view.Digest(in)
		}
	}
	stamps, failures, logged := maps.Clone(t.Ledger.Stamps), t.Failures, t.Failures.Version()
	blank := view.Apart(nil)
	var usingStamps sync.Mutex
	f.Holds = func() bool {
		usingStamps.Lock()
		defer usingStamps.Unlock()
		return !overtaken && slices.Equal(logged, failures.Version()) && blank.Apart(stamps).FirstChangeIn(seen) == ""
	}
	return f
}
