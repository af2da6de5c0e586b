package patch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// stillChanged has git compare each pair of texts, and returns the lines that stay changed in the second.
func stillChanged(t *testing.T, edits [][2]string) [][]int {
	t.Helper()
	dir := t.TempDir()
	name := func(i int) string { return fmt.Sprintf("é %d.ts", i) }
	write := func(side int) {
		for i, edit := range edits {
			if err := os.WriteFile(filepath.Join(dir, name(i)), []byte(edit[side]), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	write(0)
	for _, command := range []string{"init -q", "add -A", "-c user.name=a -c user.email=a@example.com commit -qm a"} {
		git := exec.CommandContext(t.Context(), testenv.Git(t), strings.Fields(command)...)
		git.Dir, git.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	write(1)
	change, err := gitdiff.Load(t.Context(), dir, "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	lines := make([][]int, len(edits))
	for i, edit := range edits {
		if changed, source := change.Find(name(i)), gaps.NewSource(edit[1]); changed != nil {
			for _, run := range changed.Without(Respaced(source, changed)).Lines {
				for number := run[0]; number <= run[1]; number++ {
					lines[i] = append(lines[i], number)
				}
			}
		}
	}
	return lines
}

func TestOnlyLinesWithOtherTokensStayChanged(t *testing.T) {
	cases := []struct {
		name, before, after string
		want                []int
	}{
		{"indented", "if (a) {\n  f()\n}\n", "if (a) {\n\tf()\n}\n", nil},
		{"indented and edited", "{\n  f()\n  g()\n}\n", "{\n\tf()\n\th()\n}\n", []int{3}},
		{"wrapped", "f()\ng()\n", "try {\n  f()\n  g()\n} finally {}\n", []int{1, 4}},
		{
			"indented so that git pairs the wrong lines",
			"{\n  f()\n  {\n    f()\n    g()\n  }\n  g()\n}\n",
			"{\n    f()\n    {\n        f()\n        g()\n    }\n    g()\n}\n", nil,
		},
		{"given a comment", "f()\n", "f() // why\n", nil},
		{"given a byte order mark and CRLF", "f()\ng()\n", "\ufefff()\r\n  g()\r\n", nil},
		{"ended with CR", "f()\rg()\r", " f()\rh()\r", []int{2}},
		{"given a line end", "f()", "f()\ng()\n", []int{2}},
		{"inside a template", "f(`\n a\n`)\n", " f(`\n  a\n`)\n", []int{2}},
		{"broken into lines", "f(a)\n", "f(\n  a\n)\n", []int{1, 2, 3}},
		{"repeated", "f()\n", "f()\nf()\n", []int{2}},
		{"repeated deeper, before", "f()\n", "if (a)\n  f()\nf()\n", []int{1, 2}},
		{"repeated deeper, after", "f()\n", "f()\nif (a)\n  f()\n", []int{2, 3}},
		{"moved", "f()\ng()\nh()\n", "g()\nh()\n  f()\n", []int{3}},
		{"swapped", "f()\ng()\n", "g()\nf()\n", []int{2}},
		{"taken out of a comment", "/*\nf()\n*/\n", "  f()\n", []int{1}},
	}
	var edits [][2]string
	for _, c := range cases {
		edits = append(edits, [2]string{c.before, c.after})
	}
	for i, got := range stillChanged(t, edits) {
		if !slices.Equal(got, cases[i].want) {
			t.Errorf("%s: the changed lines are %v, want %v", cases[i].name, got, cases[i].want)
		}
	}
}

func TestRespacingAddsNoLineAndHidesNoNewOne(t *testing.T) {
	calls := rapid.SliceOfN(rapid.SampledFrom([]string{"a()", "b()", "c()", "d()"}), 1, 20)
	indents := rapid.SliceOfN(rapid.SampledFrom([]string{"", "  ", "\t"}), 20, 20)
	text := func(lines, indents []string) (text string) {
		for i, line := range lines {
			text += indents[i] + line + "\n"
		}
		return text
	}
	var edits [][2]string
	for seed := range 200 {
		before := text(calls.Example(seed), indents.Example(seed))
		edits = append(edits,
			[2]string{before, text(calls.Example(seed), indents.Example(seed+1))},
			[2]string{before, text(calls.Example(seed+1), indents.Example(seed+seed%2))})
	}
	for i, changed := range stillChanged(t, edits) {
		before, after := strings.Fields(edits[i][0]), strings.Fields(edits[i][1])
		if slices.Equal(before, after) && len(changed) > 0 {
			t.Errorf("%q: the lines %v are changed", edits[i], changed)
		}
		spare := map[string]int{}
		for _, call := range before {
			spare[call]++
		}
		for index, call := range after {
			if slices.Contains(changed, index+1) {
				continue
			}
			if spare[call]--; spare[call] < 0 {
				t.Errorf("%q: with %v changed, more lines keep %s than had it", edits[i], changed, call)
			}
		}
	}
}
