package htmlreport

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/recorded"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/patch"
)

// TestEachLineAgreesWithItself changes random lines of the recorded project, under each Vitest and provider.
func TestEachLineAgreesWithItself(t *testing.T) {
	root := t.TempDir()
	testenv.WriteFiles(t, root, recorded.Project())
	for _, run := range recorded.Runs {
		files := recorded.Files(t, run)
		rapid.Check(t, func(rt *rapid.T) {
			at := rapid.IntRange(0, len(files)-1).Draw(rt, "file")
			file, first := files[at], rapid.IntRange(1, 50).Draw(rt, "first")
			last := first + rapid.IntRange(0, 12).Draw(rt, "further lines")
			c := reportOf(t, report.Measurement{
				Root: root, Files: files[at : at+1], Outcome: &testrun.Outcome{},
				Reaching: map[string][]report.Reach{file.Path: {{Test: "a.test.ts", Coverage: file}}},
				Change:   changeOf(gitdiff.File{Path: file.Path, Lines: [][2]int{{first, last}}}),
			})
			f := coveredFiles(c)[0]
			l := f.listing(c)
			for number, line := range l.lines {
				if fault := faultOf(line); fault != "" {
					rt.Errorf("%s %s:%d is %q, and %s", run, file.Path, number, line.state, fault)
				}
			}
			for _, counted := range f.patch.Counted {
				holds := func(p place) bool { return p.first <= counted.Number && counted.Number <= p.last }
				if (counted.State == patch.Uncovered) != (l.at(counted.Number).state == uncovered) ||
					counted.State != patch.Covered && !slices.ContainsFunc(l.places(), holds) {
					rt.Errorf("%s %s: the gate has %v, and the page lists %v", run, file.Path, counted, l.places())
				}
			}
		})
	}
}

func faultOf(l line) string {
	isGap := func(reason *gap) bool { return !strings.HasPrefix(reason.text, "the coverage has no record") }
	switch ran := l.state == covered || l.state == partial; {
	case ran != slices.Equal(l.tests.known, []string{"a.test.ts"}):
		return fmt.Sprint("names the tests ", l.tests.known)
	case l.state == covered || l.state == "":
		return onlyIf(len(l.gaps)+len(l.reasons) > 0, "has a gap")
	}
	return onlyIf(!slices.ContainsFunc(l.reasons, isGap), "is part of no gap")
}

func blankListing(lines int, changed ...[2]int) *listing {
	l := newListing("a.ts", gaps.NewSource(strings.Repeat("\n", lines)), nil, &gitdiff.File{Lines: changed})
	l.narrowed = true
	return l
}

func TestFolds(t *testing.T) {
	farGap := blankListing(40, [2]int{30, 30})
	farGap.at(30).addReason(farGap.gapAt(10, "never called"))
	farGap.gapAt(20, "an old gap")
	for want, l := range map[string]*listing{
		"(1–16) 17–24 (25–40)":             blankListing(40, [2]int{20, 21}),
		"1–3 4–10 11–13 14–20":             blankListing(20, [2]int{7, 7}, [2]int{17, 17}),
		"1–4 (5–8) 9–12":                   blankListing(12, [2]int{1, 1}, [2]int{12, 12}),
		"1–40":                             blankListing(40),
		"(1–6) 7–13 (14–26) 27–33 (34–40)": farGap,
	} {
		var got []string
		for _, s := range l.stretches() {
			got = append(got, onlyIf(s.folded, "(")+lineRange(s.first, s.last)+onlyIf(s.folded, ")"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPlaces(t *testing.T) {
	l := blankListing(30, [2]int{3, 6}, [2]int{9, 9})
	outer, lost := l.gapAt(1, "outer"), l.gapAt(20, "lost")
	for _, number := range []int{2, 3, 6, 7, 9} {
		l.at(number).addReason(outer)
	}
	l.gapAt(3, "inner")
	l.gapAt(15, "old")
	lost.listed = true
	l.at(23).addReason(lost)
	want := []place{
		{"a.ts", 3, 6, []string{"outer", "inner"}}, {"a.ts", 9, 9, []string{"outer"}}, {"a.ts", 20, 23, []string{"lost"}},
	}
	if got := l.places(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHitsInShort(t *testing.T) {
	for hits, want := range map[int64]string{0: "0×", 9999: "9999×", 10_000: "10k×", 999_999: "999k×", 2e6: "2M×"} {
		if got := hitsInShort(hits); got != want {
			t.Errorf("got %s for %d, want %s", got, hits, want)
		}
	}
}

func TestAHugeChangeOpensAndListsABoundedPart(t *testing.T) {
	m := manyFiles(t, 300, usualFile)
	m.Change = changeOf()
	for _, file := range m.Files {
		m.Change.Files = append(m.Change.Files, gitdiff.File{Path: file.Path, Whole: true})
	}
	text := written(reportOf(t, m), Write)
	for part, want := range map[string]int{
		" open><summary>": mostOpenLines / 120, "<noscript>": 300 - mostBuiltLines/120,
		"<li><a href": mostListed, "The other 100 are marked": 1,
	} {
		if got := strings.Count(text, part); got != want {
			t.Errorf("the page has %q %d times, want %d", part, got, want)
		}
	}
}
