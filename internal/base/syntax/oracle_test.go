package syntax_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// reading is what a parser found in a file. Each item is "FROM-TO NAME", and Roles has a letter for each line.
type reading struct {
	Path                      string
	Tokens, Comments, Extents []string
	Roles                     string
}

// Zod has no JSX and few classes, so the samples add what it lacks.
func TestAgreesWithBabelOnZodAndTheSamples(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Node")
	}
	install := testenv.Must(t, func() (string, error) { return testenv.Install("zod") })
	testdata := testenv.Must(t, func() (string, error) { return filepath.Abs("testdata") })
	zod, err := doublestar.FilepathGlob(filepath.Join(install, "node_modules", "zod", "**", "*.{ts,cts,js,cjs}"))
	if err != nil || len(zod) < 500 {
		t.Fatalf("found %d files of zod: %v", len(zod), err)
	}
	samples, _ := filepath.Glob(filepath.Join(testdata, "sample.*"))
	paths := slices.Concat(samples, zod)

	oracle := exec.CommandContext(t.Context(), testenv.Must(t, testenv.Node), filepath.Join(testdata, "oracle.mjs"))
	oracle.Dir, oracle.Stdin, oracle.Stderr = install, strings.NewReader(strings.Join(paths, "\n")), t.Output()
	out, err := oracle.Output()
	if err != nil {
		t.Fatal(err)
	}
	readings := json.NewDecoder(bytes.NewReader(out))
	for _, path := range paths {
		var want reading
		if err := readings.Decode(&want); err != nil {
			t.Fatal(err)
		}
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		compare(t, string(text), read(path, string(text)), want)
	}
}

func read(path, text string) reading {
	f, r := syntax.Parse(path, text), reading{Path: path}
	item := func(span syntax.Span, name string) string { return fmt.Sprintf("%d-%d %s", span.From, span.To, name) }
	kinds := [...]string{syntax.Punctuation: "sign", syntax.Name: "word", syntax.Keyword: "word",
		syntax.Number: "number", syntax.String: "string", syntax.RegExp: "regexp", syntax.Text: "text"}
	for i, token := range f.Tokens {
		r.Tokens = append(r.Tokens, item(token.Span, kinds[token.Kind]))
		if f.Is(i, "&&", "||", "??", "?") && f.Start(i) != syntax.None {
			r.Extents = append(r.Extents, item(f.Between(f.Start(i), f.End(i)), f.Text(i)))
		}
		if statement, found := f.IfAt(token.From); found && f.Is(i, "if") {
			if r.Extents = append(r.Extents, item(statement.Then, "then")); statement.Else.To > 0 {
				r.Extents = append(r.Extents, item(statement.Else, "else"))
			}
		}
	}
	for _, function := range f.Functions {
		body := f.Between(function.Body, max(f.Closer(function.Body), f.End(function.Body)))
		r.Extents = append(r.Extents, item(body, "body"))
	}
	slices.Sort(r.Extents)
	for _, comment := range f.Comments {
		r.Comments = append(r.Comments, item(comment, "comment"))
	}
	r.Roles = roles(f, text)
	return r
}

func roles(f *syntax.File, text string) string {
	var letters []byte
	lines := f.Lines()
	for i := range syntax.LineStarts(text) {
		letters = append(letters, " }dic"[lines.Line(i+1).Role])
	}
	return string(letters)
}

// compare reports the first disagreement.
func compare(t *testing.T, text string, got, want reading) {
	t.Helper()
	items := func(r reading) []string { return slices.Concat(r.Tokens, r.Comments, r.Extents, []string{"0-0 end"}) }
	ours, theirs := items(got), items(want)
	for i := range min(len(ours), len(theirs)) {
		if ours[i] != theirs[i] {
			var from int
			_, _ = fmt.Sscanf(theirs[i], "%d", &from) // only to show the place
			t.Errorf("%s: got %s, want %s, at %.60q", want.Path, ours[i], theirs[i], text[from:])
			return
		}
	}
	for i, start := range syntax.LineStarts(text) {
		if got.Roles[i] != want.Roles[i] {
			t.Errorf("%s:%d: got %q, want %q, at %.60q", want.Path, i+1, got.Roles[i], want.Roles[i], text[start:])
			return
		}
	}
}
