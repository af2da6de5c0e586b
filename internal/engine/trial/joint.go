package trial

// A fresh worker costs as much as dozens of warm trials, so the survivors of one test file share one. That shows only
// whether a warm worker has hidden one of them: each has passed by itself already. A mutant is confirmed if the run
// passes and comes to it just as often as its own trial did, so that no other has led the tests around it.

// startJoint starts a worker for a pair, with all the others that can be confirmed beside it.
func (plan *Plan) startJoint(t *TestFile, first *Pair) *Order {
	plan.askWhatToConfirm()
	var joint []*Pair
	for p := range t.waiting {
		if p.canRunJointly() && p.round == first.round {
			joint = append(joint, p)
		}
	}
	if len(joint) == 1 {
		return plan.start(t, first)
	}
	order := plan.start(t, nil)
	plan.workers[order.Worker].joint = joint
	for _, p := range joint {
		p.busy, order.Mutants = true, append(order.Mutants, p.mutant.ID)
	}
	return order
}

// takeJoint is given nil if the run did not end. A failure is put down to no mutant: each half gets a run of its own.
func (w *worker) takeJoint(run *Run) {
	joint, t := w.joint, w.test
	passed := run != nil && t.survey.baseline.judge(*run, false) == nil
	if w.joint, w.upset = nil, !passed; !passed {
		w.spoil()
	}
	confirmed := 0
	for i, p := range joint {
		if p.busy, p.mutant.Ran = false, true; passed && run.MutantHits[i] == p.Hits {
			p.Outcome, p.IsNew = PassedJointly, true
			confirmed++
		}
	}
	if confirmed > 0 {
		return
	}
	t.rounds += 2
	for i, p := range joint {
		p.round = t.rounds - 2*i/len(joint)
	}
}
