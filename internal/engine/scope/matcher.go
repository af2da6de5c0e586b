package scope

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// Matcher tells source from other files, by the config's own matchers and the question's excludes.
type Matcher struct {
	turn *turn.Turn
	// known is what the config has said so far.
	known *ledger.Sources
	// globs replace the config's coverage.exclude, if ownExclude is set.
	globs                   []string
	globsFrom               string
	ownExclude, useDefaults bool
	isForeign               func(file string) bool
	// tests and support are the config's test files, and its set-up and config files.
	tests, support map[string]bool
}

// NewMatcher returns the matcher for a request's excludes.
func NewMatcher(t *turn.Turn, request Request) (*Matcher, error) {
	for _, glob := range request.Exclude {
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("the exclude pattern %q is malformed: close its brackets and braces, or put a "+
				"backslash before them", glob)
		}
	}
	ownExclude, sources := request.Exclude != nil, t.Ledger.Setup.Sources
	if sources[ownExclude] == nil {
		sources[ownExclude] = &ledger.Sources{}
	}
	return &Matcher{
		turn: t, known: sources[ownExclude], globs: request.Exclude, ownExclude: ownExclude,
		useDefaults: !request.NoDefaultExcludes, tests: sets.Of(request.Tests), support: sets.Of(t.Config().Support),
		globsFrom: request.ExcludeFrom, isForeign: request.IsForeign,
	}, nil
}

// Ask makes sure that the config's thresholds are known, and what it says of each file.
func (m *Matcher) Ask(files []string) error {
	missing := sets.Filter(files, func(file string) bool { _, ok := m.known.Admissions[file]; return !ok })
	if len(missing) == 0 && m.known.Asked {
		return nil
	}
	answer, _, err := turn.Ask(m.turn, func(ctx context.Context, d *vitest.Driver) (*vitest.Admissions, error) {
		return d.Admit(ctx, vitest.Selection{Files: missing, OwnExclude: m.ownExclude})
	})
	if err != nil {
		return err
	}
	if m.known.Admissions == nil {
		m.known.Admissions = map[string]facts.Admission{}
	}
	m.known.Asked, m.known.Rules = true, answer.Rules
	for i, file := range missing {
		m.known.Admissions[file] = answer.Files[i]
	}
	return nil
}

// Admits reports whether a file that has been asked about is source.
func (m *Matcher) Admits(file string) bool {
	return m.known.Admissions[file].Admitted && !m.leftOut(file)
}

// Rules returns the config's thresholds.
func (m *Matcher) Rules() []facts.Rule { return m.known.Rules }

// InRule reports whether the glob of a rule matches a file that has been asked about.
func (m *Matcher) InRule(rule facts.Rule, file string) bool {
	return slices.Contains(m.known.Admissions[file].Globs, rule.Scope)
}

// Search returns the files that Vitest reports even if no test loads them.
func (m *Matcher) Search() ([]string, error) {
	if m.known.Searched && m.turn.Holds("the list of source files", m.known.Seen) {
		return m.known.Found, nil
	}
	found, reply, err := turn.Ask(m.turn, func(ctx context.Context, d *vitest.Driver) (*vitest.Sources, error) {
		return d.ListSources(ctx, m.ownExclude)
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(found.Files)
	m.known.Searched, m.known.Found, m.known.Seen = true, slices.Compact(found.Files), reply.Search(found.Effects)
	return m.known.Found, nil
}

// leftOut applies the question's exclude, what Vitest adds to any exclude, and the bounds of a package.
func (m *Matcher) leftOut(file string) bool {
	return (m.isForeign != nil && m.isForeign(file)) ||
		(m.ownExclude && (m.globFor(file) != "" || m.support[file] || (m.tests[file] && m.isTest(file))))
}

// globFor returns the first of the question's excludes that matches a file, or "".
func (m *Matcher) globFor(file string) string {
	return filekind.GlobFor(m.globs, fspath.Relative(m.globsFrom, file))
}

// isTest reports whether a file is nothing but tests, as against source with tests inside it.
func (m *Matcher) isTest(file string) bool {
	if filekind.IsTest(file) || !m.tests[file] {
		return filekind.IsTest(file)
	}
	text, _ := os.ReadFile(file) // One that cannot be read fails when it runs.
	return !bytes.Contains(text, []byte("import.meta.vitest"))
}

// defaultFor returns the default exclude that leaves a file out. It judges the part of the path below the target alone.
func (m *Matcher) defaultFor(file, target string) string {
	if !m.useDefaults || file == target {
		return ""
	}
	below, isBelow := strings.CutPrefix(file, target+"/")
	if !isBelow {
		below = m.turn.Relative(file)
	}
	return filekind.DefaultExclude(below, filekind.Listed{AsTest: m.isTest(file), AsSetUp: m.support[file]})
}
