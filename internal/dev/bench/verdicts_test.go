package main

import (
	"slices"
	"strings"
	"testing"
)

func TestDifferences(t *testing.T) {
	const (
		lines   = `"lines": {"covered": 1, "total": 2}`
		file    = `"files": [{"path": "src/a.ts", ` + lines + `}]`
		vitests = `{"total": {"lines": {"pct": "Unknown"}}, "/app/src/a.ts": {` + lines + `}}`
	)
	for name, c := range map[string]struct {
		ours string
		want []string
	}{
		"equal":          {`{"tests": {}, ` + file + `}`, nil},
		"only the patch": {`{"tests": {}, "thresholdViolations": [{"scope": "patch"}], ` + file + `}`, nil},
		"a missed threshold": {
			`{"tests": {}, "thresholdViolations": [{"scope": "global"}], ` + file + `}`, []string{"ours fails"},
		},
		"a failed test": {`{"tests": {"failed": 1}, ` + file + `}`, []string{"ours fails, Vitest passes"}},
		"another count": {
			`{"tests": {}, "files": [{"path": "src/a.ts", "branches": {"total": 1}, ` + lines + `}]}`,
			[]string{"src/a.ts: ours has lines 1/2, statements 0/0, functions 0/0, branches 0/1; Vitest has lines 1/2"},
		},
		"another file": {
			`{"tests": {}, "files": [{"path": "src/b.ts"}]}`,
			[]string{"src/a.ts: ours has no such file", "src/b.ts: ours has lines 0/0"},
		},
	} {
		ours, _, ourErr := readOurVerdict([]byte(c.ours))
		theirs, theirErr := readVitestVerdict("/app", []byte(vitests), true)
		if ourErr != nil || theirErr != nil {
			t.Fatal(name, ourErr, theirErr)
		}
		if got := differences(ours, theirs); !slices.EqualFunc(got, c.want, strings.HasPrefix) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
