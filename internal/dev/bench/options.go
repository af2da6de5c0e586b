package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

const rulesSource, rulesTest = "src/rules.ts", "test/rules.test.ts"

func newOptionsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "options",
		Short: "Time mutate, and the options of the other commands, by CLI and by MCP, at two sizes",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return benchOptions(cmd.Context(), cmd.OutOrStdout()) },
	}
}

// A question is asked of a project that has rulesSource and rulesTest.
type question struct {
	name string
	// edit, if set, is made anew before each answer. It takes a number that no earlier edit had.
	edit      func(source string, serial int) string
	args      []string
	tool      string
	arguments map[string]any
}

func optionQuestions(scratch string) []question {
	editAll := func(source string, serial int) string {
		return strings.ReplaceAll(source, "floor = 0", fmt.Sprint("floor = -", serial))
	}
	breakAll := func(source string, serial int) string {
		return strings.ReplaceAll(source, "'high'", fmt.Sprintf("'high %d'", serial))
	}
	const line, inspected = rulesSource + ":3", rulesSource + ":3 score"
	mutate, ofSource := []string{"mutate", rulesSource}, map[string]any{"target": rulesSource}
	return []question{
		{"mutate, every function edited", editAll, mutate, "analyze_mutants", ofSource},
		{"mutate, nothing changed", nil, mutate, "analyze_mutants", ofSource},
		{"run, every test broken by an edit", breakAll, []string{"run", rulesSource}, "run_tests", ofSource},
		{"run FILE:LINE", nil, []string{"run", rulesTest + ":3"}, "run_tests", map[string]any{"target": rulesTest + ":3"}},
		{
			"run --inspect", nil, []string{"run", rulesTest, "--inspect", inspected},
			"run_tests", map[string]any{"target": rulesTest, "inspect": []string{inspected}},
		},
		{
			"run --repeat 5", nil, []string{"run", rulesTest, "--repeat=5"},
			"run_tests", map[string]any{"target": rulesTest, "repeat": 5},
		},
		{"list --covers FILE:LINE", nil, []string{"list", "--covers", line}, "list_tests", map[string]any{"covers": line}},
		{
			"coverage --changed --whole-project, every function edited", editAll,
			[]string{"coverage", "--changed", "--base=HEAD", "--whole-project"},
			"analyze_coverage", map[string]any{"changed": true, "base": "HEAD", "wholeProject": true},
		},
		{"coverage --verify 10", nil, []string{"coverage", "--verify=10"}, "", nil},
		{
			"coverage with HTML and JUnit, nothing changed", nil,
			[]string{"coverage", "-o", "html=" + filepath.Join(scratch, "html"), "-o", "junit=" + filepath.Join(scratch, "xml")},
			"", nil,
		},
	}
}

func benchOptions(ctx context.Context, out io.Writer) error {
	header, rows := []string{"question"}, [][]string{}
	for _, q := range optionQuestions("") {
		rows = append(rows, []string{q.name})
	}
	for _, size := range []int{10, 100} {
		header = append(header, fmt.Sprint(size, ", CLI"), fmt.Sprint(size, ", MCP"))
		err := withContest(fmt.Sprint("generated:", size), func(c contest) error {
			if err := c.addRules(ctx, size); err != nil {
				return err
			}
			source, err := newEdit(filepath.Join(c.root, rulesSource), nil)
			if err != nil {
				return err
			}
			for i, q := range optionQuestions(c.scratch) {
				cells, err := c.timeQuestion(ctx, q, source)
				if err != nil {
					return err
				}
				rows[i] = append(rows[i], cells...)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return printTable(out, header, rows)
}

// addRules adds a source file with so many functions and a test of each, and commits the project.
func (s subject) addRules(ctx context.Context, size int) error {
	files := map[string]string{
		".gitignore": "node_modules\n",
		rulesTest:    "import { expect, test } from 'vitest'\nimport * as rules from '../src/rules'\n",
	}
	for i := range size {
		fill := strings.NewReplacer("#", strconv.Itoa(i)).Replace
		files[rulesSource] += fill(`export function rule#(score: number): string {
  const floor = 0
  if (score < floor) return 'none'
  return score > # ? 'high' : 'low'
}
`)
		files[rulesTest] += fill(`test('rule #', () => {
  expect([# + 1, -1e9, 0].map(rules.rule#)).toEqual(['high', 'none', 'low'])
})
`)
	}
	if err := s.write(files); err != nil {
		return err
	}
	for _, args := range [][]string{{"init", "--quiet"}, {"add", "."}, {"commit", "--quiet", "--message=start"}} {
		if _, err := git(ctx, s.root, args...); err != nil {
			return err
		}
	}
	return nil
}

// timeQuestion returns the times by CLI and by MCP. Each face first gives an answer that is not timed.
func (c contest) timeQuestion(ctx context.Context, q question, source *edit) ([]string, error) {
	source.rewrite = q.edit
	s, err := c.ours("cache").serve(ctx)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	faces := []trial{c.ours("cache", q.args...).time}
	if q.tool != "" {
		faces = append(faces, func(ctx context.Context) (time.Duration, error) {
			time.Sleep(thinkingTime)
			answer, err := s.call(ctx, q.tool, q.arguments)
			return answer.took, err
		})
	}
	cells := make([]string, 2)
	for i, ask := range faces {
		editAndAsk := func(ctx context.Context) (time.Duration, error) {
			if q.edit != nil {
				if err := source.apply(); err != nil {
					return 0, err
				}
			}
			return ask(ctx)
		}
		if _, err := editAndAsk(ctx); err != nil {
			return nil, err
		}
		times, err := medians(ctx, editAndAsk)
		if err != nil {
			return nil, err
		}
		cells[i] = formatTime(times[0])
	}
	return cells, source.undo()
}
