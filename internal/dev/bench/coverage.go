package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// thinkingTime lies between one answer and the next edit, which no person or agent makes at once.
const thinkingTime = 1500 * time.Millisecond

func newCoverageCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "coverage [zod | generated:N | DIR:TARGET]...",
		Short: "Time a first answer and the edit loop beside `vitest related TARGET --run --coverage`",
		Long: `Time a first answer and the edit loop, by CLI and by MCP, beside plain Vitest.
It edits the target and one test file, and puts them back. The default is: zod generated:200`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				args = []string{"zod", "generated:200"}
			}
			return benchCoverage(cmd.Context(), cmd.OutOrStdout(), args)
		},
	}
}

// A figure is one of our times, beside the plain command's.
type figure struct {
	question     string
	ours, theirs time.Duration
	// last is the last answer that was timed.
	last answer
}

type answer struct {
	Tests struct{ Failed, FilesRun, FilesReused int }
	bytes int
}

// read takes in a report. A test file that fails runs for every question, and would be most of what is timed.
func (a *answer) read(report []byte, replyBytes int) error {
	*a = answer{bytes: replyBytes}
	if err := json.Unmarshal(report, a); err != nil {
		return err
	}
	if a.Tests.Failed > 0 {
		return fmt.Errorf("%d of the project's tests failed; mend or remove them first", a.Tests.Failed)
	}
	return nil
}

func benchCoverage(ctx context.Context, out io.Writer, subjects []string) error {
	var questions []string
	logRatios := map[string]float64{}
	for i, given := range subjects {
		var name string
		var figures []*figure
		err := withContest(given, func(c contest) (err error) {
			name = c.name
			figures, err = c.timeAll(ctx)
			return err
		})
		if err != nil {
			return err
		}
		var rows [][]string
		for _, f := range figures {
			tests := f.last.Tests
			rows = append(rows, []string{
				f.question, formatTime(f.theirs), formatTime(f.ours), formatSpeedup(f.ours, f.theirs),
				fmt.Sprint(tests.FilesRun, " of ", tests.FilesRun+tests.FilesReused), strconv.Itoa(f.last.bytes),
			})
			logRatios[f.question] += math.Log(float64(f.theirs) / float64(f.ours))
			if i == 0 {
				questions = append(questions, f.question)
			}
		}
		header := []string{name, "plain", "ours", "ratio", "test files run", "reply, bytes"}
		if err := printTable(out, header, rows); err != nil {
			return err
		}
		fmt.Fprintln(out)
	}
	var rows [][]string
	for _, question := range questions {
		rows = append(rows, []string{
			question, fmt.Sprintf("%.2fx", math.Exp(logRatios[question]/float64(len(subjects)))),
		})
	}
	return printTable(out, []string{"geometric mean", "ratio"}, rows)
}

// contest holds the commands for one subject.
type contest struct {
	subject
	binary, scratch string
}

func (c contest) ours(cache string, args ...string) command {
	return command{
		args: append([]string{c.binary}, args...), dir: c.root, answers: []int{1, 3},
		env: []string{"CI=", "VITEST_MCP_CACHE_DIR=" + filepath.Join(c.scratch, cache)},
	}
}

func (c contest) askCLI(ctx context.Context, f *figure) (time.Duration, error) {
	result, err := c.ours("cli", "coverage", c.target, "--format=json").run(ctx)
	if err != nil {
		return 0, err
	}
	return result.took, f.last.read(result.stdout, len(result.stdout))
}

func (c contest) askMCP(ctx context.Context, s *server, f *figure) (time.Duration, error) {
	result, err := s.call(ctx, "analyze_coverage", map[string]any{"target": c.target})
	if err != nil {
		return 0, err
	}
	return result.took, f.last.read(result.structured, len(result.text))
}

