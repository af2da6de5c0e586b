package fit

import (
	"cmp"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
)

// Mutants returns a copy for which size gives at most limit. It has the files with the most findings first, and none
// without any. It gives up a finding's details before it gives up findings, and keeps the most telling of those.
func Mutants(r *mutation.Report, limit int, size func(*mutation.Report) int) *mutation.Report {
	base := *r
	base.Failures = Failures(r.Failures, limit/3)
	base.Notes = budget.Items(r.Notes, limit/4)
	files := r.WorstFirst()
	ranked := rankFindings(files)
	cut := func(count int, shorten shortening) *mutation.Report {
		short := base
		short.Files = withFindings(files, ranked[:count], shorten)
		howToGet := "To see more, call analyze_mutants with one file as the target."
		if len(files) < 2 || len(files[1].Unchecked) == 0 {
			howToGet = "The next appear as these are checked; `vitest-mcp mutate` in a shell prints them all."
		}
		short.Omitted = budget.LeftOut(howToGet, english.Counted(len(ranked)-count, "place"),
			english.Counted(len(r.Notes)-len(base.Notes), "note"))
		return &short
	}
	return cut(budget.MostInDetail(len(ranked), shortenings, func(count int, shorten shortening) bool {
		return size(cut(count, shorten)) <= limit
	}))
}

// A shortening takes from a finding what a reply can do without.
type shortening func(*mutation.Finding)

var shortenings = []shortening{
	func(*mutation.Finding) {},
	func(f *mutation.Finding) { f.RunBy, f.Kind = nil, "" },
}

// WithoutWords returns a copy whose findings lack the text that their other fields give. That of a block says what it
// is the body of, and stays.
func WithoutWords(r *mutation.Report) *mutation.Report {
	short := *r
	short.Files = sets.Map(r.Files, func(whole *mutation.File) *mutation.File {
		file := *whole
		file.Unchecked = sets.Map(whole.Unchecked, func(f mutation.Finding) mutation.Finding {
			if f.Kind != mutant.Block {
				f.Text = ""
			}
			return f
		})
		return &file
	})
	return &short
}

// findingAt is the indexes of a file, and of one of its findings.
type findingAt struct{ file, finding int }

func rankFindings(files []*mutation.File) (all []findingAt) {
	for i, file := range files {
		for j := range file.Unchecked {
			all = append(all, findingAt{i, j})
		}
	}
	slices.SortStableFunc(all, func(a, b findingAt) int {
		return cmp.Compare(files[a.file].Unchecked[a.finding].Rank, files[b.file].Unchecked[b.finding].Rank)
	})
	return all
}

func withFindings(files []*mutation.File, kept []findingAt, shorten shortening) []*mutation.File {
	kept = slices.SortedFunc(slices.Values(kept), func(a, b findingAt) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.finding, b.finding))
	})
	short := []*mutation.File{}
	for i, at := range kept {
		whole := files[at.file]
		if i == 0 || kept[i-1].file != at.file {
			short = append(short, &mutation.File{
				Path: whole.Path, TestFile: whole.TestFile, UncheckedOmitted: len(whole.Unchecked),
			})
		}
		file, finding := short[len(short)-1], whole.Unchecked[at.finding]
		if shorten(&finding); finding.TestFile == file.TestFile {
			finding.TestFile = ""
		}
		file.Unchecked = append(file.Unchecked, finding)
		file.UncheckedOmitted--
	}
	return short
}
