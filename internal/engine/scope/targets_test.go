package scope

import (
	"fmt"
	"strings"
	"testing"
)

func TestGlobsNameTestFiles(t *testing.T) {
	const root = "/work/[shop]"
	tests := []string{root + "/a.test.ts", root + "/app/[id]/b.test.ts", root + "/pkg/x/test/c.spec.ts"}
	for target, want := range map[string]string{
		"**/*.test.ts":       "[/a.test.ts /app/[id]/b.test.ts]",
		"pkg/*/test":         "[/pkg/x/test/c.spec.ts]",
		"{a,z}.test.ts":      "[/a.test.ts]",
		"app/[id]/b.test.ts": "[/app/[id]/b.test.ts]",
		"src/*.ts":           "matches none of the config's test files",
		"{a":                 "not a valid glob",
	} {
		got, err := ExpandGlobs(root, []string{root + "/" + target}, tests)
		if text := strings.ReplaceAll(fmt.Sprint(got, err), root, ""); !strings.Contains(text, want) {
			t.Errorf("%s: got %s, want %s", target, text, want)
		}
	}
}
