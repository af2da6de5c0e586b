package measure

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// spareConversions is how many conversions of a file are kept beside those of the latest question.
const spareConversions = 3

// hits are the loads of one file, each with the number of test files that made it. None stands for an untested file.
type hits struct {
	file  string
	loads map[inputs.Digest]int
}

// key is the same in every checkout.
func (h hits) key() inputs.Digest {
	key := inputs.Sum("hits")
	for _, id := range slices.Sorted(maps.Keys(h.loads)) {
		key = key.And(id).And(inputs.Digest(h.loads[id]))
	}
	return key
}

// converted is the coverage that the hits in one file come to.
type converted struct {
	files []*istanbul.File
	// unreported is set for sound code that the provider leaves out, since it cannot transform or find it.
	unreported bool
}

// convert asks the provider only for what the ledger lacks.
func convert(t *turn.Turn, all []hits) ([]converted, error) {
	conversions := make([]*ledger.Conversion, len(all))
	var missing []int
	for i, h := range all {
		key, known := h.key(), t.Ledger.Setup.Conversions[h.file]
		holds := func(c *ledger.Conversion) bool { return c.Key == key && t.Holds("a source map", c.Seen) }
		if at := slices.IndexFunc(known, holds); at >= 0 {
			conversions[i] = known[at]
		} else {
			missing = append(missing, i)
		}
	}
	if len(missing) > 0 {
		made, err := askProvider(t, sets.Map(missing, func(i int) hits { return all[i] }))
		if err != nil {
			return nil, err
		}
		for j, i := range missing {
			conversions[i] = made[j]
		}
		keep(t, all, conversions)
	}
	results := make([]converted, len(all))
	for i, c := range conversions {
		name := t.Relative(all[i].file)
		if reason := whyRefused(name, c); reason != "" {
			return nil, fmt.Errorf("%s cannot be measured, since %s, or leave it out with coverage.exclude\n%s",
				name, reason, strings.TrimSpace(termtext.StripColour(c.Fault)))
		}
		if err := json.Unmarshal(c.Files, &results[i].files, jsontext.AllowInvalidUTF8(true)); err != nil {
			return nil, fmt.Errorf("the coverage of %s is not understood: %w", name, err)
		}
		isMisread := len(all[i].loads) == 0 && filekind.IsCode(name) && filekind.URLSyntaxIn(name) != ""
		results[i].unreported = (c.Parses || isMisread) && len(results[i].files) == 0
	}
	return results, nil
}

// whyRefused says why a file leaves a question without an answer, if it does. With v8, Vitest drops whatever it cannot
// read, and passes. That is right for data, prose and sound code, and would hide a file that is broken.
func whyRefused(file string, c *ledger.Conversion) string {
	switch {
	case c.Fault == "" || !filekind.IsCode(file):
		return ""
	case !c.Parses:
		return "it does not parse: mend it"
	case c.Fatal && strings.Contains(c.Fault, "URI malformed"):
		return "Vitest reads its path as a URL, and fails too: rename it"
	case c.Fatal:
		return "the config cannot transform it, which fails Vitest too: add the plugin that it needs"
	}
	return ""
}

func askProvider(t *turn.Turn, all []hits) ([]*ledger.Conversion, error) {
	t.Report("mapping coverage to the source", 0, 0)
	jobs := sets.Map(all, func(h hits) vitest.Job { return jobFor(t, h) })
	answers, reply, err := turn.Ask(t, func(ctx context.Context, d *vitest.Driver) (*[]vitest.Converted, error) {
		return d.Convert(ctx, jobs)
	})
	if err != nil {
		return nil, err
	}
	made := make([]*ledger.Conversion, len(all))
	for i, c := range *answers {
		made[i] = &ledger.Conversion{
			Key: all[i].key(), Files: c.Files, Seen: reply.InputsOf(all[i].file),
			Fault: c.Fault, Parses: c.Parses, Fatal: c.Fatal,
		}
	}
	return made, nil
}

func jobFor(t *turn.Turn, h hits) vitest.Job {
	t.LookAt(h.file)
	job := vitest.Job{File: h.file}
	for _, id := range slices.Sorted(maps.Keys(h.loads)) {
		load := t.Ledger.Loads[id]
		job.Parts = append(job.Parts,
			vitest.Part{Project: load.Project, Environment: load.Environment, Scripts: load.Scripts, Times: h.loads[id]})
	}
	slices.SortStableFunc(job.Parts, func(a, b vitest.Part) int {
		return cmp.Or(strings.Compare(a.Project, b.Project), strings.Compare(a.Environment, b.Environment))
	})
	return job
}

func keep(t *turn.Turn, all []hits, conversions []*ledger.Conversion) {
	used := map[string][]*ledger.Conversion{}
	for i, h := range all {
		used[h.file] = append(used[h.file], conversions[i])
	}
	for file, latest := range used {
		older := sets.Filter(t.Ledger.Setup.Conversions[file], func(c *ledger.Conversion) bool {
			return !slices.Contains(latest, c) && t.View().FirstChange(c.Seen) == ""
		})
		t.Ledger.Setup.Conversions[file] = append(latest, older[:min(len(older), spareConversions)]...)
	}
}
