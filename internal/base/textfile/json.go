package textfile

import (
	"bytes"
	"fmt"
	"strings"
	"text/scanner"

	"github.com/tailscale/hujson"
)

// MaxDepth is how deep the objects and arrays in a user's JSON file may nest.
const MaxDepth = 100

// ReadJSON reads a JSON file that may hold comments and trailing commas. It returns standard JSON, in which
// every value keeps its line and offset.
func ReadJSON(path string, limit int) ([]byte, error) {
	text, err := Read(path, limit)
	if err != nil {
		return nil, err
	}
	value, err := ParseJSON(path, text)
	if err != nil {
		return nil, err
	}
	value.Standardize()
	return value.Pack(), nil
}

// ParseJSON parses JSON that may hold comments and trailing commas into a tree that keeps them. Errors name path.
func ParseJSON(path string, text []byte) (hujson.Value, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return hujson.Value{}, fmt.Errorf("%s is empty; write JSON in it, or remove it", path)
	}
	if nestsTooDeep(text) {
		return hujson.Value{}, fmt.Errorf("%s nests deeper than the limit of %d levels; flatten it", path, MaxDepth)
	}
	// hujson takes a line comment only with its line break.
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(bytes.Clone(text), '\n')
	}
	value, err := hujson.Parse(text)
	if err != nil {
		return hujson.Value{}, fmt.Errorf("%s is not valid JSON: %s; correct it there", path,
			strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return value, nil
}

// nestsTooDeep looks ahead of hujson, which recurses without a limit. Go's strings and comments are JSON's.
func nestsTooDeep(text []byte) bool {
	var tokens scanner.Scanner
	tokens.Init(bytes.NewReader(text))
	tokens.Mode = scanner.ScanStrings | scanner.ScanComments | scanner.SkipComments
	tokens.Error = func(*scanner.Scanner, string) {}
	for depth := 0; depth <= MaxDepth; {
		switch tokens.Scan() {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case scanner.EOF:
			return false
		}
	}
	return true
}

// Line returns the line, counted from 1, that holds the byte at offset.
func Line(text []byte, offset int) int {
	return 1 + bytes.Count(text[:offset], []byte("\n"))
}
