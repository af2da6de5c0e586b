package htmlreport

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/patch"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

var states = [...]state{patch.Uncovered: uncovered, patch.Partial: partial, patch.Covered: covered}

// listing returns nil if the source is missing, or is not the one that was measured.
func (f *coveredFile) listing(c *report.Coverage) *listing {
	source, err := c.Source(f.Path)
	if err != nil || f.Sourceless() {
		return nil
	}
	parsed := patch.Parse(f.Path, source)
	l := newListing(f.Path, source, parsed.Syntax, f.changed)
	l.narrowed = f.hasNews()
	if f.Coverage != nil {
		l.addCoverage(f.File, parsed.Whole(f.Coverage))
	}
	l.addPatch(f.patch)
	l.reconcile(f.Coverage != nil)
	l.addLost(f.earlier.LostLines)
	l.addTests(parsed, f.reaching, f.TestFile)
	return l
}

func (l *listing) addCoverage(file *report.File, measured patch.File) {
	for _, counted := range measured.Lines {
		l.at(counted.Number).state = states[counted.State]
	}
	for _, hit := range file.Coverage.LineHits() {
		if on := l.at(hit.Line); on.state != "" {
			on.hits = hitsInShort(max(hit.Hits, 0))
		}
	}
	holders := map[gaps.Item]*gap{}
	for _, found := range file.Gaps {
		holder := l.gapAt(found.Line, found.Text)
		for _, item := range found.Items {
			holders[item] = holder
		}
	}
	for _, miss := range slices.Concat(measured.MissedLines, measured.MissedArms) {
		if on := l.at(miss.Line); holders[miss.Item] != nil && on.state != "" {
			on.addReason(holders[miss.Item])
		}
	}
}

// hitsInShort keeps a count within its column.
func hitsInShort(hits int64) string {
	unit := ""
	for _, next := range []string{"k", "M", "G"} {
		if hits >= 10_000 || unit != "" && hits >= 1000 {
			hits, unit = hits/1000, next
		}
	}
	return fmt.Sprint(hits, unit, "×")
}

// addPatch adds what the gate holds against the changed lines. It counts an untaken arm on the line that changed,
// where the whole file counts it on that of its condition.
func (l *listing) addPatch(changed *report.PatchFile) {
	for _, counted := range changed.Counted {
		if counted.State != patch.Covered {
			l.at(counted.Number).state = states[counted.State]
		}
	}
	for _, found := range changed.Gaps {
		holder := l.gapAt(found.Line, found.Text)
		for _, number := range found.ChangedLines {
			l.at(number).addReason(holder)
		}
	}
}

// reconcile makes each line's state agree with its reasons: one with a gap is never called covered, nor said not to
// count, and one that is not covered always says why.
func (l *listing) reconcile(isMeasured bool) {
	var unknown *gap
	for number := range l.lines {
		switch on := &l.lines[number]; {
		case len(on.reasons) > 0 && on.state == covered:
			on.state = partial
		case len(on.reasons) > 0 && on.state == "":
			on.state = startsGap
		case len(on.reasons) == 0 && (on.state == uncovered || on.state == partial):
			if unknown == nil {
				unknown = l.gapAt(number, cmp.Or(onlyIf(isMeasured, "the coverage has no record that this code ran"),
					"this file is missing from the coverage"))
			}
			on.addReason(unknown)
		}
	}
}

func (l *listing) addLost(runs [][2]int) {
	for _, run := range runs {
		var lost *gap
		for number := run[0]; number <= run[1]; number++ {
			if on := l.at(number); on.state == uncovered {
				if lost == nil {
					lost = l.gapAt(number, "covered in the baseline, and lost since")
					lost.listed = true
				}
				on.addReason(lost)
			}
		}
	}
}

// addTests judges the lines by each test file's own coverage, with the rule that judged them by that of all.
func (l *listing) addTests(parsed *patch.Parsed, reaching []report.Reach, advised string) {
	// Test files that made the same hits share their coverage.
	linesOf := sets.Memoize(func(own *istanbul.File) []patch.Line { return parsed.Whole(own).Lines })
	var unrecorded []string
	for _, reach := range nearestFirst(reaching, advised) {
		if reach.Coverage == nil {
			unrecorded = append(unrecorded, reach.Test)
			continue
		}
		for _, counted := range linesOf(reach.Coverage) {
			if tests := &l.at(counted.Number).tests; counted.State != patch.Uncovered {
				tests.known = append(tests.known, reach.Test)
			}
		}
	}
	unrecorded = slices.Compact(unrecorded)
	for number := range l.lines {
		on := &l.lines[number]
		known := slices.Compact(on.tests.known) // a test file may be in several projects
		if on.tests = (lineTests{}); on.state == covered || on.state == partial {
			perhaps := sets.Filter(unrecorded, func(test string) bool { return !slices.Contains(known, test) })
			on.tests = lineTests{"Run", known, perhaps}
		}
	}
}

// nearestFirst puts the test file to extend first, and then those that import the source themselves.
func nearestFirst(reaching []report.Reach, advised string) []report.Reach {
	distances := map[string]int{}
	for _, reach := range reaching {
		if reach.Direct {
			distances[reach.Test] = -1
		}
	}
	distances[advised] = -2
	return slices.SortedFunc(slices.Values(reaching), func(a, b report.Reach) int {
		return cmp.Or(distances[a.Test]-distances[b.Test], cmp.Compare(a.Test, b.Test))
	})
}