// withContest sets up the subject that openSubject takes, and removes what it made afterwards.
func withContest(given string, use func(contest) error) (err error) {
	var c contest
	c.subject, err = openSubject(given)
	defer c.close()
	if err != nil {
		return err
	}
	if _, err = testenv.Node(); err != nil {
		return err
	}
	if c.binary, err = testenv.Binary(); err != nil {
		return err
	}
	if c.scratch, err = os.MkdirTemp("", "bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(c.scratch)
	return use(c)
}

func (c contest) timeAll(ctx context.Context) ([]*figure, error) {
	first, err := c.timeFirstRuns(ctx)
	if err != nil {
		return nil, err
	}
	loop, err := c.timeEditLoop(ctx, first[0].theirs)
	return append(first, loop...), err
}

func (c contest) timeFirstRuns(ctx context.Context) ([]*figure, error) {
	plain, err := plainVitest(c.root, filepath.Join(c.scratch, "coverage"), "related", c.target, "--run")
	if err != nil {
		return nil, err
	}
	equalWorkers := plain
	equalWorkers.args = slices.Concat(plain.args, []string{"--maxWorkers=" + strconv.Itoa(runtime.NumCPU())})
	cli, mcp := &figure{question: "first run, CLI"}, &figure{question: "first run, MCP"}
	packed := &figure{question: "the same, once the pack exists"}
	times, err := medians(ctx, plain.time, equalWorkers.time,
		func(ctx context.Context) (time.Duration, error) {
			os.RemoveAll(filepath.Join(c.scratch, "cli"))
			return c.askCLI(ctx, cli)
		},
		func(ctx context.Context) (time.Duration, error) {
			os.RemoveAll(filepath.Join(c.scratch, "mcp"))
			s, err := c.ours("mcp").serve(ctx)
			if err != nil {
				return 0, err
			}
			defer s.Close()
			return c.askMCP(ctx, s, mcp)
		},
		func(ctx context.Context) (time.Duration, error) {
			results, _ := filepath.Glob(filepath.Join(c.scratch, "cli", "entries", "[^p]*")) // All but the pack.
			for _, path := range results {
				os.Remove(path)
			}
			return c.askCLI(ctx, packed)
		})
	if err != nil {
		return nil, err
	}
	cli.theirs, cli.ours, mcp.theirs, mcp.ours = times[0], times[2], times[0], times[3]
	packed.theirs, packed.ours = times[1], times[4]
	return []*figure{cli, mcp, {"first run, CLI, at equal workers", cli.ours, times[1], cli.last}, packed}, nil
}

// timeEditLoop goes on from the caches that the first runs left.
func (c contest) timeEditLoop(ctx context.Context, plain time.Duration) (figures []*figure, err error) {
	test, function, err := chooseEdits(ctx, c.subject, filepath.Join(c.scratch, "choice"))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, test.undo(), function.undo()) }()
	s, err := c.ours("mcp").serve(ctx)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	faces := []struct {
		name string
		ask  func(context.Context, *figure) (time.Duration, error)
	}{
		{"CLI", c.askCLI},
		{"MCP", func(ctx context.Context, f *figure) (time.Duration, error) { return c.askMCP(ctx, s, f) }},
	}
	for _, face := range faces {
		// An answer that is not timed takes in the other face's edits, and warms the server.
		if err := function.apply(); err != nil {
			return nil, err
		}
		if _, err := face.ask(ctx, &figure{}); err != nil {
			return nil, err
		}
		for _, step := range []struct {
			name string
			edit *edit
		}{{"nothing changed", nil}, {"a test edited", test}, {"a function edited", function}} {
			f := &figure{question: step.name + ", " + face.name, theirs: plain}
			times, err := medians(ctx, func(ctx context.Context) (time.Duration, error) {
				if face.name == "MCP" {
					time.Sleep(thinkingTime)
				}
				if step.edit != nil {
					if err := step.edit.apply(); err != nil {
						return 0, err
					}
				}
				return face.ask(ctx, f)
			})
			if err != nil {
				return nil, err
			}
			f.ours, figures = times[0], append(figures, f)
		}
	}
	return figures, nil
}
