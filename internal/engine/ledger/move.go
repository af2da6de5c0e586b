package ledger

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// ErrDependsOnPlace ends a turn whose set-up came from another checkout, and proved to give something else in this one.
// The next turn runs the set-up again.
var ErrDependsOnPlace = errors.New("the set-up depends on where the project lies")

// moveTo makes the ledger of another checkout that of the view's. Whether a fact holds there, its inputs decide.
func (l *Ledger) moveTo(view *inputs.View) {
	mover := view.NewMover(l.Checkout)
	if mover.From == mover.To {
		return
	}
	dependedOnPlace := l.Setup.DependsOnPlace || l.Setup.globsReachInto(mover.From)
	l.Checkout = checkout.Checkout{}
	clear(l.History.Failures)
	l.History.Told = testrun.Told{}
	results, outlines, stamps := l.takeResults(mover.From.Top), l.Outlines, mover.Stamps(l.Stamps)
	l.Outlines, l.Stamps = nil, nil
	mover.All(l, func(pointer any) bool { return moveInputs(mover, pointer) })
	l.Checkout, l.Outlines, l.Stamps = mover.To, outlines, stamps
	l.Setup.FromElsewhere, l.Setup.DependsOnPlace = true, dependedOnPlace || l.Setup.globsReachInto(mover.To)
	for record, result := range results {
		record.Result = result
	}
	l.renameGroups()
}

// globsReachInto reports whether the checkout's own path may have a say in which files are source.
func (s *Setup) globsReachInto(c checkout.Checkout) bool {
	return s.Config != nil && s.Config.Abilities.GlobsMatchAnywhere &&
		slices.ContainsFunc(slices.Concat(s.Config.Coverage.Include, s.Config.Coverage.Exclude), c.CouldMatch)
}

// takeResults keeps the results from being moved, since a test's name may look like a path. A record in which one does
// is dropped.
func (l *Ledger) takeResults(top string) map[*Record][]byte {
	results := map[*Record][]byte{}
	for spec, records := range l.Records {
		l.Records[spec] = sets.Filter(records, func(r *Record) bool { return !bytes.Contains(r.Result, []byte(top)) })
		for _, r := range l.Records[spec] {
			results[r], r.Result = r.Result, nil
		}
	}
	return results
}

func moveInputs(mover inputs.Mover, pointer any) bool {
	switch given := pointer.(type) {
	case *[]inputs.Seen:
		*given = mover.Seen(*given)
	case *map[inputs.Input]inputs.Digest:
		moved := map[inputs.Input]inputs.Digest{}
		for in, digest := range *given {
			for _, s := range mover.Seen([]inputs.Seen{{Input: in, Digest: digest}}) {
				if known, isKnown := moved[s.Input]; isKnown && known != s.Digest {
					s.Digest = 0
				}
				moved[s.Input] = s.Digest
			}
		}
		*given = moved
	default:
		return false
	}
	return true
}

// renameGroups names each group by what it holds now.
func (l *Ledger) renameGroups() {
	old := maps.Clone(l.Groups)
	clear(l.Groups)
	rename := sets.Memoize(func(id inputs.Digest) inputs.Digest { return l.AddGroup(old[id]) })
	for _, records := range l.Records {
		for _, r := range records {
			r.Groups = sets.Map(r.Groups, rename)
		}
	}
	for environment, ids := range l.Setup.Preloads {
		l.Setup.Preloads[environment] = sets.Map(ids, rename)
	}
}

// Borrow returns another ledger's records of a test file, and takes in what they refer to.
func (l *Ledger) Borrow(other *Ledger, spec testrun.Spec) []*Record {
	records := sets.Filter(other.Records[spec], func(r *Record) bool { return r.Began > l.ForgotAt })
	for _, r := range records {
		for _, id := range r.Groups {
			l.Groups[id] = other.Groups[id]
		}
		for _, id := range r.Loads {
			load := other.Loads[id]
			l.Loads[id] = load
			if outline, has := other.Outlines[load.Code]; has {
				l.Outlines[load.Code] = outline
			}
		}
	}
	return records
}
