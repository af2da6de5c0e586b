package trial

// mostRuns bounds a worker's memory, which grows with each run.
const mostRuns = 400

// worker is a process that runs one test file, once or again and again.
type worker struct {
	id, lane int
	test     *TestFile
	overlay  Overlay
	runs     int
	// running is set while it has a run under way, which is a trial of pair or a joint run, if either is set.
	running bool
	pair    *Pair
	joint   []*Pair
	// ending is set once it has been told to end, and spent if it must be.
	ending, spent bool
	// clean is set if its last run had no mutant on, and passed. upset is set if its last run failed.
	clean, upset bool
	suspect      *suspect
	// tried are the pairs whose results rest on what it has run.
	tried []*Pair
}

// suspect is a failure that waits for a run with no mutant on.
type suspect struct {
	pair  *Pair
	found finding
	// wasClean is set if such a run had also passed just before it.
	wasClean bool
}

func (w *worker) isIdle() bool { return !w.running && !w.ending }

// run returns the order for a trial of the pair, or for a run with no mutant on.
func (w *worker) run(p *Pair) Order {
	base := w.test.survey.baseline
	w.running, w.pair = true, p
	order := Order{Worker: w.id, Limits: base.limits()}
	if base != nil {
		order.StopAtFailure, order.Ignored = true, base.ignored
	}
	if p != nil {
		p.busy, p.lastWorker, order.Mutants = true, w, []int{p.mutant.ID}
	}
	return order
}

// runWarm puts a control first where the worker has yet to show that it can repeat a run.
func (w *worker) runWarm(p *Pair) Order {
	if w.upset || !w.test.repeats {
		return w.run(nil)
	}
	return w.run(p)
}

// take takes in the run that was under way. It returns an order if the worker must go on at once.
func (w *worker) take(run Run) *Order {
	p, isFresh := w.pair, w.runs == 0
	w.running, w.pair, w.runs = false, nil, w.runs+1
	w.spent = !run.CanRepeat || w.overlay != Switched || w.runs >= mostRuns
	switch {
	case w.joint != nil:
		w.takeJoint(&run)
		return nil
	case p != nil:
		return w.takeTrial(p, run, isFresh)
	case isFresh:
		w.clean = w.test.takeSurvey(&run, "")
		w.spent = w.spent || !w.clean
		return nil
	default:
		return w.takeControl(run)
	}
}

func (w *worker) takeTrial(p *Pair, run Run, isFresh bool) *Order {
	t, wasClean := w.test, w.clean
	found := t.survey.baseline.judge(run, w.overlay == Switched)
	p.busy, p.mutant.Ran, w.clean, w.upset, w.tried = false, true, false, found != nil, append(w.tried, p)
	switch {
	case found == nil && isFresh:
		p.set(t.passed(p, PassedFresh))
	case found == nil && run.MutantHits[0] > 0:
		p.set(t.passed(p, PassedWarm))
		p.Hits = run.MutantHits[0]
	case found == nil:
		p.onlyFresh = true
	case isFresh:
		w.settleAlone(p, *found)
	case found.onlyUnhandled:
		p.onlyFresh = true
		w.spoil()
	default:
		p.busy, w.suspect = true, &suspect{p, *found, wasClean}
		return new(w.run(nil))
	}
	return nil
}

// settleAlone takes a failure that no control can follow. A survey follows one that may not be the mutant's doing.
func (w *worker) settleAlone(p *Pair, found finding) {
	if !w.test.Shares && found.weight != twice {
		p.settle(found)
		return
	}
	s := &w.test.survey
	p.busy, w.spent, s.again, s.held = true, true, true, append(s.held, &suspect{pair: p, found: found})
}

// spoil ends the worker, and has what it may have left outside itself checked.
func (w *worker) spoil() {
	w.spent, w.test.survey.again = true, w.test.survey.again || w.test.Shares
}

func (w *worker) takeControl(run Run) *Order {
	t, s := w.test, w.suspect
	if !t.survey.baseline.isRepeatedBy(run) {
		w.failControl()
		return nil
	}
	w.clean, w.upset, w.suspect = true, false, nil
	if !t.repeats || run.Millis < t.warmMillis {
		t.warmMillis = run.Millis
	}
	// A warm trial needs a control, so it saves nothing unless starting a worker takes longer than the run.
	t.repeats, t.onlyFresh = true, t.onlyFresh || t.warmMillis > t.freshMillis/2
	switch {
	case s == nil:
	case s.wasClean:
		s.pair.busy = false
		s.pair.settle(s.found)
	default: // The mutant before it may have left something, which this failure has used up.
		return new(w.run(s.pair))
	}
	return nil
}

func (w *worker) failControl() {
	if s := w.suspect; s != nil {
		s.pair.busy, s.pair.onlyFresh, w.suspect = false, true, nil
	}
	w.test.onlyFresh = w.test.onlyFresh || !w.test.repeats
	w.spoil()
}

// takeEnd takes in that the worker is gone.
func (w *worker) takeEnd(end End) {
	switch p, isFresh := w.pair, w.runs == 0; {
	case !w.running:
	case w.joint != nil:
		w.takeJoint(nil)
	case p != nil:
		p.busy, p.mutant.Ran = false, true
		// A warm worker may crash under all that it has piled up.
		if isFresh || (w.clean && end.Ending == Endless) {
			w.settleAlone(p, judgeEnding(end.Ending))
		} else {
			p.onlyFresh = true
			w.spoil()
		}
	case isFresh:
		w.test.takeSurvey(nil, end.Error)
	default:
		w.failControl()
	}
	if base := w.test.survey.baseline; end.Entered != nil && base != nil {
		if w.overlay != Switched { // Its offsets are not the survey's, so any function may be a new one.
			base = &baseline{}
		}
		strayed := base.strayed(end.Entered)
		for _, p := range w.tried {
			if p.lastWorker == w {
				p.Strayed = strayed
			}
		}
	}
}
