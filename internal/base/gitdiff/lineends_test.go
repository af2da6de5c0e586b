package gitdiff

import (
	"strings"
	"testing"
)

func TestACarriageReturnAloneEndsALine(t *testing.T) {
	withCR := func(text string) string { return strings.ReplaceAll(text, "\n", "\r") }
	withOneCR := func(text string) string { return strings.Replace(text, "\n", "\r", 1) }
	c := newClone(t, "to-cr.ts")
	for _, name := range []string{"cr.ts", "emptied.ts", "from-cr.ts", "shorter.ts"} {
		c.write(name, withCR(text(name)))
	}
	c.write("mixed.ts", withOneCR(text("mixed.ts")))
	c.commit()

	c.write("cr.ts", withCR(text("cr.ts", 1, 4, 5, 10)))
	c.write("emptied.ts", "")
	c.write("from-cr.ts", text("from-cr.ts", 3))
	c.write("mixed.ts", withOneCR(text("mixed.ts", 7)))
	lines := strings.SplitAfter(text("shorter.ts", 9), "\n")
	c.write("shorter.ts", withCR(strings.Join(append(lines[:2], lines[4:]...), "")))
	c.write("to-cr.ts", withCR(text("to-cr.ts")))

	change := c.expect("main", "cr.ts [[1 1] [4 5] [10 10]]", "emptied.ts", "from-cr.ts [[3 3]]", "mixed.ts [[7 7]]",
		"shorter.ts [[7 7]]", "to-cr.ts")
	if shorter := change.Find("shorter.ts"); shorter.OldLine(2) != 2 || shorter.OldLine(3) != 5 {
		t.Errorf("lines 2 and 3 were %d and %d, want 2 and 5", shorter.OldLine(2), shorter.OldLine(3))
	}
}
