package analysis

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vitest-mcp/vitest-mcp/internal/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/vitest"
)

var lenient = jsontext.AllowInvalidUTF8(true)

// reuse returns an entry for each spec that would give the same result if it ran now, and logs why the others must run.
// With istanbul, an entry must have counted every file for which counts is true.
func (s *session) reuse(specs []vitest.Spec, counts func(file string) bool) (map[vitest.Spec]*entry, error) {
	reused, reasons := map[vitest.Spec]*entry{}, map[vitest.Spec]string{}
	note := func(spec vitest.Spec, reason string) {
		if reasons[spec] == "" {
			reasons[spec] = reason
		}
	}
	// Older entries are tried only where newer ones fail, since checking one may need the driver.
	for rank := range entriesPerSpec {
		trials := map[vitest.Spec]*entry{}
		for _, spec := range specs {
			if entries := s.ledger.Entries[spec]; reused[spec] == nil && rank < len(entries) {
				if reason := s.whyNotAgain(entries[rank], counts); reason != "" {
					note(spec, reason)
				} else {
					trials[spec] = entries[rank]
				}
			}
		}
		carrier, err := s.newCarrier(trials)
		if err != nil {
			return nil, err
		}
		for spec, old := range trials {
			if carried, reason := carrier.carry(old); carried != nil {
				reused[spec] = carried
			} else {
				note(spec, reason)
			}
		}
	}
	for _, spec := range specs {
		if e := reused[spec]; e == nil {
			note(spec, s.whyPlain(spec))
			note(spec, "no passing run of it is on record")
			s.log.Debug("running", "test", s.relative(spec.File), "project", spec.Project, "because", reasons[spec])
		} else if e != s.ledger.Entries[spec][0] {
			s.ledger.promote(spec, e)
			s.workspace.dirty = true
		}
	}
	return reused, nil
}

// whyNotAgain names an input of the entry that has changed, other than the code of its modules.
func (s *session) whyNotAgain(e *entry, counts func(file string) bool) string {
	for _, id := range e.Groups {
		changed, known := s.groupChanges[id]
		if !known {
			changed = s.view.FirstChange(s.ledger.Groups[id])
			s.groupChanges[id] = changed
		}
		if changed != "" {
			return s.describeChange(changed)
		}
	}
	if counts == nil || s.ledger.Facts.Provider != "istanbul" {
		return ""
	}
	at := slices.IndexFunc(e.Loads, func(id inputs.Digest) bool {
		load := s.ledger.Loads[id]
		return load.Module != "" && !load.Counted && counts(load.File)
	})
	if at >= 0 {
		return s.relative(s.ledger.Loads[e.Loads[at]].File) + " was not instrumented when it last ran"
	}
	return ""
}

func (s *session) describeChange(in inputs.Input) string {
	switch kind, name := in.Split(); kind {
	case inputs.File:
		return s.relative(name) + " changed"
	case inputs.Env:
		return "the variable " + name + " changed"
	case inputs.EnvNames:
		return "it lists the environment, which has other variables now"
	default:
		return fmt.Sprintf("%s changed (%s)", s.relative(name), kind)
	}
}

func (e *entry) result() (*vitest.FileResult, error) {
	result := &vitest.FileResult{}
	return result, json.Unmarshal(e.Result, result, lenient)
}
