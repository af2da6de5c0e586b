package render_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/recorded"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

func TestTheTableGivesUpWhatItCanSpareFirst(t *testing.T) {
	c := reportOf(t, recordedRun(t, "src/cart.ts", "src/unloaded.ts", "src/wide.js"))
	var text strings.Builder
	for _, width := range []int{97, 96, 84, 60} {
		fmt.Fprintf(&text, "%s\n%s\n", strings.Repeat("-", width), render.Coverage(c, "", render.Style{Width: width}))
	}
	recorded.Golden(t, "coverage-windows.txt", text.String())
}

func drawMetrics(t *rapid.T) report.Metrics {
	count := func() report.Count {
		total := rapid.IntRange(1, 9_999_999).Draw(t, "total")
		covered := rapid.IntRange(0, total).Draw(t, "covered")
		return report.Count{Covered: covered, Total: total, Pct: float64(covered*10000/total) / 100}
	}
	return report.Metrics{Lines: count(), Branches: count(), Functions: count(), Statements: count()}
}

func drawPath(t *rapid.T) string {
	part := rapid.SampledFrom([]string{
		"src/", "packages/design-system/", "größe", "日本語のファイル", "e\u0301", "👩‍👩‍👧", "a b", "\t",
		"AVeryLongNameOfAComponent", "v2024.",
	})
	return strings.Join(rapid.SliceOfN(part, 1, 12).Draw(t, "path"), "") + ".ts"
}

func TestNoLineIsWiderThanTheWindowAndNothingIsLost(t *testing.T) {
	base := reportOf(t, recordedRun(t, "src/cart.ts", "src/unloaded.ts", "src/wide.js"))
	numbers := regexp.MustCompile(`\d+([-/.]\d+)?%?`)
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	rapid.Check(t, func(t *rapid.T) {
		c := *base
		c.Files, c.Totals = nil, drawMetrics(t)
		for range rapid.IntRange(1, 6).Draw(t, "files") {
			file := &report.File{Path: drawPath(t), Metrics: drawMetrics(t), Unreached: rapid.Bool().Draw(t, "unreached")}
			for _, line := range rapid.SliceOfN(rapid.IntRange(1, 99_999), 0, 6).Draw(t, "uncovered") {
				file.UncoveredLines = append(file.UncoveredLines, [2]int{line, line + line%3})
			}
			c.Files = append(c.Files, file)
		}
		style := render.Style{Width: rapid.IntRange(60, 220).Draw(t, "window"), Color: rapid.Bool().Draw(t, "colour")}
		fitted := termtext.StripColour(render.Coverage(&c, render.Summary, style))
		if !termtext.Fits(fitted, style.Width) {
			t.Fatalf("too wide:\n%s", fitted)
		}
		got := numbers.FindAllString(fitted, -1)
		want := numbers.FindAllString(render.Coverage(&c, render.Summary, render.Style{}), -1)
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Fatalf("a number is broken or lost:\n%s", fitted)
		}
		for _, file := range c.Files {
			if !strings.Contains(squeezed(fitted), squeezed(file.Path)) {
				t.Fatalf("%s is lost:\n%s", file.Path, fitted)
			}
		}
	})
}

func TestQuotedCodeIsNeverBroken(t *testing.T) {
	c := reportOf(t, recordedRun(t, "src/cart.ts"))
	code := strings.Repeat("step(); ", 12) + "end()"
	c.Files[0].Gaps[0].Code[0].Text = code
	text := render.Coverage(c, render.Detailed, render.Style{Width: 60})
	words := regexp.MustCompile(`(?m)^ +\d+  .*`).ReplaceAllString(text, "")
	if !strings.Contains(text, code) || !termtext.Fits(words, 60) {
		t.Errorf("got:\n%s", text)
	}
}

func TestACheckUpKeepsItsColumnInAWindow(t *testing.T) {
	var checkUp report.CheckUp
	checkUp.Add("Node", "24.1.0", nil)
	checkUp.Add("Vitest", "4.0.17 at /home/ann/shop/node_modules/.pnpm/vitest@4.0.17/node_modules/vitest", nil)
	const want = "✓ Node    24.1.0\n✓ Vitest  4.0.17 at /home/ann/shop/node_modules/.pnpm/\n" +
		"          vitest@4.0.17/node_modules/vitest\n"
	if got := render.CheckUp(&checkUp, render.Style{Width: 60}); got != want {
		t.Errorf("got:\n%s", got)
	}
}
