package analysis

import (
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// changeSet is the files that a change adds, edits or deletes. The nil changeSet concerns nothing.
type changeSet struct {
	files    []string
	concerns func(inputs.Input) bool
	// hasData is set if one of the files is neither code nor prose, so that a package may read it for a test.
	hasData bool
}

// newChangeSet takes the files of a change that lie within the targets, if there are any.
func (s *session) newChangeSet(change *gitdiff.Change, targets []string) *changeSet {
	set := &changeSet{}
	for _, f := range change.Files {
		for _, name := range []string{f.Path, f.OldPath} {
			if file := path.Join(s.root, name); name != "" && (len(targets) == 0 || targetOf(targets, file) != "") {
				set.files = append(set.files, file)
				set.hasData = set.hasData || (!filekind.IsCode(file) && !isProse(file) && path.Ext(file) != ".snap")
			}
		}
	}
	set.concerns = memoize(func(in inputs.Input) bool { return slices.ContainsFunc(set.files, in.Concerns) })
	return set
}

func isProse(file string) bool {
	return strings.EqualFold(path.Ext(file), ".md") || strings.HasPrefix(strings.ToUpper(path.Base(file)), "LICEN")
}

func (c *changeSet) concernsAny(seen []inputs.Seen) bool {
	return c != nil && slices.ContainsFunc(seen, func(s inputs.Seen) bool { return c.concerns(s.Input) })
}

func (c *changeSet) concernsSetup(setup map[inputs.Input]inputs.Digest) bool {
	for in := range setup {
		if c != nil && c.concerns(in) {
			return true
		}
	}
	return false
}

// mayBeReadBy reports whether a module could read one of the files while a test runs.
func (c *changeSet) mayBeReadBy(m *module) bool {
	return c != nil && len(c.files) > 0 && (m.ReadsFiles || (c.hasData && m.UsesPackages))
}

// subject returns the changed files, and the test files that own the changed snapshots, wherever a config puts those.
func (c *changeSet) subject(tests []string) subject {
	files := setOf(c.files)
	snapshots := map[string]bool{}
	for _, file := range c.files {
		if name, ok := strings.CutSuffix(path.Base(file), ".snap"); ok {
			snapshots[name] = true
		}
	}
	for _, test := range tests {
		if snapshots[path.Base(test)] {
			files[test] = true
		}
	}
	return subject{files, c}
}
