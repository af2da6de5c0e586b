package carry

import "slices"

// Kind says what a Unit counts.
type Kind string

// The first two are V8's; the others are the counters of istanbul's instrumenter.
const (
	Function        Kind = "function" // a function's calls
	Blocks          Kind = "blocks"   // the same, followed by its blocks
	StatementCount  Kind = "s"
	FunctionCount   Kind = "f" // spans the body alone
	BranchArmCounts Kind = "b"
)

// Unit is a function that V8 reported, or a counter.
type Unit struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name,omitempty"`
	// Spans are triples of start, end and count. The first is that of the whole unit.
	Spans []int `json:"spans"`
}

func (u Unit) whole() span { return span{u.Spans[0], u.Spans[1]} }

// Ran reports whether any of the unit's counts is above zero.
func (u Unit) Ran() bool {
	for i := 2; i < len(u.Spans); i += 3 {
		if u.Spans[i] > 0 {
			return true
		}
	}
	return false
}

// encloses reports whether body can run only if the function u does. The body of `a => b => c` is itself a function
// to V8, which says nothing of the outer one.
func (u Unit) encloses(body span) bool {
	if u.Kind == FunctionCount {
		return u.whole().contains(body)
	}
	return (u.Kind == Function || u.Kind == Blocks) && u.whole().contains(body) && u.Spans[0] < body.start
}

// Carry returns the hits that the same run would make in the new code. It returns false if the run may have entered
// a changed function, or if a function or a counter has no certain new place.
func (e *Edit) Carry(units []Unit) ([]Unit, bool) {
	if slices.ContainsFunc(e.changed, func(body span) bool { return entered(units, body) }) {
		return nil, false
	}
	carried := make([]Unit, 0, len(units))
	for _, unit := range units {
		if slices.ContainsFunc(
			e.changed,
			func(body span) bool { return body.contains(unit.whole()) && !unit.encloses(body) },
		) {
			continue
		}
		moved, ok := e.moveUnit(unit)
		if !ok {
			return nil, false
		}
		carried = append(carried, moved)
	}
	return carried, true
}

// entered is true unless the innermost function around body is on record as never called.
func entered(units []Unit, body span) bool {
	var innermost *Unit
	for i, unit := range units {
		if body.contains(unit.whole()) && unit.Ran() {
			return true
		}
		if unit.encloses(body) && (innermost == nil || innermost.whole().contains(unit.whole())) {
			innermost = &units[i]
		}
	}
	return innermost == nil || innermost.Ran()
}

func (e *Edit) moveUnit(unit Unit) (Unit, bool) {
	spans := slices.Clone(unit.Spans)
	for i := 0; i < len(spans); i += 3 {
		start, exactStart := e.move(spans[i], false)
		end, exactEnd := e.move(spans[i+1], true)
		// Units are merged by their own range. V8's blocks are only ever looked up at the start of a node.
		if i == 0 && (!exactStart || !exactEnd) {
			return unit, false
		}
		spans[i], spans[i+1] = start, max(start, end)
	}
	unit.Spans = spans
	return unit, true
}
