package fit

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

// directoriesBytes is kept free for naming the directories of the files that were left out.
const directoriesBytes = 500

// List returns the report in at most limit bytes of JSON, listing at most maxFiles files.
func List(list *testreport.List, limit, maxFiles int) *testreport.List {
	first := func(count int) *testreport.List {
		short := *list
		short.Files, _ = head(list.Files, count)
		short.OnlyImport = list.OnlyImport[:count-len(short.Files)]
		return &short
	}
	all := slices.Concat(list.Files, list.OnlyImport)
	count := budget.Most(min(len(all), maxFiles), func(count int) bool {
		return budget.JSONSize(first(count)) <= limit-leftOutBytes-directoriesBytes
	})
	fitted := first(count)
	fitted.LeftOut = budget.LeftOut(
		"Give a narrower path to see them; most are in "+busiestDirectories(all[count:])+".",
		english.Counted(len(all)-count, "file"))
	return fitted
}

func busiestDirectories(files []testreport.TestFile) string {
	counts := map[string]int{}
	for _, file := range files {
		counts[path.Dir(file.Path)]++
	}
	dirs := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
	for i, dir := range dirs {
		dirs[i] = fmt.Sprintf("%s (%d)", dir, counts[dir])
	}
	return cmp.Or(strings.Join(budget.Items(dirs, directoriesBytes), ", "), "deep directories")
}
