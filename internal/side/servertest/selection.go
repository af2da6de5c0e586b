package servertest

import (
	"path"
	"strings"
)

// A Selection picks tests by name. Each pattern may match any part of a name, in any case.
type Selection struct{ Filter, Skip string }

func (s Selection) picks(name string) bool {
	matches := func(pattern string) bool {
		return matchesWildcards("*"+strings.ToLower(pattern)+"*", strings.ToLower(name))
	}
	return matches(s.Filter) && (s.Skip == "" || !matches(s.Skip))
}

// matchesWildcards takes * as any text and ? as any one character, slashes included, and all else
// as itself.
func matchesWildcards(pattern, text string) bool {
	pattern = strings.NewReplacer("/", "\x00", `\`, `\\`, "[", `\[`).Replace(pattern)
	matched, _ := path.Match(pattern, strings.ReplaceAll(text, "/", "\x00")) // The escapes leave no bad pattern.
	return matched
}
