package monorepo

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/suggest"
)

// Select returns the packages that the names choose. As in Vitest's --project, a name may hold "*", and one that starts
// with "!" leaves out. It stands for a package's name or its path from the root. No names choose all.
func (r *Repo) Select(names []string) ([]*Package, error) {
	wanted, unwanted := map[*Package]bool{}, map[*Package]bool{}
	for _, given := range names {
		name, isNegated := strings.CutPrefix(given, "!")
		matched := sets.Filter(r.Packages, calledBy(name))
		switch {
		case len(matched) == 0:
			return nil, r.unknown(name)
		case isNegated:
			sets.Add(unwanted, matched)
		default:
			sets.Add(wanted, matched)
		}
	}
	return sets.Filter(r.Packages, func(p *Package) bool { return (wanted[p] || len(wanted) == 0) && !unwanted[p] }), nil
}

func calledBy(name string) func(*Package) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(path.Clean(name), "?")), `\*`, ".*")
	matcher := regexp.MustCompile("(?i)^" + pattern + "$")
	return func(p *Package) bool { return matcher.MatchString(p.Name) || matcher.MatchString(p.Path) }
}

func (r *Repo) unknown(name string) error {
	known := sets.Map(Tested(r.Packages), func(p *Package) string { return cmp.Or(p.Name, p.Path) })
	return fmt.Errorf("there is no package %q: the nearest are %s. To choose a Vitest project inside a package, ask "+
		"from that package's folder", name, strings.Join(suggest.Closest(name, known), ", "))
}
