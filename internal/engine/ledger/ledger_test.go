package ledger_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

var (
	app  = checkout.Checkout{Root: "/app", Top: "/app"}
	spec = testrun.Spec{File: "/app/cart.test.ts"}
	cart = facts.NewKey("", "ssr", "/app/cart.ts")
)

// outline is that of a module with two functions, whose bodies are at 10 to 20 and, if nothing has grown, 30 to 40.
func outline(top, first, second string, grown int) []byte {
	return fmt.Appendf(
		nil,
		`{"start":0,"end":%[5]d,"shape":%[1]q,"anchors":[0,%[5]d,5,10,%[6]d,%[7]d,%[4]d,%[5]d],"bodies":[
		{"start":10,"end":%[6]d,"shape":%[2]q,"anchors":[10,%[6]d]},
		{"start":%[4]d,"end":%[5]d,"shape":%[3]q,"anchors":[%[4]d,%[5]d]}]}`,
		top,
		first,
		second,
		30+grown,
		40+grown,
		20+grown,
		25+grown,
	)
}

// fixture holds a record of a run that read a fixture, and called the second of the two functions.
type fixture struct {
	*ledger.Ledger
	record  *ledger.Record
	now     ledger.Present
	digests map[inputs.Input]inputs.Digest
}

func newFixture(l *ledger.Ledger) *fixture {
	f := &fixture{Ledger: l, digests: map[inputs.Input]inputs.Digest{}}
	var seen []inputs.Seen
	for _, in := range []inputs.Input{"file:/app/prices.txt", "env:RATE", "clock:", inputs.Provided("", "port")} {
		seen, f.digests[in] = append(seen, inputs.Seen{Input: in, Digest: 1}), 1
	}
	scripts := `[{"name":"cart","offset":0,"units":[{"kind":"function","spans":[5,20,0]},` +
		`{"kind":"blocks","spans":[25,40,1]}]}]`
	load := l.AddLoad(&facts.Load{File: cart.File(), Module: cart, Code: "old", Covers: true, Scripts: []byte(scripts)})
	f.record = &ledger.Record{Loads: []inputs.Digest{load}, Groups: []inputs.Digest{l.AddGroup(seen)}, Began: 100}
	l.Keep(spec, f.record)
	l.Setup.AddModule(&ledger.Module{Module: facts.Module{Key: cart, File: cart.File(), Code: "old"}}, nil)
	l.Outlines["old"] = outline("top", "first", "second", 0)
	f.now = ledger.Present{Root: "/app", FirstChange: func(seen []inputs.Seen) inputs.Input {
		if at := slices.IndexFunc(seen, func(s inputs.Seen) bool { return f.digests[s.Input] != s.Digest }); at >= 0 {
			return seen[at].Input
		}
		return ""
	}}
	return f
}

func (f *fixture) edit(outline []byte) {
	f.Setup.AddModule(&ledger.Module{Module: facts.Module{Key: cart, File: cart.File(), Code: "new"}}, nil)
	f.Outlines["new"] = outline
}

func (f *fixture) check() (*ledger.Record, string) {
	checker := f.NewChecker(f.now)
	if reason := checker.StaleReason(spec, f.record); reason != "" {
		return nil, reason
	}
	return checker.Carry(f.record)
}

func TestWhetherARecordHolds(t *testing.T) {
	const codeChanged = "code that it ran in cart.ts changed"
	for name, c := range map[string]struct {
		arrange func(*fixture)
		want    string
	}{
		"nothing":    {func(*fixture) {}, ""},
		"a fixture":  {func(f *fixture) { f.digests["file:/app/prices.txt"]++ }, "prices.txt changed"},
		"a variable": {func(f *fixture) { f.digests["env:RATE"]++ }, "the variable RATE changed"},
		"the clock":  {func(f *fixture) { f.digests["clock:"]++ }, "it reads the date"},
		"a provided value": {
			func(f *fixture) { f.digests[inputs.Provided("", "port")]++ }, "the provided value port changed",
		},
		"a later failure": {
			func(f *fixture) { f.now.FailedAt = map[testrun.Spec]int64{spec: 101} }, "it has failed since it last passed",
		},
		"an older failure": {func(f *fixture) { f.now.FailedAt = map[testrun.Spec]int64{spec: 99} }, ""},
		"no counters": {
			func(f *fixture) { f.now.NeedsCounters = func(string) bool { return true } },
			"cart.ts was not instrumented when it last ran",
		},
		"a function that it never called": {func(f *fixture) { f.edit(outline("top", "edited", "second", 7)) }, ""},
		"the function that it called":     {func(f *fixture) { f.edit(outline("top", "first", "edited", 0)) }, codeChanged},
		"the top level": {
			func(f *fixture) { f.edit(outline("edited", "first", "second", 0)) }, codeChanged,
		},
		"code with no outline": {func(f *fixture) { f.edit(nil) }, codeChanged},
		"a save during the transform": {
			func(f *fixture) { f.Setup.Modules[cart].Seen = []inputs.Seen{{Input: inputs.File.Of(cart.File())}} }, codeChanged,
		},
	} {
		f := newFixture(ledger.New(app))
		c.arrange(f)
		if record, reason := f.check(); reason != c.want || (record != nil) != (c.want == "") {
			t.Errorf("%s: %q, want %q", name, reason, c.want)
		}
	}
}

