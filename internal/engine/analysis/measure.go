package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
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

func (h hits) key() inputs.Digest {
	key := inputs.Sum(h.file)
	for _, id := range slices.Sorted(maps.Keys(h.loads)) {
		key = key.And(id).And(inputs.Digest(h.loads[id]))
	}
	return key
}

// measureFiles returns the coverage of the sources, by absolute path, as a run of all their tests would report it.
// scripts tells the files whose hits may lead to a source.
func (src *sources) measureFiles(results *results, scripts func(file string) bool) (map[string]*istanbul.File, error) {
	byFile := map[string]hits{}
	for _, r := range results.specs {
		for id, load := range src.coveringLoads(r, scripts) {
			if byFile[load.File].loads == nil {
				byFile[load.File] = hits{load.File, map[inputs.Digest]int{}}
			}
			byFile[load.File].loads[id]++
		}
	}
	loaded := slices.SortedFunc(maps.Values(byFile), func(a, b hits) int { return strings.Compare(a.file, b.file) })
	converted, err := src.convert(loaded)
	if err != nil {
		return nil, err
	}
	files := map[string]*istanbul.File{}
	src.mergeInto(files, append(converted, results.plain))
	var untested []hits
	for _, file := range src.untested {
		if files[file] == nil {
			untested = append(untested, hits{file: file})
		}
	}
	if converted, err = src.convert(untested); err != nil {
		return nil, err
	}
	src.mergeInto(files, converted)
	if err := src.admit(slices.Collect(maps.Keys(files))); err != nil {
		return nil, err
	}
	maps.DeleteFunc(files, func(file string, _ *istanbul.File) bool { return !src.reports(file) })
	return files, nil
}

func (src *sources) reports(file string) bool {
	if !src.whole {
		return src.files[file]
	}
	// As in Vitest, what a source map leads to is reported unless the config says otherwise.
	return src.admitted(file) || (src.mappedTo[file] && !src.ledger.Facts.ExcludeAfterRemap)
}

func (s *session) coveringLoads(r *result, scripts func(file string) bool) func(func(inputs.Digest, *vitest.Load) bool) {
	return func(yield func(inputs.Digest, *vitest.Load) bool) {
		if r.entry == nil {
			return
		}
		for _, id := range r.entry.Loads {
			if load := s.ledger.Loads[id]; load.Covers && scripts(load.File) && !yield(id, load) {
				return
			}
		}
	}
}

func (s *session) mergeInto(files map[string]*istanbul.File, lists [][]*istanbul.File) {
	merge := istanbul.Merge
	if s.install.Major >= 5 {
		merge = istanbul.MergeAligned
	}
	for _, file := range slices.Concat(lists...) {
		if known := files[file.Path]; known != nil {
			file = merge(known, file)
		}
		files[file.Path] = file
	}
}

// convert returns the coverage that each set of hits comes to. The provider is asked only for what the ledger lacks.
func (src *sources) convert(all []hits) ([][]*istanbul.File, error) {
	conversions := make([]*conversion, len(all))
	var missing []int
	for i, h := range all {
		key := h.key()
		known := src.ledger.Conversions[h.file]
		if at := slices.IndexFunc(known, func(c *conversion) bool { return c.Key == key && src.view.FirstChange(c.Seen) == "" }); at >= 0 {
			conversions[i] = known[at]
		} else {
			missing = append(missing, i)
		}
	}
	if err := src.convertMissing(all, missing, conversions); err != nil {
		return nil, err
	}
	lists := make([][]*istanbul.File, len(all))
	for i, c := range conversions {
		// Vitest drops a file that does not parse, and passes. Only for data and prose is that right.
		if c.Fault != "" && filekind.IsCode(all[i].file) {
			return nil, fmt.Errorf("%s cannot be measured, since it does not parse: mend it, or leave it out with coverage.exclude\n%s",
				src.relative(all[i].file), strings.TrimSpace(termtext.StripColour(c.Fault)))
		}
		if err := json.Unmarshal(c.Files, &lists[i], lenient); err != nil {
			return nil, fmt.Errorf("the coverage of %s is not understood: %w", src.relative(all[i].file), err)
		}
		for _, file := range lists[i] {
			if file.Path != all[i].file {
				src.mappedTo[file.Path] = true
			}
		}
	}
	return lists, nil
}

func (s *session) convertMissing(all []hits, missing []int, into []*conversion) error {
	if len(missing) == 0 {
		return nil
	}
	s.progress("mapping coverage to the source", 0, 0)
	jobs := make([]vitest.Job, len(missing))
	for j, i := range missing {
		jobs[j] = s.jobFor(all[i])
	}
	driver, err := s.driver()
	if err != nil {
		return err
	}
	converted, err := driver.Convert(s.ctx, jobs)
	if err != nil {
		return err
	}
	for j, i := range missing {
		into[i] = &conversion{all[i].key(), converted[j].Files, converted[j].Fault, s.settle(converted[j].Inputs)}
	}
	s.keepConversions(all, into)
	return nil
}

func (s *session) keepConversions(all []hits, conversions []*conversion) {
	used := map[string][]*conversion{}
	for i, h := range all {
		used[h.file] = append(used[h.file], conversions[i])
	}
	for file, latest := range used {
		older := filter(s.ledger.Conversions[file], func(c *conversion) bool { return !slices.Contains(latest, c) && s.view.FirstChange(c.Seen) == "" })
		s.ledger.Conversions[file] = append(latest, older[:min(len(older), spareConversions)]...)
	}
}

func (s *session) jobFor(h hits) vitest.Job {
	s.view.Digest(inputs.File.Of(h.file)) // See refresh.
	job := vitest.Job{File: h.file}
	for _, id := range slices.Sorted(maps.Keys(h.loads)) {
		load := s.ledger.Loads[id]
		job.Parts = append(job.Parts, vitest.Part{Project: load.Project, Environment: load.Environment, Scripts: load.Scripts, Times: h.loads[id]})
	}
	slices.SortStableFunc(job.Parts, func(a, b vitest.Part) int {
		return cmp.Or(strings.Compare(a.Project, b.Project), strings.Compare(a.Environment, b.Environment))
	})
	return job
}
