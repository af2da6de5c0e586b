package mutant_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/trees"
)

func byIndex(index int) int { return index }

func TestSwitchesInTypeScript(t *testing.T) {
	for source, want := range map[string]string{
		"x = [1] as const":                             "x = (M(0) ? [] : [1] as const);",
		"x = a?.b!.c<T>(d)":                            "x = (M(0) ? a.b!.c<T>(d) : a?.b!.c<T>(d));",
		"x = a!.some<T>(b);":                           `x = a![M(0) ? "every" : "some"]<T>(b);`,
		"class A { b = i++\n [c]: D }":                 "class A { b = (M(0) ? i-- : i++);\n [c]: D }",
		"class A { constructor(readonly b: B) { c } }": "class A { constructor(readonly b: B) {if (M(0)) return; c } }",
	} {
		got := mutant.Switched(source, trees.Mutants(t, "a.ts", source), byIndex)
		if got = strings.ReplaceAll(got, mutant.Switch, "M"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestNestingDoesNotMultiplyTheSize(t *testing.T) {
	source := "x"
	for range 20 {
		source = "a?.filter((b) => {\nc += !(" + source + " < d || e)\n})"
	}
	mutants := trees.Mutants(t, "a.js", source)
	switched := mutant.Switched(source, mutants, byIndex)
	if len(switched) > 150*len(mutants) || strings.Count(switched, "\n") != strings.Count(source, "\n") {
		t.Errorf("%d mutants take %d bytes, or moved a line:\n%s", len(mutants), len(switched), switched)
	}
}

func readSample(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("testdata/traps.js")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestSwitchedCodeActsAsEditedCode(t *testing.T) {
	source := readSample(t)
	mutants := sets.Filter(trees.Mutants(t, "traps.js", source), func(m mutant.Mutant) bool { return m.Switchable() })
	switched := mutant.Switched(source, mutants, byIndex)
	if strings.Count(switched, "\n") != strings.Count(source, "\n") {
		t.Errorf("a line moved:\n%s", switched)
	}
	type trial struct{ Label, Edited, Alone string }
	var trials []trial
	for i, m := range mutants {
		alone := mutant.Switched(source, mutants[i:i+1], func(int) int { return i })
		trials = append(trials, trial{m.Original + " → " + m.Replacement, m.Apply(source), alone})
	}
	input, err := json.Marshal(map[string]any{
		"name": mutant.Switch, "source": source, "switched": switched, "trials": trials,
	})
	if err != nil {
		t.Fatal(err)
	}
	node := exec.CommandContext(t.Context(), testenv.Must(t, testenv.Node), "testdata/compare.mjs")
	node.Stdin = bytes.NewReader(input)
	if out, err := node.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestEveryProviderGivesTheRecordedTree(t *testing.T) {
	scripts := mutant.Scripts("traps.js", readSample(t))
	want := trees.Recorded(t, scripts)
	for _, major := range testenv.Majors {
		for _, provider := range []string{"v8", "istanbul"} {
			if !reflect.DeepEqual(trees.Parse(t, major, provider, scripts), want) {
				t.Errorf("Vitest %d with %s gives another tree", major, provider)
			}
		}
	}
}
