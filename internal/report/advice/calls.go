package advice

import (
	"path/filepath"
	"strings"
	"sync"
	"unicode"

	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

const maxTestBytes = 64 << 20

// testCalls counts the names that each test file's text calls, reading each file once.
// It is safe for concurrent use.
type testCalls struct {
	root   string
	byTest sync.Map // of map[string]int
}

func (t *testCalls) in(test string) map[string]int {
	if known, ok := t.byTest.Load(test); ok {
		return known.(map[string]int)
	}
	// A file that cannot be read calls nothing, and so ranks last.
	text, _ := textfile.Read(filepath.Join(t.root, filepath.FromSlash(test)), maxTestBytes)
	counts := map[string]int{}
	for before, rest, found := strings.Cut(string(text), "("); found; before, rest, found = strings.Cut(rest, "(") {
		if name := before[len(strings.TrimRightFunc(before, isInName)):]; name != "" {
			counts[strings.Clone(name)]++
		}
	}
	t.byTest.Store(test, counts)
	return counts
}

func isInName(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }
