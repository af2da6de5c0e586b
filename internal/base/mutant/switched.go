package mutant

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Switch is the global function that switched code calls with a mutant's number, each time that it reaches the
// mutant's place. It must return true for the active mutant alone. Switched code also keeps a value in the function's
// property "held", from just before such a call until just after it.
const Switch = "__vitest_mcp_mutant__"

// Patch is a piece of a mutant's switch: a text in the place of the bytes between two offsets. Mutants of one
// expression can have a patch in common.
type Patch struct {
	From, To int
	// Order sorts the patches at one offset.
	Order int
	Text  string
}

// Switched returns the source with all of the mutants that are switchable behind their switches. Each line keeps its
// number. The function gives the number of the mutant at an index.
func Switched(source string, mutants []Mutant, number func(index int) int) string {
	var patches []Patch
	for i, m := range mutants {
		call := Switch + "(" + strconv.Itoa(number(i)) + ")"
		for _, patch := range m.Patches {
			patch.Text = strings.Replace(patch.Text, isActive, call, 1)
			patches = append(patches, patch)
		}
	}
	slices.SortFunc(patches, func(a, b Patch) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Order, b.Order), strings.Compare(a.Text, b.Text))
	})
	var text strings.Builder
	at := 0
	for _, patch := range slices.Compact(patches) {
		text.WriteString(source[at:patch.From])
		text.WriteString(patch.Text)
		at = patch.To
	}
	return text.String() + source[at:]
}
