package servertest

import (
	"fmt"
	"io"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
)

func logSuite(w io.Writer, s SuiteResult) {
	if s.Name == s.File {
		fmt.Fprintln(w, s.File)
	} else {
		fmt.Fprintf(w, "%s (%s)\n", termtext.OneLine(s.Name), s.File)
	}
}

func logTest(w io.Writer, t TestResult) {
	switch t.Status {
	case statusPassed:
		fmt.Fprintf(w, "  ok    %s (%v)\n", termtext.OneLine(t.Name), t.Duration)
	case statusFailed:
		fmt.Fprintf(w, "  FAIL  %s (%v)\n%s",
			termtext.OneLine(t.Name), t.Duration, indent(t.Failure.describe(), "        "))
	}
	if t.SnapshotWritten != "" {
		fmt.Fprintf(w, "        wrote %s\n", t.SnapshotWritten)
	}
}

func logFault(w io.Writer, f *Failure) {
	fmt.Fprintf(w, "  ERROR %s", strings.TrimLeft(indent(f.describe(), "        "), " "))
}

func logTotals(w io.Writer, r *Report) { fmt.Fprintf(w, "\n%s (%v)\n", r.Summary, r.Duration) }

func (f *Failure) describe() string {
	var text strings.Builder
	fmt.Fprintln(&text, termtext.OneLine(f.Message))
	for _, m := range f.Mismatches {
		fmt.Fprintf(&text, "%s\n  expected: %s\n  actual:   %s\n",
			termtext.OneLine(m.Path), termtext.OneLine(m.Expected), m.Actual)
	}
	if f.OmittedMismatches > 0 {
		fmt.Fprintf(&text, "and %d more\n", f.OmittedMismatches)
	}
	if f.Stderr != "" {
		stderr := termtext.Printable(strings.ReplaceAll(f.Stderr, "\r\n", "\n"))
		fmt.Fprintf(&text, "Its stderr ends with:\n%s", indent(stderr, "| "))
	}
	return text.String()
}

func indent(text, prefix string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(strings.TrimRight(prefix+line, " \r\n") + "\n")
	}
	return out.String()
}
