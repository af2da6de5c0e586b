package render_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/recorded"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

// anyChange calls check with the report on a random change to a file of the recorded project.
func anyChange(t *testing.T, check func(*rapid.T, *report.Coverage)) {
	t.Helper()
	m := recordedRun(t)
	for _, run := range recorded.Runs {
		files := recorded.Files(t, run)
		rapid.Check(t, func(t *rapid.T) {
			i := rapid.IntRange(0, len(files)-1).Draw(t, "file")
			ends := rapid.SliceOfNDistinct(rapid.IntRange(1, 70), 2, 20, rapid.ID).Draw(t, "ends")
			slices.Sort(ends)
			changed := gitdiff.File{Path: files[i].Path}
			for pair := range slices.Chunk(ends, 2) {
				changed.Lines = append(changed.Lines, [2]int{pair[0], pair[len(pair)-1]})
			}
			m.Files, m.Change = files[i:i+1], changeOf(changed)
			c, err := report.NewCoverage(m)
			if err != nil {
				t.Fatal(err)
			}
			check(t, c)
		})
	}
}

func TestTheGapsOfAChangeAddUpToWhatTheGateMisses(t *testing.T) {
	anyChange(t, func(t *rapid.T, c *report.Coverage) {
		for _, file := range c.Patch.Files {
			var sum gaps.Gain
			for i, gap := range file.Gaps {
				sum.Lines, sum.Branches = sum.Lines+gap.Gain.Lines, sum.Branches+gap.Gain.Branches
				if gap.Gain.Size() == 0 || i > 0 && gap.Gain.Size() > file.Gaps[i-1].Gain.Size() {
					t.Fatalf("%s: gap %d gains %+v", file.Path, i, gap.Gain)
				}
			}
			want := gaps.Gain{
				Lines: file.Lines.Total - file.Lines.Covered, Branches: file.Branches.Total - file.Branches.Covered,
			}
			if sum != want {
				t.Fatalf("%s: the gaps gain %+v, want %+v", file.Path, sum, want)
			}
		}
	})
}

func TestNoGapIsAnnotatedTwice(t *testing.T) {
	sentence := regexp.MustCompile(`Line \d+: .*?\.(%0A|\n)`)
	check := func(t rapid.TB, c *report.Coverage) {
		annotations := render.Annotations(c, render.Checkout{})
		for _, found := range sentence.FindAllStringSubmatch(annotations, -1) {
			if strings.Count(annotations, strings.TrimSuffix(found[0], found[1])) > 1 {
				t.Fatalf("%q is repeated in\n%s", found[0], annotations)
			}
		}
		if c.Patch != nil && c.Patch.Lines.Covered < c.Patch.Lines.Total && !sentence.MatchString(annotations) {
			t.Fatalf("no gap is in\n%s", annotations)
		}
	}
	check(t, reportOf(t, recordedRun(t, "src/cart.ts")))
	anyChange(t, func(t *rapid.T, c *report.Coverage) { check(t, c) })
}

func TestAnAnnotationKeepsToTheLinesThatThePullRequestHas(t *testing.T) {
	c := reportOf(t, recordedRun(t, "src/cart.ts"))
	for want, merged := range map[string]gitdiff.File{
		"file=app/src/cart.ts,line=46,endLine=47,": {Path: "src/other.ts", Whole: true},
		"file=app/src/old.ts,line=46,endLine=47,":  {Path: "src/cart.ts", OldPath: "src/old.ts"},
		"file=app/src/cart.ts,line=47,endLine=47,": {Path: "src/cart.ts", Lines: [][2]int{{40, 46}}},
		"file=app/src/cart.ts,line=46,endLine=46,": {Path: "src/cart.ts", Lines: [][2]int{{47, 50}}},
		"file=app/src/cart.ts,":                    {Path: "src/cart.ts", Lines: [][2]int{{46, 47}}},
	} {
		got := render.Annotations(c, render.Checkout{Prefix: "app", SinceHead: changeOf(merged)})
		if !strings.Contains(got, "::warning "+want+"title=Not covered by tests::Line 45: `catch (error)`") {
			t.Errorf("want %s in\n%s", want, got)
		}
	}
}
