package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

var lenient = jsontext.AllowInvalidUTF8(true)

// reuse returns an entry for each spec that would give the same result if it ran now, and logs why the others must run.
// With istanbul, an entry must have counted every file for which counts is true.
func (s *session) reuse(specs []testrun.Spec, counts func(file string) bool) (map[testrun.Spec]*entry, error) {
	reused, reasons := map[testrun.Spec]*entry{}, map[testrun.Spec]string{}
	// Older entries are tried only where newer ones fail, since checking one may need the driver.
	for rank := range entriesPerSpec {
		trials := map[testrun.Spec]*entry{}
		for _, spec := range specs {
			if entries := s.ledger.Entries[spec]; reused[spec] == nil && rank < len(entries) {
				trials[spec] = entries[rank]
			}
		}
		refused, err := s.try(trials, counts)
		if err != nil {
			return nil, err
		}
		maps.Copy(reused, trials)
		if rank == 0 {
			reasons = refused
		}
	}
	for _, spec := range specs {
		if e := reused[spec]; e == nil {
			reason := cmp.Or(reasons[spec], s.whyPlain(spec), "no passing run of it is on record")
			s.log.Debug("running", "test", s.relative(spec.File), "project", spec.Project, "because", reason)
		} else if e != s.ledger.Entries[spec][0] {
			s.ledger.promote(spec, e)
			s.workspace.dirty = true
		}
	}
	return reused, nil
}

// try brings the entries up to date in place. It removes those that no longer hold, and returns why.
func (s *session) try(entries map[testrun.Spec]*entry, counts func(file string) bool) (map[testrun.Spec]string, error) {
	refused := map[testrun.Spec]string{}
	isRefused := func(spec testrun.Spec, _ *entry) bool { return refused[spec] != "" }
	for spec, e := range entries {
		refused[spec] = s.whyNotAgain(e, counts)
	}
	maps.DeleteFunc(entries, isRefused)
	carrier, err := s.newCarrier(entries)
	if err != nil {
		return nil, err
	}
	for spec, e := range entries {
		entries[spec], refused[spec] = carrier.carry(e)
	}
	maps.DeleteFunc(entries, isRefused)
	return refused, nil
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

func (e *entry) result() (*testrun.FileResult, error) {
	result := &testrun.FileResult{}
	return result, json.Unmarshal(e.Result, result, lenient)
}
