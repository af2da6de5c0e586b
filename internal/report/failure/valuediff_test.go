package failure

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

func TestCompactDiff(t *testing.T) {
	for name, c := range map[string]struct {
		err  testrun.Error
		want string
	}{
		"values that the message holds are not repeated": {
			testrun.Error{Message: "expected 1 to be 2 // Object.is equality", Expected: "2", Actual: "1",
				Diff: "\x1b[32m- Expected\x1b[39m\n\x1b[31m+ Received\x1b[39m\n\n" +
					"\x1b[32m- 2\x1b[39m\n\x1b[31m+ 1\x1b[39m"},
			"",
		},
		"a message of the test's own keeps them": {
			testrun.Error{Message: "too few", Expected: "2", Actual: "1", Diff: vitestLegend + "- 2\n+ 1"},
			"(- expected, + received)\n- 2\n+ 1",
		},
		"values that Vitest cut are given in full": {
			testrun.Error{Message: "expected 'ab…' to be 'ab…'", Expected: "abcx", Actual: "abcy",
				Diff: "Expected: \"abc\x1b[7mx\x1b[27m\"\nReceived: \"abcy\""},
			"Expected: \"abcx\"\nReceived: \"abcy\"",
		},
		"also where there is no diff": {
			testrun.Error{Message: "expected [ …(4) ] to include 'q'", Expected: "undefined",
				Actual: `["a", "b", "c", "d"]`},
			`Received: ["a", "b", "c", "d"]`,
		},
		"a change keeps the path to it": {
			testrun.Error{Message: "expected { …(3) } to deeply equal { …(3) }", Diff: vitestLegend + `  {
    "a": 1,
    "b": {
      "c": 1,
    },
    "order": {
      "id": 7,
      "name": "x",
      "size": 1,
-     "total": 4,
+     "total": 3,
    },
    "y": 1,
    "z": 1,
  }`},
			`(- expected, + received)
  {
  …
    "order": {
  …
      "size": 1,
-     "total": 4,
+     "total": 3,
    },
  …`,
		},
		"lines left out at the start are marked": {
			testrun.Error{Message: "differs", Diff: vitestLegend + "@@ -1,5 +1,5 @@\n  a\n  b\n  c\n- d\n+ e"},
			"(- expected, + received)\n  …\n  c\n- d\n+ e",
		},
		"a difference in line endings shows": {
			testrun.Error{Message: "expected 'a…' to be 'a…'", Diff: vitestLegend + "- a\n+ a\r\n  b"},
			"(- expected, + received)\n- a\n+ a␍\n  b",
		},
	} {
		if got := compactDiff(c.err); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestCutDiffKeepsWhereLongValuesDiffer(t *testing.T) {
	same := strings.Repeat("é", 50_000)
	for _, diff := range []string{
		"Expected: " + same + "<one>" + same + "\nReceived: " + same + "<two>" + same,
		diffLegend + "\n- " + same + "<one>\n- b\n+ " + same + "<two>\n+ c",
	} {
		got := CutDiff(diff, 600)
		if len(got) > 600 || !strings.Contains(got, "<one>") || !strings.Contains(got, "<two>") {
			t.Errorf("got %d bytes:\n%s", len(got), got)
		}
	}
}

func FuzzDiff(f *testing.F) {
	f.Add("  {\n-   \"a\": 1,\n+   \"a\": 2,\n@@ -1 +1 @@\n  }", uint8(40))
	f.Add("-\n+\n\n\x1b[31m+ é", uint8(0))
	f.Fuzz(func(t *testing.T, body string, limit uint8) {
		diff := compactDiff(testrun.Error{Diff: vitestLegend + body})
		if strings.ContainsFunc(diff, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Fatalf("%q holds a control character", diff)
		}
		for _, line := range strings.Split(termtext.Printable(vitestLegend+body), "\n")[3:] {
			if isChange(line) && !strings.Contains(diff, line) {
				t.Fatalf("%q lacks the change %q", diff, line)
			}
		}
		if cut := CutDiff(diff, int(limit)); len(cut) > int(limit) || !utf8.ValidString(cut) {
			t.Fatalf("cut to %d: %q", limit, cut)
		}
	})
}
