package settings

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

// A kind is a type of value.
type kind struct {
	name   string // in --help
	want   string // in errors and the manual
	schema string
	// read checks a value as encoding/json decodes it, and converts it. Paths in it are relative to dir.
	read func(raw any, dir string) (any, bool)
	// decode turns the text of a flag or variable into what read takes; nil if that is the text itself.
	decode func(text string) (any, error)
}

var (
	boolKind = kind{
		name: "bool", want: "true or false", schema: `{"type": "boolean"}`,
		read: func(raw any, _ string) (any, bool) {
			value, ok := raw.(bool)
			return value, ok
		},
		decode: func(text string) (any, error) { return strconv.ParseBool(text) },
	}
	formatKind = kind{
		name: "format", want: `"summary" or "detailed"`, schema: `{"enum": ["summary", "detailed"]}`,
		read: func(raw any, _ string) (any, bool) { return raw, raw == "summary" || raw == "detailed" },
	}
	countKind = kind{
		name: "int", want: "a whole number, 1 or more", schema: `{"type": "integer", "minimum": 1}`,
		read: func(raw any, _ string) (any, bool) {
			n, ok := numberIn(raw, 1, math.Inf(1))
			return int(min(n, math.MaxInt32)), ok && n == math.Trunc(n)
		},
		decode: decodeNumber,
	}
	timeoutKind = kind{
		name: "duration", want: `milliseconds, 1 or more, or a duration such as "90s"`,
		schema: `{"type": ["number", "string"], "minimum": 1, "pattern": "^([0-9.]+(ms|s|m|h))+$|^[0-9]+$"}`,
		read:   func(raw any, _ string) (any, bool) { return readTimeout(raw) },
	}
	numberKind    = numbers("a number", `{"type": "number"}`, math.Inf(-1), math.Inf(1))
	percentKind   = numbers("a percentage from 0 to 100", `{"type": "number", "minimum": 0, "maximum": 100}`, 0, 100)
	thresholdKind = numbers("a percentage up to 100, or minus the most that may be uncovered",
		`{"type": "number", "maximum": 100}`, math.Inf(-1), 100)
	pathKind = kind{
		name: "path", want: "a path", schema: `{"type": "string", "minLength": 1}`,
		read: func(raw any, dir string) (any, bool) {
			path, _ := raw.(string)
			return absolute(path, dir)
		},
	}
	directoryKind = kind{
		name: "path", want: "a directory, which need not exist yet",
		read: func(raw any, dir string) (any, bool) {
			path, _ := raw.(string)
			path, ok := absolute(path, dir)
			return path, ok && (fspath.IsDir(path) || !fspath.Exists(path))
		},
	}
	pathsKind = kind{
		want: "a path, or a list of one or more paths",
		schema: `{"type": ["string", "array"], "minLength": 1, "minItems": 1, ` +
			`"items": {"type": "string", "minLength": 1}}`,
		read: readPaths,
	}
	stringsKind = kind{
		want: "a list of strings", schema: `{"type": "array", "items": {"type": "string"}}`,
		read: func(raw any, _ string) (any, bool) { return readStrings(raw) },
	}
	globsKind = kind{
		want: "a list of valid globs", schema: stringsKind.schema,
		read: func(raw any, _ string) (any, bool) {
			globs, ok := readStrings(raw)
			return globs, ok &&
				!slices.ContainsFunc(globs, func(glob string) bool { return !doublestar.ValidatePattern(glob) })
		},
	}
)

func numbers(want, schema string, low, high float64) kind {
	return kind{want: want, schema: schema, read: func(raw any, _ string) (any, bool) {
		return numberIn(raw, low, high)
	}}
}

func numberIn(raw any, low, high float64) (float64, bool) {
	n, ok := raw.(float64)
	return n, ok && low <= n && n <= high
}

func decodeNumber(text string) (any, error) {
	var n float64
	err := json.Unmarshal([]byte(text), &n)
	return n, err
}

// fromText returns the text of a flag or variable as read takes it. What does not decode is left for read to judge.
func (k *kind) fromText(text string) any {
	if k.decode != nil {
		if raw, err := k.decode(text); err == nil {
			return raw
		}
	}
	return text
}

// ParseTimeout parses the value of a --timeout flag, in which a bare number is milliseconds.
func ParseTimeout(text string) (time.Duration, error) {
	timeout, ok := readTimeout(text)
	if !ok {
		return 0, fmt.Errorf("give %s", timeoutKind.want)
	}
	return timeout, nil
}

// ParseDirectory returns the value of a flag that names a directory to write to. A relative one starts at dir.
func ParseDirectory(flag, text, dir string) (string, error) {
	path, ok := directoryKind.read(text, dir)
	if !ok {
		return "", entry{value: text, where: flag}.invalid(directoryKind.want)
	}
	return path.(string), nil
}

func readTimeout(raw any) (time.Duration, bool) {
	if text, ok := raw.(string); ok {
		if ms, err := decodeNumber(text); err == nil {
			return readTimeout(ms)
		}
		timeout, err := time.ParseDuration(text)
		return timeout, err == nil && timeout >= time.Millisecond
	}
	const longest = float64(math.MaxInt64 / 2 / time.Millisecond)
	ms, ok := numberIn(raw, 1, math.Inf(1))
	return time.Duration(min(ms, longest) * float64(time.Millisecond)), ok
}

func readStrings(raw any) ([]string, bool) {
	items, ok := raw.([]any)
	list := make([]string, len(items))
	for i := 0; ok && i < len(items); i++ {
		list[i], ok = items[i].(string)
	}
	return list, ok
}

func readPaths(raw any, dir string) (any, bool) {
	if path, ok := raw.(string); ok {
		raw = []any{path}
	}
	paths, ok := readStrings(raw)
	for i := 0; ok && i < len(paths); i++ {
		paths[i], ok = absolute(paths[i], dir)
	}
	return paths, ok && len(paths) > 0
}

// absolute expands a leading ~, since no shell stands between an MCP client's config and us.
func absolute(path, dir string) (string, bool) {
	if path == "" {
		return "", false
	}
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err == nil
	}
	path, err := filepath.Abs(fspath.From(dir, path))
	return path, err == nil
}

// show prints a decoded value as JSON, cut to what fits in a message.
func show(raw any) string {
	text, _ := json.Marshal(raw)
	return fmt.Sprintf("%.200s", text)
}
