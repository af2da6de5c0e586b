package htmlreport

import (
	"maps"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
)

// lineTests are the test files that the bar names for a line, the most telling first.
type lineTests struct {
	// verb says what they did, such as "Run".
	verb  string
	known []string
	// perhaps are those that loaded the file, and whose own lines were not recorded.
	perhaps []string
}

func (t *lineTests) add(verb string, tests ...string) {
	t.verb = verb
	for _, test := range tests {
		if !slices.Contains(t.known, test) {
			t.known = append(t.known, test)
		}
	}
}

func (t *lineTests) isEmpty() bool { return len(t.known)+len(t.perhaps) == 0 }

// testNames are all test files of a page, sorted. The page holds each name once, and lines refer to it by its index.
type testNames []string

func newTestNames(names map[string]bool) testNames { return slices.Sorted(maps.Keys(names)) }

func (n testNames) indexes(tests []string) []int {
	return sets.Map(tests, func(test string) int {
		i, _ := slices.BinarySearch(n, test)
		return i
	})
}

// testSets holds each distinct lineTests of a file once, since most of its lines share a few.
type testSets struct {
	names   testNames
	all     []testSet
	indexes map[[3]string]int
}

// testSet is a lineTests as page.js reads it.
type testSet struct {
	Verb    string `json:"verb"`
	Known   []int  `json:"known,omitempty"`
	Perhaps []int  `json:"perhaps,omitempty"`
}

func (s *testSets) indexOf(tests lineTests) int {
	key := [3]string{tests.verb, strings.Join(tests.known, "\x00"), strings.Join(tests.perhaps, "\x00")}
	if _, known := s.indexes[key]; !known {
		s.indexes[key] = len(s.all)
		s.all = append(s.all, testSet{tests.verb, s.names.indexes(tests.known), s.names.indexes(tests.perhaps)})
	}
	return s.indexes[key]
}
