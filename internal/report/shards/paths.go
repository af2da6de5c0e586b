package shards

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// relocate makes the paths of one report relative to the root.
func (c Checkout) relocate(files []*istanbul.File) error {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = slashed(file.Path)
	}
	prefix, err := c.prefixOf(paths)
	if err != nil {
		return err
	}
	for i, file := range files {
		file.Path = relativeTo(prefix, paths[i])
	}
	return nil
}

// slashed cleans a path that may come from another operating system.
func slashed(name string) string {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if len(name) > 1 && name[1] == ':' {
		return strings.ToUpper(name[:1]) + name[1:]
	}
	return name
}

func asPrefix(folder string) string { return strings.TrimSuffix(slashed(folder), "/") + "/" }

func relativeTo(prefix, name string) string {
	up := 0
	for ; !strings.HasPrefix(name, prefix); up++ {
		prefix = prefix[:strings.LastIndex(prefix[:len(prefix)-1], "/")+1]
	}
	return strings.Repeat("../", up) + name[len(prefix):]
}

// prefixOf finds what stood for the root where the report was written: the start of its paths that,
// once replaced by the root, leads to the most files.
func (c Checkout) prefixOf(paths []string) (string, error) {
	found, err := c.filesFoundByPrefix(paths)
	if err != nil {
		return "", err
	}
	for _, folder := range c.WrittenIn {
		if found[asPrefix(folder)] > 0 {
			return asPrefix(folder), nil
		}
	}
	var best []string
	most := 0
	for _, prefix := range slices.Sorted(maps.Keys(found)) {
		if found[prefix] > most {
			best, most = nil, found[prefix]
		}
		if found[prefix] == most {
			best = append(best, prefix)
		}
	}
	switch {
	case slices.Contains(best, asPrefix(c.Root)):
		return asPrefix(c.Root), nil
	case slices.Contains(best, ""):
		return "", nil
	case len(best) > 1:
		return "", fmt.Errorf("its paths are ambiguous: they lead to files here "+
			"whether the project was in %s or in %s; name the right one with --written-in", best[0], best[1])
	case most == 0:
		return "", fmt.Errorf("none of its files, such as %s, is in %s; "+
			"run in the project that it was written for, or name that with --cwd", paths[0], c.Root)
	case most*2 < len(paths):
		// Projects share names such as src/index.ts, so a few matches prove nothing.
		return "", fmt.Errorf("only %d of its %d files are in %s, so it seems to be another project's; "+
			"name that with --cwd, or confirm this one with --written-in %s",
			most, len(paths), c.Root, best[0])
	}
	return best[0], nil
}

func (c Checkout) filesFoundByPrefix(paths []string) (map[string]int, error) {
	entries, err := os.ReadDir(c.Root)
	if err != nil {
		return nil, err
	}
	inRoot := map[string]bool{}
	for _, entry := range entries {
		inRoot[entry.Name()] = true
	}
	found := map[string]int{}
	for _, name := range paths {
		start := 0
		for segment := range strings.SplitSeq(name, "/") {
			if inRoot[segment] && fspath.IsFile(filepath.Join(c.Root, name[start:])) {
				found[name[:start]]++
			}
			start += len(segment) + 1
		}
	}
	return found, nil
}
