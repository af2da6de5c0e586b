package choose

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
)

// cause is a file, and what about it opens the graphs that hold it.
type cause struct{ file, reason string }

func (c cause) words(root string) string {
	if c.reason == "" {
		return ""
	}
	return fspath.Relative(root, c.file) + " " + c.reason
}

// spread gives each module the nearest cause among those that it leads to, in time in proportion to the graph.
func (g Graph) spread(reasonOf func(Node) string) map[facts.Key]cause {
	causes := map[facts.Key]cause{}
	var queue []facts.Key
	for key, node := range g {
		if reason := reasonOf(node); reason != "" {
			causes[key] = cause{node.File, reason}
			queue = append(queue, key)
		}
	}
	if len(queue) == 0 {
		return causes
	}
	slices.Sort(queue)
	importers := map[facts.Key][]facts.Key{}
	for key, node := range g {
		for _, imported := range node.Imports {
			importers[imported] = append(importers[imported], key)
		}
	}
	for next := 0; next < len(queue); next++ {
		inherited := causes[queue[next]]
		for _, importer := range importers[queue[next]] {
			if _, known := causes[importer]; !known {
				causes[importer] = inherited
				queue = append(queue, importer)
			}
		}
	}
	return causes
}
