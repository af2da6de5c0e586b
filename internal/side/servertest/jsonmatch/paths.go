package jsonmatch

import (
	"maps"
	"slices"
	"strconv"

	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/expr"
)

// Pick returns a copy of value that holds only what is at the paths.
func Pick(value any, paths [][]string) any {
	below := map[string][][]string{}
	for _, path := range paths {
		if len(path) == 0 {
			return value
		}
		below[path[0]] = append(below[path[0]], path[1:])
	}
	picked := map[string]any{}
	for key, rest := range below {
		if part := expr.Member(value, key); part != expr.Undefined {
			if part = Pick(part, rest); part != expr.Undefined {
				picked[key] = part
			}
		}
	}
	_, isArray := value.([]any)
	_, counted := picked["length"]
	switch {
	case len(picked) == 0:
		return expr.Undefined
	case isArray && !counted:
		return asArray(picked)
	default:
		return picked
	}
}

// asArray puts items at the indexes that are their keys, with null between them.
func asArray(items map[string]any) []any {
	var array []any
	for key, item := range items {
		i, _ := strconv.Atoi(key) // The key has been used as an index.
		array = append(array, make([]any, max(0, i+1-len(array)))...)
		array[i] = item
	}
	return array
}

// Without returns a copy of value that lacks what is at path. An array's item becomes null.
func Without(value any, path []string) any {
	part := expr.Member(value, path[0])
	if part == expr.Undefined {
		return value
	}
	var rest any
	if len(path) > 1 {
		rest = Without(part, path[1:])
	}
	switch value := value.(type) {
	case map[string]any:
		value = maps.Clone(value)
		if value[path[0]] = rest; len(path) == 1 {
			delete(value, path[0])
		}
		return value
	case []any:
		value = slices.Clone(value)
		if i, err := strconv.Atoi(path[0]); err == nil {
			value[i] = rest
		}
		return value
	default:
		return value
	}
}
