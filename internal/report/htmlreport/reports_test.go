package htmlreport

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/trees"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// step is a function of ten lines, so that the one at index i starts on line 10i+1.
const step = `export function step%d(amount: number) {
  if (amount < 0 && process.env.NODE_ENV !== 'production' && !Number.isNaN(amount)) {
    throw new RangeError('</noscript><img src=x> is negative')
  }
  return combine(
    amount,
    'step %[1]d', // the name
  )
}

`

// The ways in which tests call a step.
const (
	never = '-'
	half  = 'h' // never with a negative amount
	fully = 'f'
)

const longPath = "packages/storefront-checkout/src/features/größe & 100% #1/components/" +
	"AVeryLongComponentNameThatNobodyWouldEverWantToType.ts"

// stepsCoverage is that of a file with a step for each way.
func stepsCoverage(path, ways string) *istanbul.File {
	file := &istanbul.File{Path: path}
	for i, way := range ways {
		at := func(line, column, lastLine int) istanbul.Range {
			return istanbul.Range{
				Start: istanbul.Position{Line: 10*i + line, Column: column},
				End:   istanbul.Position{Line: 10*i + lastLine, Column: istanbul.EndOfLine},
			}
		}
		thrown, returned := map[rune]int64{fully: 1}[way], map[rune]int64{fully: 2, half: 2}[way]
		body := at(1, strings.Index(fmt.Sprintf(step, i), "{"), 9)
		file.Functions = append(file.Functions,
			istanbul.Function{Name: fmt.Sprint("step", i), Decl: at(1, 16, 1), Loc: body, Hits: thrown + returned})
		file.Statements = append(file.Statements, istanbul.Statement{Range: at(2, 2, 4), Hits: thrown + returned},
			istanbul.Statement{Range: at(3, 4, 3), Hits: thrown}, istanbul.Statement{Range: at(5, 2, 8), Hits: returned})
		file.Branches = append(file.Branches, istanbul.Branch{
			Type: istanbul.If, Loc: at(2, 2, 4), Arms: []istanbul.Arm{{Range: at(2, 2, 4), Hits: thrown}, {Hits: returned}},
		})
	}
	return file
}

func stepsSource(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, step, i)
	}
	return text.String()
}

// project is a passed run of files of steps, each of which is reached by one test file, unless none is called.
func project(tb testing.TB, waysByPath map[string]string) report.Measurement {
	tb.Helper()
	m := report.Measurement{
		Root: filepath.Join(tb.TempDir(), "shop"), Reaching: map[string][]report.Reach{},
		AllTests: []string{"test/all.test.ts"},
		Outcome:  &testrun.Outcome{Ran: 1, Files: []*testrun.FileResult{{Tests: []testrun.Test{{State: testrun.Pass}}}}},
	}
	sources := map[string]string{}
	for path, ways := range waysByPath {
		file := stepsCoverage(path, ways)
		m.Files, sources[path] = append(m.Files, file), stepsSource(len(ways))
		if strings.Trim(ways, string(never)) != "" {
			m.Reaching[path] = []report.Reach{{Test: "test/all.test.ts", Direct: true, Coverage: file}}
		}
	}
	slices.SortFunc(m.Files, func(a, b *istanbul.File) int { return strings.Compare(a.Path, b.Path) })
	testenv.WriteFiles(tb, m.Root, sources)
	return m
}

// orders has 800 lines, with old gaps in its first steps, and one each at lines 602 and 701.
var orders = "hhhhhhh" + strings.Repeat("f", 53) + "hfffffffff-fffffffff"

func shop(t *testing.T) report.Measurement {
	t.Helper()
	m := project(t, map[string]string{
		"src/orders.ts": orders, longPath: "fffh", "src/fresh.ts": "-", "src/sound.ts": "ff", "src/old.ts": "fhf",
		"src/types.ts": "", "src/empty.ts": "",
	})
	for i := range 6 {
		m.Reaching["src/orders.ts"] = append(m.Reaching["src/orders.ts"], report.Reach{
			Test: fmt.Sprintf("test/e2e/flow%d.test.ts", i), Coverage: stepsCoverage("", strings.Repeat("-", 60)+"h"),
		})
	}
	m.Reaching["src/old.ts"][0].Coverage = nil
	return m
}

func changeOf(files ...gitdiff.File) *gitdiff.Change {
	return &gitdiff.Change{Base: "main", MergeBase: strings.Repeat("a", 40), Files: files}
}

