package trial

import (
	"reflect"
	"slices"
	"testing"
)

func TestWhatAFailureProves(t *testing.T) {
	base := newBaseline(Run{Failures: []Failure{{ID: "old"}}, Slow: []string{"slow"}})
	hit := []float64{1}
	failing := func(f ...Failure) Run { return Run{Failures: f, MutantHits: hit} }
	timeOut := func(id string, millis, given float64) Run {
		return failing(Failure{ID: id, LimitMillis: 5000, Millis: millis, GivenMillis: given})
	}
	for name, c := range map[string]struct {
		run    Run
		want   Outcome
		weight weight
	}{
		"no failure":                        {run: failing()},
		"one that it has without a mutant":  {run: failing(Failure{ID: "old"})},
		"a new one":                         {failing(Failure{ID: "old"}, Failure{ID: "a"}), Killed, once},
		"one that never came to the mutant": {Run{Failures: []Failure{{ID: "a"}}, MutantHits: []float64{0}}, NoAnswer, never},
		"a runaway whose error is caught":   {Run{Runaway: true, MutantHits: hit}, TimedOut, once},
		"a quick one that had to wait":      {failing(Failure{ID: "a", Millis: 200, GivenMillis: 2}), Killed, once},
		"one in a test that was starved":    {failing(Failure{ID: "a", Millis: 1100, GivenMillis: 300}), Killed, twice},
		"a time-out spent waiting":          {timeOut("a", 5010, 4900), TimedOut, once},
		"a time-out spent computing":        {timeOut("a", 20000, 5200), TimedOut, once},
		"a time-out on a busy machine":      {timeOut("a", 5010, 2500), NoAnswer, never},
		"a time-out of a test that is slow": {timeOut("slow", 5010, 4900), TimedOut, twice},
		"a sure failure after a doubtful one": {
			failing(Failure{ID: "a", LimitMillis: 5000, Millis: 5000}, Failure{ID: "b"}), Killed, once,
		},
	} {
		var got finding
		if found := base.judge(c.run, true); found != nil {
			got = *found
		}
		if got.Outcome != c.want || got.weight != c.weight {
			t.Errorf("%s: got %+v, want outcome %d and weight %d", name, got, c.want, c.weight)
		}
	}
}

func TestHowOftenAFailureMustBeSeen(t *testing.T) {
	busy := finding{Result: Result{Outcome: NoAnswer}, weight: never}
	doubtful := finding{Result: Result{Outcome: Killed}, weight: twice}
	for name, c := range map[string]struct {
		seen []finding
		want Outcome
	}{
		"a doubtful one":           {[]finding{doubtful}, Unknown},
		"a doubtful one, again":    {[]finding{doubtful, busy, doubtful}, Killed},
		"a busy machine, twice":    {[]finding{busy, busy}, Unknown},
		"a busy machine, for ever": {[]finding{busy, busy, busy}, NoAnswer},
	} {
		p := &Pair{mutant: &Mutant{}}
		for _, found := range c.seen {
			p.settle(found)
		}
		if p.Outcome != c.want {
			t.Errorf("%s: got %d, want %d", name, p.Outcome, c.want)
		}
	}
}

func TestAControlMustGoAsTheSurveyDid(t *testing.T) {
	base := newBaseline(Run{Reached: []int{1, 2}, Hits: 9})
	if !base.isRepeatedBy(Run{Reached: []int{1, 2}, Hits: 7}) {
		t.Error("one that only counts otherwise is refused")
	}
	if base.isRepeatedBy(Run{Reached: []int{1}}) {
		t.Error("one that takes another way is accepted")
	}
}

func TestWhatSurveysMakeOfTestsThatFail(t *testing.T) {
	passing := &Run{Reached: []int{0, 1}, ReachedByPassing: []int{0, 1}}
	failing := &Run{Reached: []int{0, 1}, ReachedByPassing: []int{0}, Failures: []Failure{{ID: "a"}}}
	for name, c := range map[string]struct {
		knownFailures int
		surveys       []*Run
		want          []Outcome
		writtenIn     bool
	}{
		"none":                  {0, []*Run{passing}, []Outcome{Unknown, Unknown, NotReached}, false},
		"as under Vitest":       {1, []*Run{failing}, []Outcome{Unknown, OnlyFailing, NotReached}, false},
		"by chance":             {0, []*Run{failing, passing}, []Outcome{Unknown, Unknown, NotReached}, false},
		"because of a switch":   {0, []*Run{failing, nil, passing}, []Outcome{Unknown, Unknown, Unknown}, true},
		"only by itself":        {0, []*Run{failing, failing, failing}, []Outcome{Unknown, NoAnswer, NoAnswer}, false},
		"by ending its process": {0, []*Run{nil, nil, nil}, []Outcome{NoAnswer, NoAnswer, NoAnswer}, false},
	} {
		test := &TestFile{KnownFailures: c.knownFailures}
		var mutants []*Mutant
		for id := range c.want {
			mutants = append(mutants, &Mutant{ID: id, Pairs: []*Pair{{Test: test}}})
		}
		NewPlan(mutants, nil)
		for _, run := range c.surveys {
			test.takeSurvey(run, "")
		}
		for id, m := range mutants {
			if got := m.Pairs[0]; got.Outcome != c.want[id] || got.isWrittenIn() != c.writtenIn {
				t.Errorf("%s: mutant %d has the outcome %d, and is written in: %t", name, id, got.Outcome, got.isWrittenIn())
			}
		}
	}
}

func TestWhereMutantsLedAWorker(t *testing.T) {
	base := newBaseline(Run{Entered: Functions{"a": {0, 10}, "b": {0}}})
	if got := base.strayed(Functions{"a": {10}, "b": {0, 30}, "c": {0}}); !slices.Equal(got, []string{"b", "c"}) {
		t.Errorf("got %q", got)
	}
	if got := base.strayed(Functions{"a": {0}}); !reflect.DeepEqual(got, []string{}) {
		t.Errorf("nowhere must differ from not known: got %#v", got)
	}
}

func TestATimeOutCountsOnlyIfTheMachineCanPassTheTest(t *testing.T) {
	test := &TestFile{}
	mutants := []*Mutant{{Pairs: []*Pair{{Test: test}}}}
	plan := NewPlan(mutants, survivorsOf(mutants))
	plan.NextOverlay()
	run := Run{Reached: []int{0}, ReachedByPassing: []int{0}, Slow: []string{"slow"}, MutantHits: []float64{1}}
	for orders := plan.Orders(1); len(orders) > 0; orders = plan.Orders(1) {
		for _, order := range orders {
			if order.End {
				plan.TakeEnd(order.Worker, End{})
				continue
			}
			plan.TakeRun(order.Worker, run)
			// From the first survey on, the process that the test waits for is starved.
			run.Failures = []Failure{{ID: "slow", LimitMillis: 5000, Millis: 5000, GivenMillis: 5000}}
		}
	}
	if got, _ := mutants[0].Verdict(); got != NoAnswer {
		t.Errorf("got the outcome %d", got)
	}
}
