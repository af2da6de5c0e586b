package carry_test

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/carry"
)

// function is a top-level function of a made-up module: a header, a body and the white space before it.
type function struct {
	gap, header, body int
	shape             string
	calls             int
}

// layOut returns a module's outline, and the ranges that V8 would report for it.
func layOut(functions []function) (*carry.Region, []carry.Unit) {
	top := &carry.Region{Shape: "top", Anchors: []int{0}}
	var units []carry.Unit
	at := 0
	for _, f := range functions {
		start := at + f.gap
		open := start + f.header
		at = open + f.body
		top.Anchors = append(top.Anchors, start, at, open, at)
		top.Bodies = append(
			top.Bodies,
			&carry.Region{Start: open, End: at, Shape: f.shape, Anchors: []int{open, at, open + 1, at - 1}},
		)
		unit := carry.Unit{Kind: carry.Function, Spans: []int{start, at, f.calls}}
		if f.calls > 0 {
			unit = carry.Unit{Kind: carry.Blocks, Spans: []int{start, at, f.calls, open + 1, at - 1, f.calls - 1}}
		}
		units = append(units, unit)
	}
	top.End, top.Anchors = at+1, append(top.Anchors, at+1)
	return top, append([]carry.Unit{{Kind: carry.Blocks, Spans: []int{-80, at + 2, 1}}}, units...)
}

func TestCarryGivesWhatARunOfTheNewCodeWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		gap, size := rapid.IntRange(0, 3), rapid.IntRange(3, 30)
		var before, after []function
		entered := false
		for range rapid.IntRange(1, 6).Draw(t, "functions") {
			old := function{
				gap.Draw(t, "gap"),
				size.Draw(t, "header"),
				size.Draw(t, "body"),
				"old",
				rapid.IntRange(0, 2).Draw(t, "calls"),
			}
			edited := old
			edited.gap, edited.body = max(gap.Draw(t, "new gap"), min(old.gap, 1)), size.Draw(t, "new body")
			if rapid.IntRange(0, 3).Draw(t, "changed") == 3 {
				edited.shape, entered = "new", entered || old.calls > 0
			}
			before, after = append(before, old), append(after, edited)
		}
		oldOutline, oldUnits := layOut(before)
		newOutline, want := layOut(after)
		edit, ok := carry.Compare(oldOutline, newOutline)
		if !ok {
			t.Fatal("an edit inside bodies was taken for one outside")
		}
		got, ok := edit.Carry(oldUnits)
		if ok == entered || (ok && !reflect.DeepEqual(got, want)) {
			t.Fatalf("carried %v (%t), want %v (%t)", got, ok, want, !entered)
		}
	})
}

func TestAnEditAtTheTopLevelIsNotCarried(t *testing.T) {
	before, _ := layOut([]function{{1, 5, 9, "same", 0}})
	after, _ := layOut([]function{{1, 5, 9, "same", 0}})
	after.Shape = "other"
	if _, ok := carry.Compare(before, after); ok {
		t.Error("Compare accepted it")
	}
}

func TestOnlyARecordOfNoCallsClearsAFunction(t *testing.T) {
	before, _ := layOut([]function{{0, 10, 20, "old", 0}})
	after, _ := layOut([]function{{0, 10, 25, "new", 0}})
	edit, _ := carry.Compare(before, after)
	module := carry.Unit{Kind: carry.Blocks, Spans: []int{-80, 32, 1}}
	for name, c := range map[string]struct {
		units []carry.Unit
		want  bool
	}{
		"V8 says that it was never called": {
			[]carry.Unit{module, {Kind: carry.Function, Spans: []int{0, 30, 0}}}, true,
		},
		"its counter is zero":                    {[]carry.Unit{{Kind: carry.FunctionCount, Spans: []int{10, 30, 0}}}, true},
		"it has no counter":                      {nil, false},
		"only the module around it is on record": {[]carry.Unit{module}, false},
		"only the function that it returns is": {
			[]carry.Unit{module, {Kind: carry.Function, Spans: []int{10, 30, 0}}}, false,
		},
		"a statement in it ran": {[]carry.Unit{
			{Kind: carry.FunctionCount, Spans: []int{10, 30, 0}}, {Kind: carry.StatementCount, Spans: []int{11, 29, 1}},
		}, false},
	} {
		if _, ok := edit.Carry(c.units); ok != c.want {
			t.Errorf("%s: carried is %t, want %t", name, ok, c.want)
		}
	}
}
