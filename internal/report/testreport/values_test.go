package testreport

import (
	"reflect"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

func TestValuesSayWhoSawThem(t *testing.T) {
	look := func(value string, failed bool) testrun.Look {
		return testrun.Look{Test: "twin", Failed: failed, Hits: 1, First: [][]string{{value}}}
	}
	values := newValues("/app", &testrun.Outcome{
		Probes: []testrun.Probe{
			{File: "/app/a.ts", Line: 1, Expressions: []string{"n"}},
			{File: "/app/a.ts", Line: 2},
			{File: "/app/required.cjs", Line: 1},
		},
		Files: []*testrun.FileResult{{
			Spec:  testrun.Spec{Project: "edge", File: "/app/a.test.ts"},
			Looks: []testrun.Look{look("1", false), look("2", true)}, Overlaid: []string{"/app/a.ts"},
		}},
	})
	want := []TestValues{
		{Test: "a.test.ts > twin", Project: "edge", Failed: true, Hits: 1, Values: []string{"n = 2"}},
		{Test: "a.test.ts > twin", Project: "edge", Hits: 1, Values: []string{"n = 1"}},
	}
	if !reflect.DeepEqual(values[0].ByTest, want) {
		t.Errorf("got %+v", values[0].ByTest)
	}
	if values[1].Note != "never ran in these tests" || !strings.Contains(values[2].Note, "unless outside Vite") {
		t.Errorf("the notes are %q and %q", values[1].Note, values[2].Note)
	}
}
