package gaps

import (
	"cmp"
	"slices"
	"strings"
)

// mostCalls is the longest way in that is worth reading.
const mostCalls = 5

// way leads from an export down to a declaration. Each use lies in the declaration that the use before it names.
type way struct {
	found bool
	uses  []int
}

// addWayIn says how a test gets to the function that a gap is, or lies in.
func (r *reader) addWayIn(gap *Gap, f *function) {
	gap.Export = gap.Entry
	if f == nil || f.synthetic {
		return
	}
	inside := r.Find(f.body.from)
	w := r.wayTo(r.declarationAt(inside))
	if !w.found {
		return
	}
	path, alias := append(slices.Clone(w.uses), inside), ""
	if listed := path[0]; len(path) > 1 && r.isListed(listed) {
		if path = path[1:]; r.Is(listed+1, "as") && !r.Is(listed+2, "default") {
			alias = r.phrase(listed+2, listed+2)
		}
	}
	start, name := r.nameAround(path[0])
	if gap.Export = cmp.Or(alias, name, gap.Entry); alias != "" {
		start += ", exported as " + alias
	}
	steps := []string{start}
	for _, use := range path[:len(path)-1] {
		steps = append(steps, r.wordUse(use))
	}
	if last := len(steps) - 1; repeats(strings.Trim(steps[last], "`"), cmp.Or(gap.Function, gap.Text)) {
		steps = steps[:last]
	}
	if len(steps) > 0 {
		gap.Via = steps
	}
}

// repeats reports whether a step says no more than the words that name a gap's function.
func repeats(step, words string) bool {
	return strings.HasPrefix(words+" ", step+" ") || strings.HasPrefix(words, step+"(") ||
		strings.HasSuffix(words, " "+step) || strings.HasSuffix(words, "."+step)
}

// findWay searches outwards for the nearest export.
func (r *reader) findWay(to declaration) way {
	type reached struct {
		declaration
		uses []int
	}
	queue, seen := []reached{{declaration: to}}, map[declaration]bool{to: true}
	for ; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if r.isExported(at.declaration) {
			return way{true, at.uses}
		}
		if len(at.uses) == mostCalls || len(seen) > maxWalk {
			continue
		}
		for _, use := range r.bestUses(at.declaration) {
			if d := r.declarationAt(use); !seen[d] {
				seen[d], queue = true, append(queue, reached{d, append([]int{use}, at.uses...)})
			}
		}
	}
	return way{}
}

// findBestUses puts first a use that exports the name, and then those in functions that ran.
func (r *reader) findBestUses(d declaration) []int {
	uses := r.usesOf(d)
	slices.SortStableFunc(uses, func(a, b int) int { return cmp.Compare(r.rankUse(a), r.rankUse(b)) })
	return uses
}

func (r *reader) rankUse(use int) int {
	switch f := r.functionAt(r.at(use).from); {
	case r.isListed(use):
		return 0
	case f != nil && f.Covered():
		return 1
	}
	return 2
}

// isListed reports whether a name is itself exported where it stands, as in "export { a }" or "export default a".
func (t *tokens) isListed(use int) bool {
	d, list := t.declarationAt(use), t.Parent(use)
	isInList := t.Is(list-1, "export", "=") && t.Parent(list) == none && t.Is(use-1, "{", ",") &&
		t.Is(use+1, ",", "}", "as")
	isValue := list == none && t.Is(use-1, "default", "=") && (t.End(d.first) == use || t.Is(use+1, ";"))
	return t.isExported(d) && d.name == none && (isInList || isValue)
}

// nameAround words the outermost function around a token or, if that has no name, the declaration. It also returns
// the bare name, if there is one.
func (r *reader) nameAround(i int) (words, name string) {
	switch d, f := r.declarationAt(i), r.outermostNamed(r.functionAt(r.at(i).from)); {
	case f != nil && f.outer == nil:
		return f.signature, bareName(f.signature)
	case d.name != none:
		name = r.phrase(d.name, d.name)
		return name, name
	case r.Is(d.first+1, "default"):
		return "the default export", ""
	default:
		return r.quoteLine(d.first), ""
	}
}

// wordUse quotes a call, or else the bare name, with the conditions around it.
func (t *tokens) wordUse(use int) string {
	first, last := use, use
	if t.Is(use-1, "new") {
		first--
	}
	arguments := use + 1
	if t.Is(arguments, "<") {
		arguments = t.Closer(arguments) + 1
	}
	if t.Is(arguments, "(") {
		last = t.Closer(arguments)
	}
	words := t.quote(first, last)
	if conditions := t.conditionsAt(first, 0); len(conditions) > 0 {
		words += " when " + strings.Join(conditions, ", ")
	}
	return words
}
