// Package carry compares two versions of a module function by function, and moves the hits that a test made in
// the old one to the new, provided that it never entered a function that changed. Positions are offsets into the
// transformed code. The driver makes the outlines, with Vite's parser.
package carry

import (
	"cmp"
	"slices"
)

// Region is a module's top level, or the body of a function.
type Region struct {
	Start int `json:"start"`
	End   int `json:"end"`
	// Shape is a digest of the syntax, without positions, comments or the bodies of functions.
	Shape string `json:"shape"`
	// Anchors are the starts and ends of the syntax nodes. Regions of one shape list them in the same order.
	Anchors []int     `json:"anchors"`
	Bodies  []*Region `json:"bodies"`
}

type span struct{ start, end int }

func (s span) contains(other span) bool { return s.start <= other.start && other.end <= s.end }

// anchor is a position in the old code, with the first and last that it has in the new. They differ where white
// space has come between the end of one node and the start of the next.
type anchor struct{ old, first, last int }

// Edit is the difference between two outlines.
type Edit struct {
	anchors []anchor
	// changed are the bodies, in the old code, whose shape is new.
	changed []span
}

// Compare returns the edit from before to after, or false if it does not lie wholly inside function bodies.
func Compare(before, after *Region) (*Edit, bool) {
	if !sameShape(before, after) {
		return nil, false
	}
	edit := &Edit{}
	edit.pair(before, after)
	slices.SortFunc(edit.anchors, func(a, b anchor) int { return cmp.Or(a.old-b.old, a.first-b.first) })
	merged := edit.anchors[:0]
	for _, a := range edit.anchors {
		last := len(merged) - 1
		switch {
		case last >= 0 && a.first < merged[last].last:
			return nil, false
		case last >= 0 && merged[last].old == a.old:
			merged[last].last = a.last
		default:
			merged = append(merged, a)
		}
	}
	edit.anchors = merged
	if len(merged) == 0 {
		return nil, false
	}
	return edit, true
}

func sameShape(a, b *Region) bool {
	return a.Shape == b.Shape && len(a.Anchors) == len(b.Anchors) && len(a.Bodies) == len(b.Bodies)
}

func (e *Edit) pair(before, after *Region) {
	if !sameShape(before, after) {
		e.changed = append(e.changed, span{before.Start, before.End})
		return
	}
	for i, old := range before.Anchors {
		e.anchors = append(e.anchors, anchor{old, after.Anchors[i], after.Anchors[i]})
	}
	for i, body := range before.Bodies {
		e.pair(body, after.Bodies[i])
	}
}

// move returns the new place of the start or the end of a range, and whether that is certain. Between two anchors
// only the order is certain, unless their distance is as it was.
func (e *Edit) move(at int, isEnd bool) (moved int, exact bool) {
	i, found := slices.BinarySearchFunc(e.anchors, at, func(a anchor, at int) int { return a.old - at })
	switch {
	case found && isEnd:
		return e.anchors[i].first, true
	case found:
		return e.anchors[i].last, true
	case i == 0:
		return at, true
	}
	previous := e.anchors[i-1]
	moved = previous.last + at - previous.old
	if i == len(e.anchors) {
		return moved, true
	}
	next := e.anchors[i]
	return min(moved, next.first), next.first-previous.last == next.old-previous.old
}
