package analysis

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/related"
)

// subject is what tests are chosen for: the files of a target, or of a change.
type subject struct {
	// files are those whose loading matters.
	files map[string]bool
	// change is set if a test that reads, or resolves an import past, one of the files matters too.
	change *changeSet
}

func (sub subject) touchesModule(m *module) bool {
	return sub.files[m.File] || slices.ContainsFunc(m.Sources, func(file string) bool { return sub.files[file] }) || sub.change.concernsAny(m.Seen)
}

// candidate is a spec that cannot be ruled out.
type candidate struct {
	testrun.Spec
	reach related.Reach
	// blocked is set if the only doubt is a module that does not transform, and so loads nothing.
	blocked bool
}

func everySpec(specs []testrun.Spec) []candidate {
	candidates := make([]candidate, len(specs))
	for i, spec := range specs {
		candidates[i] = candidate{Spec: spec, reach: related.Yes}
	}
	return candidates
}

// choose returns the specs that reach the subject, or may.
func (s *session) choose(specs []testrun.Spec, graph map[string]*module, sub subject) []candidate {
	reachOf := func(faultsAreOpaque bool) []related.Reach {
		edges := make(related.Graph, len(graph))
		for key, m := range graph {
			opaque := m.Opaque || sub.change.mayBeReadBy(m) || (m.ReadsFiles && s.ledger.Facts.CoversChildren)
			edges[key] = related.Module{Imports: m.Imports, Opaque: opaque && (faultsAreOpaque || m.Fault == "")}
		}
		return related.Tests(edges, keysOf(specs), func(key string) bool { return graph[key] != nil && sub.touchesModule(graph[key]) })
	}
	reach := reachOf(true)
	unblocked := reach
	if slices.Contains(reach, related.InDoubt) {
		unblocked = reachOf(false)
	}
	touches := s.toucher(sub)
	var candidates []candidate
	for i, spec := range specs {
		c := candidate{spec, reach[i], unblocked[i] == related.No}
		// A package may load a project's file in ways that no graph shows. What it did once, it may do again.
		if entries := s.ledger.Entries[spec]; c.reach == related.No && len(entries) > 0 && touches(entries[0]) {
			c = candidate{spec, related.InDoubt, false}
		}
		if c.reach == related.InDoubt {
			s.log.Debug("in doubt", "test", s.relative(spec.File), "project", spec.Project)
		}
		if c.reach != related.No {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// toucher returns a function that tells whether a recorded run had to do with the subject.
func (s *session) toucher(sub subject) func(*entry) bool {
	loadTouches := memoize(func(id inputs.Digest) bool {
		load := s.ledger.Loads[id]
		m := s.ledger.Modules[load.Module]
		return sub.files[load.File] || (m != nil && sub.touchesModule(m))
	})
	groupTouches := memoize(func(id inputs.Digest) bool { return sub.change.concernsAny(s.ledger.Groups[id]) })
	return func(e *entry) bool {
		return slices.ContainsFunc(e.Loads, loadTouches) || slices.ContainsFunc(e.Groups, groupTouches)
	}
}

func memoize[K comparable, V any](compute func(K) V) func(K) V {
	known := map[K]V{}
	return func(key K) V {
		value, ok := known[key]
		if !ok {
			value = compute(key)
			known[key] = value
		}
		return value
	}
}

// sortOut splits results into the outcome for the subject, and the failures of test files that ran only in doubt and
// turned out to have nothing to do with it.
func (s *session) sortOut(candidates []candidate, results *results, sub subject) (*testrun.Outcome, []*testrun.FileResult) {
	touches := s.toucher(sub)
	outcome := &testrun.Outcome{}
	var doubtful []*testrun.FileResult
	matters, unrelated := map[string]bool{}, map[string]*testrun.FileResult{}
	for _, c := range candidates {
		r := results.specs[c.Spec]
		// Whether a test that starts a process has read a changed file, nobody knows.
		known := r.entry != nil && (!r.untracked || sub.change == nil)
		switch {
		case c.reach == related.Yes, known && touches(r.entry), !known && !c.blocked:
			matters[c.File] = true
			outcome.Files = append(outcome.Files, r.FileResult)
			outcome.Reused += count(r.reused)
		default:
			unrelated[c.File] = r.FileResult
		}
		outcome.Ran += count(!r.reused)
	}
	for _, unhandled := range results.unhandled {
		if result := unrelated[unhandled.File]; result != nil && !matters[unhandled.File] {
			result.Errors = append(result.Errors, unhandled)
		} else {
			outcome.Unhandled = append(outcome.Unhandled, unhandled)
		}
	}
	for _, c := range candidates {
		if r := results.specs[c.Spec]; r.Failed() && !slices.Contains(outcome.Files, r.FileResult) {
			doubtful = append(doubtful, r.FileResult)
		}
	}
	return outcome, doubtful
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
