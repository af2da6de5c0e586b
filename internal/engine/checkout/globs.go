package checkout

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

var extendedGlob = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[?*+@!]?\([^)]*\)`) })

// CouldMatch reports whether a match of a glob could start in the checkout's own path, if the glob is tried anywhere in
// an absolute path. Below ~/src, src/** then matches every file.
func (c Checkout) CouldMatch(glob string) bool {
	if strings.HasPrefix(glob, c.Top) {
		return false
	}
	parts := strings.Split(extendedGlob().ReplaceAllString(glob, "*"), "/")
	first := slices.IndexFunc(parts, func(part string) bool { return strings.Trim(part, "*.") != "" })
	if first < 0 {
		return strings.Contains(glob, "(")
	}
	return slices.ContainsFunc(strings.Split(c.Top, "/"), func(name string) bool {
		matches, err := doublestar.Match("*"+parts[first]+"*", name)
		return matches || err != nil
	})
}
