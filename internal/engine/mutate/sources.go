package mutate

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/trial"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// filesPerParse bounds the trees that are in memory at once.
const filesPerParse = 50

// source is a file with its mutants.
type source struct {
	File
	path, text string
	// all get a switch, asked about or not, since a loop or a leftover shows in the switches that a run passes. The
	// first has the number firstSwitch.
	all         []mutant.Mutant
	keys        []inputs.Digest
	firstSwitch int
	// asked are those that the question is about, and trials their states.
	asked  []mutant.Mutant
	trials []*trial.Mutant
}

// loadSources needs the driver only for a file whose text is new.
func (q *question) loadSources() error {
	t := q.turn
	var unknown []*source
	for _, file := range q.Files {
		t.LookAt(file.Coverage.Path)
		text, err := os.ReadFile(file.Coverage.Path)
		if err != nil {
			return fmt.Errorf("%s cannot be mutated: %w", q.Name(file.Coverage.Path), err)
		}
		s := &source{File: file, path: file.Coverage.Path, text: string(text)}
		q.sources = append(q.sources, s)
		var known bool
		if s.all, known = t.Ledger.MutantsOf(s.path, s.text); !known {
			unknown = append(unknown, s)
		}
	}
	for batch := range slices.Chunk(unknown, filesPerParse) {
		if err := q.chooseMutants(batch); err != nil {
			return err
		}
	}
	for _, s := range q.sources {
		s.keys, s.firstSwitch = keysOf(s.text, s.all), q.switches
		q.switches += len(s.all)
	}
	return nil
}

func (q *question) chooseMutants(batch []*source) error {
	t := q.turn
	t.Report("choosing mutants", 0, 0)
	var scripts []mutant.Script
	counts := make([]int, len(batch))
	for i, s := range batch {
		own := mutant.Scripts(s.path, s.text)
		scripts, counts[i] = append(scripts, own...), len(own)
	}
	parsed, _, err := turn.Ask(t, func(ctx context.Context, d *vitest.Driver) (*[]mutant.Tree, error) {
		return d.ParseScripts(ctx, scripts)
	})
	if err != nil {
		return err
	}
	trees := *parsed
	for i, s := range batch {
		if s.all, err = mutant.Choose(q.Name(s.path), s.text, trees[:counts[i]]); err != nil {
			return err
		}
		trees = trees[counts[i]:]
		if err := t.Ledger.KeepMutants(s.path, s.text, s.all); err != nil {
			return err
		}
	}
	return nil
}

// keysOf names each mutant for the cache. Functions with the same text tell their mutants apart only by their order,
// so the keys of those change when their number does.
func keysOf(text string, mutants []mutant.Mutant) []inputs.Digest {
	type edit struct{ body, original, replacement string }
	editOf := func(m *mutant.Mutant) edit {
		return edit{text[m.Function.Body.From:m.Function.Body.To], m.Original, m.Replacement}
	}
	twins := map[edit]int{}
	for i := range mutants {
		twins[editOf(&mutants[i])]++
	}
	keys := make([]inputs.Digest, len(mutants))
	for i := range mutants {
		keys[i] = inputs.Sum(mutants[i].ID, strconv.Itoa(twins[editOf(&mutants[i])]))
	}
	return keys
}

// describe returns the request for workers that get an overlay.
func (q *question) describe(overlay trial.Overlay) vitest.Trials {
	trials := vitest.Trials{Overlay: map[string]string{}, SwitchName: mutant.Switch, Switches: q.switches}
	for _, s := range q.sources {
		switch at := int(overlay) - s.firstSwitch; {
		case overlay == trial.Switched && len(s.asked) > 0:
			trials.Overlay[s.path] = mutant.Switched(s.text, s.all, func(i int) int { return s.firstSwitch + i })
			if touchesGlobals.MatchString(s.text) {
				trials.NamesGlobals += s.text
			}
		case at >= 0 && at < len(s.all):
			trials.Overlay[s.path] = s.all[at].Apply(s.text)
		}
	}
	for spec := range q.tests {
		if !slices.Contains(trials.Projects, spec.Project) {
			trials.Projects = append(trials.Projects, spec.Project)
		}
	}
	return trials
}
