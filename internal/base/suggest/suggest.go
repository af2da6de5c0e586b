// Package suggest finds what a user may have meant.
package suggest

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const most = 3

// Or offers near matches or, if there are none, gives the advice.
func Or(near []string, advice string) string {
	if len(near) == 0 {
		return advice
	}
	return "did you mean " + strings.Join(near, " or ") + "?"
}

// Paths returns the paths that are a few slips from the wanted one, or have its name in another directory.
func Paths(wanted string, known []string) []string {
	stem := func(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
	return Nearest(known, func(name string) (int, bool) {
		distance := Distance(wanted, name)
		return distance, distance <= 2+len(wanted)/10 || Distance(stem(wanted), stem(name)) <= len(stem(wanted))/6
	})
}

// Words returns the names, of commands or flags, that are a slip from the wanted one, or begin or end with it.
func Words(wanted string, names []string) []string {
	const leastPart = 3
	wanted = strings.ToLower(wanted)
	letters := func(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }
	return Nearest(names, func(name string) (int, bool) {
		distance := Distance(wanted, name)
		isSwap := distance == 2 && letters(wanted) == letters(name)
		isPart := strings.HasPrefix(name, wanted) || strings.HasSuffix(name, "-"+wanted)
		return distance, isSwap || distance <= min(len(wanted)-1, 1+len(wanted)/7) || (isPart && len(wanted) >= leastPart)
	})
}

// Closest returns the few names that are most like the wanted one, however far from it they are.
func Closest(wanted string, names []string) []string {
	return Nearest(names, func(name string) (int, bool) { return Distance(wanted, name), true })
}

// Distance counts the edits from one text to another, whatever their case.
func Distance(a, b string) int {
	return levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b))
}

// Nearest returns the few closest of the names that are near enough.
func Nearest(names []string, measure func(string) (distance int, nearEnough bool)) []string {
	distances := map[string]int{}
	var near []string
	for _, name := range names {
		if _, seen := distances[name]; !seen {
			if distance, ok := measure(name); ok {
				distances[name], near = distance, append(near, name)
			}
		}
	}
	slices.SortFunc(near, func(a, b string) int { return cmp.Or(distances[a]-distances[b], strings.Compare(a, b)) })
	return near[:min(len(near), most)]
}