func TestCarriedHitsMoveAndKeepTheirTime(t *testing.T) {
	f := newFixture(ledger.New(app))
	f.edit(outline("top", "edited", "second", 7))
	record, _ := f.check()
	const want = `[{"name":"cart","offset":0,"units":[{"kind":"function","spans":[5,27,0]},` +
		`{"kind":"blocks","spans":[32,47,1]}]}]`
	if load := f.Loads[record.Loads[0]]; string(load.Scripts) != want || load.Code != "new" ||
		record.Began != f.record.Began {
		t.Errorf("got %s of %s, from %d", load.Scripts, load.Code, record.Began)
	}
}

func TestWhichRecordsAreKept(t *testing.T) {
	l := ledger.New(app)
	for _, c := range []struct {
		load         inputs.Digest
		unrepeatable string
		want         string
	}{
		{1, "", "[1]"}, {2, "", "[2 1]"}, {1, "", "[1 2]"}, {3, "writes", "[3 1 2]"}, {4, "", "[4 1 2]"}, {5, "", "[5 4 1]"},
	} {
		l.Keep(spec, &ledger.Record{Loads: []inputs.Digest{c.load}, Unrepeatable: c.unrepeatable})
		var got []uint64
		for _, record := range l.Records[spec] {
			got = append(got, uint64(record.Loads[0]))
		}
		if fmt.Sprint(got) != c.want {
			t.Fatalf("after %d: %v, want %s", c.load, got, c.want)
		}
	}
}

func TestASetupMustRunAgainIfItsValuesMayBeGone(t *testing.T) {
	env, one := inputs.NewEnvironment(app, nil, []byte("key")), "1"
	setup := ledger.New(app).Setup
	withPort := &facts.Yields{Variables: map[string]*string{"PORT": &one}}
	setup.SetValues(env, withPort, []string{"api"})
	setup.GlobalSetups = map[string]ledger.GlobalSetup{"api": {Passed: true}, "web": {Passed: true}}
	if setup.SetValues(env, withPort, []string{"web"}); !setup.GlobalSetups["api"].Trusted() {
		t.Error("the same values cost a set-up its trust")
	}
	setup.SetValues(env, &facts.Yields{}, []string{"web"})
	if setup.GlobalSetups["api"].Trusted() || !setup.GlobalSetups["web"].Trusted() {
		t.Errorf("after the variable was dropped: %+v", setup.GlobalSetups)
	}
}

func TestWhatFailedLastTime(t *testing.T) {
	history := ledger.New(app).History
	tests := func(a, b testrun.State) []testrun.Test {
		return []testrun.Test{{Name: "a", State: a}, {Name: "b", State: b}}
	}
	for _, c := range []struct {
		file      testrun.FileResult
		unhandled bool
		want      string
	}{
		{testrun.FileResult{Tests: tests(testrun.Fail, testrun.Fail)}, false, "[a b] true"},
		{testrun.FileResult{Tests: tests(testrun.Pass, testrun.Pass)[:1], FilteredOut: []string{"b"}}, false, "[b] true"},
		{testrun.FileResult{Tests: tests(testrun.Pass, testrun.Pass)}, true, "[] true"},
		{testrun.FileResult{Tests: tests(testrun.Pass, testrun.Skip)}, false, "[] false"},
	} {
		history.Note(&c.file, c.unhandled)
		if names, failed := history.Failures[c.file.Spec]; fmt.Sprint(names, failed) != c.want {
			t.Errorf("got %v %t, want %s", names, failed, c.want)
		}
	}
}

func TestASetupThatReadsOnlyOtherTimesIsTheSame(t *testing.T) {
	view := inputs.NewView(app, inputs.NewEnvironment(app, nil, nil), nil)
	for name, c := range map[string]struct {
		arrange func(*ledger.Setup)
		same    bool
	}{
		"times":       {func(*ledger.Setup) {}, true},
		"a variable":  {func(s *ledger.Setup) { s.Inputs["env:MODE"]++ }, false},
		"opaque":      {func(s *ledger.Setup) { s.Opaque = "starts the program git" }, false},
		"with a hook": {func(s *ledger.Setup) { s.Config.Hooks = []string{"onConsoleLog"} }, false},
	} {
		l := ledger.New(app)
		l.Setup.Config = &facts.Config{}
		l.Setup.Inputs = map[inputs.Input]inputs.Digest{
			"clock:":             0,
			"stamp:/app/page.ts": 1,
			"env:MODE":           view.Digest("env:MODE"),
		}
		c.arrange(l.Setup)
		before := l.Setup.Yields[inputs.ThisSetup]
		l.ForgetSetup(view)
		if same := l.Setup.Yields[inputs.ThisSetup] == before; same != c.same || (len(l.Setup.Inputs) == 1) != same {
			t.Errorf("%s: it is the same: %t, with %v", name, same, l.Setup.Inputs)
		}
	}
}
