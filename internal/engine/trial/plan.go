package trial

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
)

// Plan hands out the runs that decide a list of mutants. It is not safe for concurrent use.
type Plan struct {
	mutants []*Mutant
	tests   []*TestFile
	// toConfirm returns the survivors that must have passed in fresh workers, given the verdicts so far.
	toConfirm func() []*Mutant
	overlay   Overlay
	workers   map[int]*worker
	started   int
}

// NewPlan returns a plan for mutants whose pairs may have results already.
func NewPlan(mutants []*Mutant, toConfirm func() []*Mutant) *Plan {
	plan := &Plan{mutants: mutants, toConfirm: toConfirm, workers: map[int]*worker{}}
	for _, m := range mutants {
		for rank, p := range m.Pairs {
			if p.mutant, m.detected = m, m.detected || p.Outcome.Detects(); len(p.Test.open) == 0 {
				plan.tests, p.Test.bestRank = append(plan.tests, p.Test), rank
			}
			p.Test.open, p.Test.bestRank = append(p.Test.open, p), min(p.Test.bestRank, rank)
		}
	}
	// A test file that only meets what others have let pass comes late, when one worker can take all of that.
	slices.SortStableFunc(plan.tests, func(a, b *TestFile) int { return a.bestRank - b.bestRank })
	return plan
}

// Waiting returns the test files that have a run to make, as far as is known.
func (plan *Plan) Waiting() []*TestFile {
	plan.askWhatToConfirm()
	return sets.Filter(plan.tests, func(t *TestFile) bool { return t.next(anyPair) != nil || t.survey.held != nil })
}

func anyPair(*Pair) bool { return true }

func (plan *Plan) askWhatToConfirm() {
	for _, m := range plan.toConfirm() {
		m.confirm = true
	}
}

// NextOverlay chooses what the next workers get, when none is alive. It returns false once nothing is left to run.
func (plan *Plan) NextOverlay() (Overlay, bool) {
	var overlays []Overlay
	for _, t := range plan.Waiting() {
		if t.survey.isDue() {
			overlays = append(overlays, t.survey.overlay())
			continue
		}
		for p := range t.waiting {
			overlays = append(overlays, p.overlay())
		}
	}
	if len(overlays) == 0 {
		return 0, false
	}
	plan.overlay = slices.Min(overlays)
	return plan.overlay, true
}

// IsIdle reports whether no worker is alive.
func (plan *Plan) IsIdle() bool { return len(plan.workers) == 0 }

// Decided counts the mutants that need no further run, as far as is known.
func (plan *Plan) Decided() (count int) {
	for _, m := range plan.mutants {
		if outcome, _ := m.Verdict(); outcome != Unknown && !slices.ContainsFunc(m.Pairs, (*Pair).needsRun) {
			count++
		}
	}
	return count
}

// TakeRun takes in a worker's run, and returns what that worker must do at once, if anything.
func (plan *Plan) TakeRun(id int, run Run) []Order {
	if order := plan.workers[id].take(run); order != nil {
		return []Order{*order}
	}
	return nil
}

// TakeEnd takes in that a worker is gone.
func (plan *Plan) TakeEnd(id int, end End) {
	w := plan.workers[id]
	w.takeEnd(end)
	delete(plan.workers, id)
	w.test.workers = slices.DeleteFunc(w.test.workers, func(other *worker) bool { return other == w })
}

// Orders returns what to do now, so that as many runs are under way as there are lanes. A lane that has no run that is
// due makes one that may turn out to be needless.
func (plan *Plan) Orders(lanes int) (orders []Order) {
	for plan.count(func(w *worker) bool { return w.running }) < lanes {
		order := plan.choose((*Pair).isDue)
		if order == nil {
			plan.askWhatToConfirm()
			order = plan.choose((*Pair).isDue)
		}
		if order == nil {
			order = plan.choose(anyPair)
		}
		if order == nil {
			break
		}
		orders = append(orders, *order)
	}
	return append(orders, plan.endIdle(lanes)...)
}

func (plan *Plan) count(matches func(*worker) bool) (count int) {
	for _, w := range plan.workers {
		if matches(w) {
			count++
		}
	}
	return count
}

// choose prefers a worker that is there to a new one.
func (plan *Plan) choose(wanted func(*Pair) bool) *Order {
	for _, t := range plan.tests {
		if at := slices.IndexFunc(t.workers, func(w *worker) bool { return w.isIdle() && !w.spent }); at >= 0 {
			if p := t.next(func(p *Pair) bool { return p.canRunWarm() && wanted(p) }); p != nil {
				return new(t.workers[at].runWarm(p))
			}
		}
	}
	isShared := plan.count(func(w *worker) bool { return w.test.Shares }) > 0
	for _, onlyNeeded := range []bool{true, false} {
		for _, t := range plan.tests {
			if t.Shares && isShared {
				continue
			}
			// A second worker for the same warm trials is only for speed. A test file that goes first gets it at once, since
			// the others have little to do until it is through.
			if order := plan.startFor(t, wanted, t.bestRank == 0 || !onlyNeeded); order != nil {
				return order
			}
		}
	}
	return nil
}

// startFor starts a worker if the test file has a use for one. Its first run is the only one that can confirm.
func (plan *Plan) startFor(t *TestFile, wanted func(*Pair) bool, mayDouble bool) *Order {
	if s := &t.survey; s.isDue() {
		if s.underWay || s.overlay() != plan.overlay || (s.held == nil && t.next(wanted) == nil) {
			return nil
		}
		s.underWay, s.checking, s.held = true, s.held, nil
		return plan.start(t, nil)
	}
	var warm []*Pair
	for p := range t.waiting {
		switch {
		case p.overlay() != plan.overlay || !wanted(p):
		case p.canRunJointly():
			return plan.startJoint(t, p)
		case !p.canRunWarm():
			return plan.start(t, p)
		default:
			warm = append(warm, p)
		}
	}
	usable := len(sets.Filter(t.workers, func(w *worker) bool { return !w.ending && !w.spent }))
	if len(warm) == 0 || (usable > 0 && !mayDouble) || float64(len(warm))*t.warmMillis < float64(usable)*t.freshMillis {
		return nil
	}
	return plan.start(t, warm[0])
}

func (plan *Plan) start(t *TestFile, p *Pair) *Order {
	plan.started++
	w := &worker{id: plan.started, lane: 1, test: t, overlay: plan.overlay}
	for plan.count(func(other *worker) bool { return other.lane == w.lane && !other.ending }) > 0 {
		w.lane++
	}
	plan.workers[w.id], t.workers = w, append(t.workers, w)
	order := w.run(p)
	order.Start, order.Lane = &t.Spec, w.lane
	return &order
}

// endIdle keeps a few idle workers that may be of use again. One that shares something would keep others waiting.
func (plan *Plan) endIdle(mostKept int) (orders []Order) {
	for _, t := range plan.tests {
		for _, w := range t.workers {
			switch {
			case !w.isIdle():
			case !w.spent && !t.Shares && mostKept > 0 && t.next((*Pair).canRunWarm) != nil:
				mostKept--
			default:
				w.ending, orders = true, append(orders, Order{Worker: w.id, End: true})
			}
		}
	}
	return orders
}
