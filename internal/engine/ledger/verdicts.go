package ledger

import (
	"bytes"
	"compress/gzip"
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/trial"
)

// Mutants are those of one source file.
type Mutants struct {
	// Source is the digest of the text that they were chosen in.
	Source inputs.Digest
	// Packed is the list as compressed JSON. As it is, that of a whole project would slow the reading of every ledger.
	Packed []byte
}

// KeepMutants stores the mutants that were chosen in a file's text.
func (l *Ledger) KeepMutants(file, text string, mutants []mutant.Mutant) error {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if err := errors.Join(json.MarshalWrite(writer, mutants, lenient), writer.Close()); err != nil {
		return err
	}
	l.Mutants[file] = Mutants{inputs.Sum(text), packed.Bytes()}
	return nil
}

// MutantsOf returns the mutants of a file, if they are known for this text.
func (l *Ledger) MutantsOf(file, text string) (mutants []mutant.Mutant, known bool) {
	if l.Mutants[file].Source != inputs.Sum(text) {
		return nil, false
	}
	reader, err := gzip.NewReader(bytes.NewReader(l.Mutants[file].Packed))
	known = err == nil && json.UnmarshalRead(reader, &mutants, lenient) == nil
	return mutants, known
}

// Verdicts are what a test file made of some mutants of one source file. They hold while the record that has them
// does, and Seen. They are never changed, since a record that is carried over an edit shares them with the old one.
type Verdicts struct {
	File string
	// Seen are the files in which the mutants may have led the tests to code that the record does not depend on.
	Seen []inputs.Seen
	// ByMutant has keys that last for as long as a mutant's function is not edited.
	ByMutant map[inputs.Digest]Verdict
}

// Verdict is a [trial.Result]. Its text is bytes, so that a test's name is not moved like a path.
type Verdict struct {
	Outcome trial.Outcome
	Detail  []byte
	Hits    float64
}

// VerdictsOn returns the verdicts that hold on the mutants of a file.
func (r *Record) VerdictsOn(file string, firstChange func([]inputs.Seen) inputs.Input) map[inputs.Digest]Verdict {
	found := map[inputs.Digest]Verdict{}
	for _, v := range r.Verdicts {
		if v.File == file && firstChange(v.Seen) == "" {
			maps.Copy(found, v.ByMutant)
		}
	}
	return found
}

// AddVerdicts takes verdicts on one file's mutants. Of the older ones on that file, it keeps those that they do not
// replace and whose mutants still exist.
func (r *Record) AddVerdicts(added Verdicts, exists map[inputs.Digest]bool) {
	var kept []Verdicts
	for _, old := range r.Verdicts {
		if old.File == added.File {
			old.ByMutant = maps.Clone(old.ByMutant)
			maps.DeleteFunc(old.ByMutant, func(key inputs.Digest, _ Verdict) bool {
				_, isReplaced := added.ByMutant[key]
				return isReplaced || !exists[key]
			})
		}
		if len(old.ByMutant) > 0 {
			kept = append(kept, old)
		}
	}
	r.Verdicts = slices.Concat(kept, []Verdicts{added})
}

// inheritVerdicts gives a new record those of an older one with the same inputs and the same code. The test file may
// have run again only to be verified, or to have other files instrumented.
func (l *Ledger) inheritVerdicts(r *Record, older []*Record) {
	hasCodeOfNow := func(id inputs.Digest) bool {
		load := l.Loads[id]
		m := l.Setup.Modules[load.Module]
		return load.Module == "" || (m != nil && m.HasCode(load.Code))
	}
	for _, old := range older {
		if r.Verdicts == nil && r.Unrepeatable == "" && old.Verdicts != nil && slices.Equal(old.Groups, r.Groups) &&
			len(old.Loads) == len(r.Loads) &&
			!slices.ContainsFunc(old.Loads, func(id inputs.Digest) bool { return !hasCodeOfNow(id) }) {
			r.Verdicts = old.Verdicts
		}
	}
}
