package project

import (
	"fmt"
	"testing"
)

func TestAPlaceCanBeGivenAsItIsPrinted(t *testing.T) {
	for place, want := range map[string]string{
		"a.test.ts":       "a.test.ts []",
		"a.test.ts:4":     "a.test.ts [4]",
		"a.test.ts:4,19":  "a.test.ts [4 19]",
		"a.test.ts:4:19":  "a.test.ts [4]",
		`C:\é\a b.ts:12`:  `C:\é\a b.ts [12]`,
		"a.test.ts:0":     "a.test.ts:0 []",
		"{a,b}.test.ts:x": "{a,b}.test.ts:x []",
	} {
		if file, lines := splitLines(place); fmt.Sprint(file, " ", lines) != want {
			t.Errorf("%s: got %s %v, want %s", place, file, lines, want)
		}
	}
}
