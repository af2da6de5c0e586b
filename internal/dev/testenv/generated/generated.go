// Package generated keeps files that are made from the code, such as the manual's tables, in step with it.
// It gives the tests that import it the flag -update.
package generated

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

var update = flag.Bool("update", false, "rewrite the files that are generated from the code")

// File checks that a file holds want or, with -update, makes it so.
func File(t *testing.T, path, want string) {
	t.Helper()
	present, _ := os.ReadFile(path) // a missing file differs, and -update writes it
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if changes := diff.Diff(path, present, "generated", []byte(want)); changes != nil {
		t.Errorf("run this package's tests with -update\n%s", changes)
	}
}

// Table is like [File], for the rows of the first Markdown table after a heading.
func Table(t *testing.T, path, heading string, rows [][]string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	before, section, _ := strings.Cut(string(text), heading+"\n")
	introduction, table, found := strings.Cut(section, "---|\n")
	if !found {
		t.Fatalf("%s has no table after %q", path, heading)
	}
	for strings.HasPrefix(table, "|") {
		_, table, _ = strings.Cut(table, "\n")
	}
	var want strings.Builder
	want.WriteString(before + heading + "\n" + introduction + "---|\n")
	for _, row := range rows {
		want.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	File(t, path, want.String()+table)
}
