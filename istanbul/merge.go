package istanbul

import (
	"math"
	"slices"
)

// Merge returns the coverage of two runs over one file, as istanbul-lib-coverage 3.2 merges it for Vitest 3 and 4.
// It changes neither argument, and may return one of them.
//
// Items at the same place add up. An item that only one run knows also gets the hits of its nearest container in
// the other. EndOfLine counts as the Infinity that it was while Vitest ran, not as the null of the JSON.
func Merge(a, b *File) *File { return merge(a, b, false) }

// MergeAligned merges as Vitest 5 does. It differs from Merge in one rule: an item that runs to EndOfLine is the
// same item as the only one in the other run that has its start and its last line.
func MergeAligned(a, b *File) *File { return merge(a, b, true) }

func merge(a, b *File, align bool) *File {
	switch {
	case b.Placeholder:
		return a
	case a.Placeholder:
		return b
	}
	return &File{
		Path:       a.Path,
		SourceMap:  a.SourceMap,
		Statements: mergeItems(a.Statements, b.Statements, align),
		Functions:  mergeItems(a.Functions, b.Functions, align),
		Branches:   mergeItems(a.Branches, b.Branches, align),
	}
}

// item is a statement, a function or a branch.
type item[T any] interface {
	key() Range    // equal in two runs for the same item
	extent() Range // decides what contains it
	plus(other T) T
	withHitsOf(other T) T
}

func (s Statement) key() Range                       { return s.Range }
func (s Statement) extent() Range                    { return s.Range }
func (s Statement) plus(o Statement) Statement       { s.Hits += o.Hits; return s }
func (s Statement) withHitsOf(o Statement) Statement { s.Hits = o.Hits; return s }

func (f Function) key() Range                     { return f.Loc }
func (f Function) extent() Range                  { return f.Loc }
func (f Function) plus(o Function) Function       { f.Hits += o.Hits; return f }
func (f Function) withHitsOf(o Function) Function { f.Hits = o.Hits; return f }

func (b Branch) extent() Range { return b.Loc }

func (b Branch) key() Range {
	if len(b.Arms) == 0 {
		return b.Loc
	}
	return b.Arms[0].Range
}

func (b Branch) plus(o Branch) Branch {
	b.Arms = slices.Clone(b.Arms)
	for i := range min(len(b.Arms), len(o.Arms)) {
		b.Arms[i].Hits += o.Arms[i].Hits
	}
	return b
}

func (b Branch) withHitsOf(o Branch) Branch {
	hits := make([]int64, len(o.Arms))
	for i, arm := range o.Arms {
		hits[i] = arm.Hits
	}
	b.Arms = slices.Clone(b.Arms)
	b.setHits(hits)
	return b
}

func mergeItems[T item[T]](a, b []T, align bool) []T {
	left, right := keyItems(a), keyItems(b)
	if align {
		left = left.alignedTo(right)
		right = right.alignedTo(left)
	}
	merged := slices.Grow(left.items, max(0, len(right.items)-len(left.items)))
	var onlyLeft, onlyRight []int
	for i, it := range merged {
		if at, shared := right.at[it.key()]; shared {
			merged[i] = it.plus(right.items[at])
		} else {
			onlyLeft = append(onlyLeft, i)
		}
	}
	for _, it := range right.items {
		if _, shared := left.at[it.key()]; !shared {
			onlyRight = append(onlyRight, len(merged))
			merged = append(merged, it)
		}
	}
	addContainerHits(merged, onlyLeft, b)
	addContainerHits(merged, onlyRight, a)
	return merged
}

// keyed behaves as the JavaScript object that istanbul uses: a repeated key keeps its first place and its last value.
type keyed[T item[T]] struct {
	items []T
	at    map[Range]int
}

func keyItems[T item[T]](items []T) keyed[T] {
	k := keyed[T]{make([]T, 0, len(items)), make(map[Range]int, len(items))}
	for _, it := range items {
		if at, seen := k.at[it.key()]; seen {
			k.items[at] = it
			continue
		}
		k.at[it.key()] = len(k.items)
		k.items = append(k.items, it)
	}
	return k
}

func (k keyed[T]) has(key Range) bool {
	_, found := k.at[key]
	return found
}

// alignedTo moves each item that runs to EndOfLine onto its one counterpart in other.
func (k keyed[T]) alignedTo(other keyed[T]) keyed[T] {
	counterparts := make(map[Range][]T, len(other.items))
	for _, it := range other.items {
		open := it.key()
		open.End.Column = EndOfLine
		counterparts[open] = append(counterparts[open], it)
	}
	items := slices.Clone(k.items)
	for i, it := range items {
		if found := counterparts[it.key()]; len(found) == 1 && !k.has(found[0].key()) {
			items[i] = found[0].withHitsOf(it)
		}
	}
	return keyItems(items)
}

// addContainerHits gives each of the chosen items the hits of its nearest container among others.
// It sweeps both in source order, so that an item meets only the containers that are open where it starts.
func addContainerHits[T item[T]](items []T, chosen []int, others []T) {
	if len(chosen) == 0 {
		return
	}
	byStart := func(of []T) func(i, j int) int {
		return func(i, j int) int { return of[i].extent().Start.Compare(of[j].extent().Start) }
	}
	all := make([]int, len(others))
	for i := range all {
		all[i] = i
	}
	ahead := slices.SortedFunc(slices.Values(all), byStart(others))
	slices.SortFunc(chosen, byStart(items))

	var open []int
	for _, i := range chosen {
		extent := items[i].extent()
		for len(ahead) > 0 && others[ahead[0]].extent().Start.Compare(extent.Start) <= 0 {
			open, ahead = append(open, ahead[0]), ahead[1:]
		}
		open = slices.DeleteFunc(open, func(j int) bool { return others[j].extent().End.Compare(extent.Start) < 0 })
		slices.Sort(open)
		candidates := open
		if extent.End.Compare(extent.Start) < 0 { // a source map can turn a range around
			candidates = all
		}
		if nearest := nearestContainer(extent, others, candidates); nearest >= 0 {
			items[i] = items[i].plus(others[nearest])
		}
	}
}

// nearestContainer returns -1 if there is none. Istanbul's "nearer" is no total order, so the candidates must be
// in the file's own order.
func nearestContainer[T item[T]](inner Range, others []T, candidates []int) int {
	nearest := -1
	var before, after distance
	for _, i := range candidates {
		outer := others[i].extent()
		if !outer.Contains(inner) {
			continue
		}
		b, a := between(outer.Start, inner.Start), between(inner.End, outer.End)
		if nearest < 0 || b.nearer(before) || a.nearer(after) {
			nearest, before, after = i, b, a
		}
	}
	return nearest
}

// distance is in floating point because, between two ends of line, JavaScript gets NaN, which is never nearer.
type distance struct{ lines, columns float64 }

func between(from, to Position) distance {
	column := func(p Position) float64 {
		if p.Column == EndOfLine {
			return math.Inf(1)
		}
		return float64(p.Column)
	}
	return distance{float64(to.Line - from.Line), column(to) - column(from)}
}

func (d distance) nearer(than distance) bool {
	return d.lines < than.lines || d.lines == 0 && d.columns < than.columns
}
