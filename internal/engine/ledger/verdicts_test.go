package ledger

import (
	"maps"
	"reflect"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/trial"
)

func verdictsOf(file string, outcomes map[inputs.Digest]trial.Outcome, seen ...inputs.Seen) Verdicts {
	v := Verdicts{File: file, Seen: seen, ByMutant: map[inputs.Digest]Verdict{}}
	for key, outcome := range outcomes {
		v.ByMutant[key] = Verdict{Outcome: outcome}
	}
	return v
}

func TestWhichVerdictsARecordGives(t *testing.T) {
	type outcomes = map[inputs.Digest]trial.Outcome
	read := func(r *Record, file string) outcomes {
		found := outcomes{}
		for key, verdict := range r.VerdictsOn(file, inputs.Unsettled) {
			found[key] = verdict.Outcome
		}
		return found
	}
	exists := map[inputs.Digest]bool{1: true, 2: true, 3: true}
	r := &Record{}
	r.AddVerdicts(verdictsOf("a", outcomes{1: trial.Killed, 2: trial.PassedWarm, 9: trial.Killed}), exists)
	r.AddVerdicts(verdictsOf("b", outcomes{8: trial.Killed}), exists)
	carried := *r
	carried.AddVerdicts(verdictsOf("a", outcomes{2: trial.PassedFresh}), exists)
	carried.AddVerdicts(verdictsOf("a", outcomes{3: trial.Killed}, inputs.Seen{Input: "file:/changed"}), exists)
	for name, c := range map[string][2]outcomes{
		"the newest that hold, on mutants that exist": {read(&carried, "a"), {1: trial.Killed, 2: trial.PassedFresh}},
		"those on another file":                       {read(&carried, "b"), {8: trial.Killed}},
		"those from before the edit": {
			read(r, "a"), {1: trial.Killed, 2: trial.PassedWarm, 9: trial.Killed},
		},
	} {
		if !maps.Equal(c[0], c[1]) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

func TestWhenANewRecordInheritsVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		now    facts.Module
		other  string
		record Record
		want   bool
	}{
		"the same code":              {now: facts.Module{Code: "old"}, want: true},
		"the same, but instrumented": {now: facts.Module{Code: "counted"}, other: "old", want: true},
		"other code":                 {now: facts.Module{Code: "new"}},
		"other inputs":               {now: facts.Module{Code: "old"}, record: Record{Groups: []inputs.Digest{1}}},
		"a run that cannot repeat":   {now: facts.Module{Code: "old"}, record: Record{Unrepeatable: "writes"}},
	} {
		l := New(checkout.Checkout{})
		l.Setup.Modules["m"] = &Module{Module: c.now, OtherCode: c.other}
		load := func(code string) []inputs.Digest {
			return []inputs.Digest{l.AddLoad(&facts.Load{Module: "m", Code: code})}
		}
		l.Keep(testrun.Spec{}, &Record{Loads: load("old"), Verdicts: []Verdicts{{File: "a"}}})
		c.record.Loads = load(c.now.Code)
		if l.Keep(testrun.Spec{}, &c.record); (c.record.Verdicts != nil) != c.want {
			t.Errorf("%s: got %v", name, c.record.Verdicts)
		}
	}
}

func TestMutantsAreKnownForOneText(t *testing.T) {
	l := New(checkout.Checkout{})
	want := []mutant.Mutant{{ID: "a", Replacement: "é", Patches: []mutant.Patch{{Text: "("}}}}
	if err := l.KeepMutants("a.ts", "text", want); err != nil {
		t.Fatal(err)
	}
	if got, known := l.MutantsOf("a.ts", "text"); !known || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if _, known := l.MutantsOf("a.ts", "edited"); known {
		t.Error("they are taken for those of another text")
	}
}