// changedShop has five changed files, of which one is covered, one unreached and one not measured.
func changedShop(t *testing.T) report.Measurement {
	t.Helper()
	m := shop(t)
	m.Change = changeOf(
		gitdiff.File{Path: longPath, Lines: [][2]int{{32, 33}}},
		gitdiff.File{Path: "src/fresh.ts", Added: true, Whole: true},
		gitdiff.File{Path: "src/orders.ts", Lines: [][2]int{{601, 609}, {705, 708}}},
		gitdiff.File{Path: "src/sound.ts", Lines: [][2]int{{15, 17}}},
		gitdiff.File{Path: "src/stray.ts", Added: true, Whole: true},
	)
	m.Unmeasured, m.PatchLimits = []string{"src/stray.ts"}, map[istanbul.Metric]float64{istanbul.Lines: 45}
	testenv.WriteFiles(t, m.Root, map[string]string{"src/stray.ts": "start()\nstop()\n"})
	ofChange := m
	m.Change, m.OfChange = nil, &ofChange
	return m
}

// brokenShop has a failed test, lines lost since a baseline, and a threshold of each kind.
func brokenShop(t *testing.T) report.Measurement {
	t.Helper()
	m := shop(t)
	m.Outcome.Files = append(m.Outcome.Files, &testrun.FileResult{
		Spec: testrun.Spec{File: m.Root + "/test/all.test.ts"},
		Tests: []testrun.Test{{Name: "orders > <b>sum</b>", State: testrun.Fail, Errors: []testrun.Error{
			{Name: "AssertionError", Message: "expected " + strings.Repeat("[ 'a long value' ], ", 9) + "to be empty"},
		}}},
	})
	m.Earlier = &report.Earlier{Files: slices.Clone(m.Files), FailOnDecrease: true}
	at := slices.IndexFunc(m.Files, func(f *istanbul.File) bool { return f.Path == "src/orders.ts" })
	m.Earlier.Files[at] = stepsCoverage("src/orders.ts", strings.ReplaceAll(orders, "-", "f"))
	m.Rules = []thresholds.Rule{
		{Limits: map[istanbul.Metric]float64{istanbul.Lines: 60, istanbul.Branches: -3}},
		{PerFile: true, Scope: "**", Limits: map[istanbul.Metric]float64{istanbul.Functions: 50}},
	}
	return m
}

// The ways of a file of 30 lines, and of one of 120.
const (
	shortFile = "fh-"
	usualFile = "ffhfffff-fff"
)

// manyFiles has files that are alike. Each is loaded by a further test file for each step that is called.
func manyFiles(tb testing.TB, count int, waysOfEach string) report.Measurement {
	tb.Helper()
	ways := map[string]string{}
	for i := range count {
		ways[fmt.Sprintf("src/area%02d/module%04d.ts", i%50, i)] = waysOfEach
	}
	m := project(tb, ways)
	for i, file := range m.Files {
		for j, way := range waysOfEach {
			if way == never {
				continue
			}
			m.Reaching[file.Path] = append(m.Reaching[file.Path], report.Reach{
				Test:     fmt.Sprintf("test/flow%03d.test.ts", (i+j)%300),
				Coverage: stepsCoverage(file.Path, strings.Repeat("-", j)+"h"),
			})
		}
	}
	return m
}

func reportOf(tb testing.TB, m report.Measurement) *report.Coverage {
	tb.Helper()
	c, err := report.NewCoverage(m)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

// mutatedShop has a finding on line 22, a checked line 23, an undecided mutant on 24, and none that ran on 26.
func mutatedShop(t *testing.T) *mutation.Report {
	t.Helper()
	source := strings.Repeat("// unchanged\n", 20) + `export function price(cents: number) {
  const fee = cents >= 100 ? 0 : 5
  const sum = cents + fee
  return sum * 2
}
export const half = (cents: number) => cents / 2
`
	file := mutation.Mutated{Path: "src/price.ts", Source: source, Mutants: trees.Mutants(t, "src/price.ts", source)}
	for _, m := range file.Mutants {
		verdict := mutant.Verdict{Status: mutant.Killed, KilledBy: mutant.Test{File: "test/price.test.ts"}}
		switch {
		case m.Replacement == "cents > 100":
			verdict = mutant.Verdict{Status: mutant.Survived, Confirmed: true, RunBy: []string{"test/all.test.ts"}}
		case m.Start.Line == 24:
			verdict = mutant.Verdict{}
		case m.Start.Line == 26:
			verdict = mutant.Verdict{Status: mutant.NeverRan}
		}
		file.Verdicts = append(file.Verdicts, verdict)
	}
	r := mutation.New(mutation.Measurement{
		Measurement: report.Measurement{
			Root: "/shop", Outcome: &testrun.Outcome{},
			Change: changeOf(gitdiff.File{Path: file.Path, Lines: [][2]int{{21, 26}}}),
		},
		Mutated: []mutation.Mutated{file},
	})
	r.Limit(0)
	return r
}
