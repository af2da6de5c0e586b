package ledger_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/cache"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// process is one that has opened a checkout's ledger.
type process struct {
	*ledger.Stored
	view *inputs.View
}

func open(store *cache.Store, root string) process {
	place := checkout.Checkout{Root: root, Top: root}
	p := process{
		ledger.Open(store, "group", place, slog.New(slog.DiscardHandler)),
		inputs.NewView(place, nil, inputs.Stamps{}),
	}
	p.Load(p.view)
	return p
}

func (p process) spec(name string) testrun.Spec {
	return testrun.Spec{File: p.Checkout.Root + "/" + name}
}

// pass saves a record of a test file, whose one test has the given name.
func (p process) pass(t *testing.T, file, test string) {
	t.Helper()
	record := &ledger.Record{Began: 1, Loads: []inputs.Digest{p.AddLoad(&facts.Load{File: p.spec(file).File})}}
	if err := record.SetResult(&testrun.FileResult{Spec: p.spec(file), Tests: []testrun.Test{{Name: test}}}); err != nil {
		t.Fatal(err)
	}
	p.Keep(p.spec(file), record)
	p.Dirty = true
	p.Save()
}

func checkouts(t *testing.T) (store *cache.Store, first, second string) {
	t.Helper()
	return cache.Open(t.TempDir()), filepath.ToSlash(t.TempDir()), filepath.ToSlash(t.TempDir())
}

func TestAnotherProcessSeesRecordsAndNothingElse(t *testing.T) {
	store, root, _ := checkouts(t)
	writer, reader := open(store, root), open(store, root)
	writer.AddLoad(&facts.Load{File: root + "/of-no-record.ts"})
	writer.pass(t, "a.test.ts", "adds")
	writer.pass(t, "b.test.ts", "adds")
	if reader.Load(reader.view); len(reader.Records) != 2 || len(reader.Loads) != 2 || len(store.List("group")) != 1 {
		t.Errorf("%d records and %d loads, in %v", len(reader.Records), len(reader.Loads), store.List("group"))
	}
}

func TestANewCheckoutStartsFromAnothersLedger(t *testing.T) {
	store, first, second := checkouts(t)
	old := open(store, first)
	old.History.Failures[old.spec("c.test.ts")] = nil
	old.pass(t, "a.test.ts", "adds")
	old.pass(t, "b.test.ts", "reads "+first+"/fixture")
	p := open(store, second)
	records := p.Records[p.spec("a.test.ts")]
	if len(records) != 1 || p.Loads[records[0].Loads[0]].File != second+"/a.test.ts" {
		t.Fatalf("it has %v", p.Records)
	}
	if records[0].Loads[0] != p.AddLoad(&facts.Load{File: second + "/a.test.ts"}) {
		t.Error("the same load has another name there")
	}
	if len(p.Records[p.spec("b.test.ts")]) > 0 || len(p.History.Failures) > 0 {
		t.Error("it took what is true of the first alone")
	}
}

func TestTheLedgerOfACheckoutThatIsGoneIsReplaced(t *testing.T) {
	for gone, want := range map[bool]int{false: 2, true: 1} {
		store, first, second := checkouts(t)
		open(store, first).pass(t, "a.test.ts", "adds")
		if gone {
			os.Remove(first)
		}
		if open(store, second).Save(); len(store.List("group")) != want {
			t.Errorf("gone is %t, and left are %v", gone, store.List("group"))
		}
	}
}

func TestRecordsAreBorrowedWithinABudget(t *testing.T) {
	store, first, second := checkouts(t)
	p := open(store, second)
	p.pass(t, "a.test.ts", "adds")
	open(store, first).pass(t, "b.test.ts", "adds")
	if others := slices.Collect(p.Others(p.view, 10)); len(others) > 0 {
		t.Error("it read more than it may")
	}
	others := slices.Collect(p.Others(p.view, 1<<20))
	if len(others) != 1 {
		t.Fatalf("%d others", len(others))
	}
	if records := p.Borrow(others[0], p.spec("b.test.ts")); p.Loads[records[0].Loads[0]].File != second+"/b.test.ts" {
		t.Errorf("it has %v", p.Loads)
	}
}

func TestAFailureCountsInItsCheckoutAndWhereTheSourceIsTheSame(t *testing.T) {
	store, first, second := checkouts(t)
	testenv.WriteFiles(t, first, map[string]string{"same.ts": "one", "differs.ts": "one"})
	testenv.WriteFiles(t, second, map[string]string{"same.ts": "one", "differs.ts": "two"})
	failing := open(store, first)
	for _, name := range []string{"same.ts", "differs.ts"} {
		in := inputs.File.Of(first + "/" + name)
		failure := ledger.Failure{At: 7, Source: []inputs.Seen{{Input: in, Digest: failing.view.Digest(in)}}}
		log := ledger.OpenFailureLog(store, "shop", failing.Checkout)
		if err := log.Add(map[testrun.Spec]ledger.Failure{failing.spec(name): failure}); err != nil {
			t.Fatal(err)
		}
	}
	testenv.WriteFiles(t, first, map[string]string{"differs.ts": "three"})
	for root, differs := range map[string]int64{first: 7, second: 0} {
		p := open(store, root)
		times := ledger.OpenFailureLog(store, "shop", p.Checkout).Read(p.view)
		if times[p.spec("same.ts")] != 7 || times[p.spec("differs.ts")] != differs {
			t.Errorf("in %s: %v", root, times)
		}
	}
}
