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

func newMutantsCommand() *cobra.Command {
	var rivals rivals
	cmd := &cobra.Command{
		Use:   "mutants DIR:TARGET...",
		Short: "Time `mutate TARGET` beside StrykerJS and oxmutate",
		Long: `Time mutation testing of one file beside StrykerJS and oxmutate, each with a worker for every core.
Stryker works in place, which is its fastest way, so give it a copy of the project. Each of its pools is tried once,
and the fastest is timed.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return benchMutants(cmd.Context(), cmd.OutOrStdout(), args, rivals)
		},
	}
	cmd.Flags().StringSliceVar(&rivals.pools, "pools", []string{"threads", "forks", "vmThreads"},
		"Stryker's pools to try")
	cmd.Flags().BoolVar(&rivals.oxmutate, "oxmutate", true, "also time oxmutate")
	return cmd
}

// rivals says what to time beside ours.
type rivals struct {
	pools    []string
	oxmutate bool
}

func benchMutants(ctx context.Context, out io.Writer, subjects []string, rivals rivals) error {
	tools, err := testenv.Install("mutators")
	if err != nil {
		return err
	}
	var means [][]string
	logRatios := map[string]float64{}
	for _, given := range subjects {
		err := withContest(given, func(c contest) error {
			m := &mutationContest{contest: c, tools: filepath.Join(tools, "node_modules")}
			figures, err := m.timeAll(ctx, rivals)
			if err != nil {
				return err
			}
			var rows [][]string
			means = nil
			for _, f := range figures {
				rows = append(rows, []string{f.question, formatTime(f.theirs), formatTime(f.ours), formatSpeedup(f.ours, f.theirs)})
				logRatios[f.question] += math.Log(float64(f.theirs) / float64(f.ours))
				means = append(means, []string{
					f.question, fmt.Sprintf("%.2fx", math.Exp(logRatios[f.question]/float64(len(subjects)))),
				})
			}
			if err := printTable(out, []string{c.name, "theirs", "ours", "ratio"}, rows); err != nil {
				return err
			}
			return m.compareSurvivors(ctx, out)
		})
		if err != nil {
			return err
		}
	}
	return printTable(out, []string{"geometric mean", "ratio"}, means)
}

// mutationContest holds the commands of the three tools for one subject.
type mutationContest struct {
	contest
	// tools is the node_modules that holds the others, and pool the fastest of Stryker's.
	tools, pool string
}

func (m *mutationContest) scratchFile(name string) string { return filepath.Join(m.scratch, name) }

func (m *mutationContest) node(script string, args ...string) command {
	return command{args: append([]string{"node", filepath.Join(m.tools, script)}, args...), dir: m.root}
}

// configure writes the config that both other tools read.
func (m *mutationContest) configure(name string, more map[string]any) (string, error) {
	more["mutate"], more["concurrency"] = []string{m.target}, runtime.NumCPU()
	text, err := json.Marshal(more)
	return m.scratchFile(name), errors.Join(err, os.WriteFile(m.scratchFile(name), text, 0o644))
}

// stryker keeps its verdicts in any case. Without incremental it starts with none.
func (m *mutationContest) stryker(pool string, incremental bool) trial {
	return func(ctx context.Context) (time.Duration, error) {
		if !incremental {
			os.Remove(m.scratchFile("stryker.json"))
		}
		config, err := m.configure("stryker.config.json", map[string]any{
			"testRunner": "vitest", "vitest": map[string]any{"pool": pool},
			"plugins": []string{filepath.Join(m.tools, "@stryker-mutator/vitest-runner/dist/src/index.js")},
			"inPlace": true, "disableTypeChecks": false, "reporters": []string{},
			"incremental": true, "incrementalFile": m.scratchFile("stryker.json"), "tempDirName": m.scratchFile("stryker"),
		})
		if err != nil {
			return 0, err
		}
		return m.node("@stryker-mutator/core/bin/stryker.js", "run", config).time(ctx)
	}
}

func (m *mutationContest) oxmutate(ctx context.Context) (time.Duration, error) {
	config, err := m.configure("oxmutate.config.json", map[string]any{})
	if err != nil {
		return 0, err
	}
	return m.node("oxmutate/dist/bin.js", "run", "--config", config, "--stryker-compat", "--priority", "normal",
		"--concurrency", strconv.Itoa(runtime.NumCPU()), "--report-dir", m.scratchFile("oxmutate")).time(ctx)
}

// choosePool passes over a pool in which the project's tests do not run.
func (m *mutationContest) choosePool(ctx context.Context, pools []string) error {
	if m.pool = pools[0]; len(pools) == 1 {
		return nil
	}
	var faults []error
	best := time.Duration(math.MaxInt64)
	for _, pool := range pools {
		if took, err := m.stryker(pool, false)(ctx); err != nil {
			faults = append(faults, err)
		} else if took < best {
			best, m.pool = took, pool
		}
	}
	if len(faults) == len(pools) {
		return errors.Join(faults...)
	}
	return nil
}

func (m *mutationContest) timeAll(ctx context.Context, rivals rivals) ([]figure, error) {
	if err := m.choosePool(ctx, rivals.pools); err != nil {
		return nil, err
	}
	mutate := m.ours("cache", "mutate", m.target, "--format=json")
	after := func(before ...command) trial {
		return func(ctx context.Context) (time.Duration, error) {
			os.RemoveAll(m.scratchFile("cache"))
			for _, c := range before {
				if _, err := c.run(ctx); err != nil {
					return 0, err
				}
			}
			return mutate.time(ctx)
		}
	}
	trials := []trial{
		m.stryker(m.pool, false), m.stryker(m.pool, true), after(), after(m.ours("cache", "coverage", m.target)), mutate.time,
	}
	if rivals.oxmutate {
		trials = append(trials, m.oxmutate)
	}
	times, err := medians(ctx, trials...)
	if err != nil {
		return nil, err
	}
	figures := []figure{
		{question: "Stryker; nothing cached", theirs: times[0], ours: times[2]},
		{question: "Stryker; our coverage cached", theirs: times[0], ours: times[3]},
		{question: "Stryker's incremental mode; nothing changed", theirs: times[1], ours: times[4]},
	}
	if rivals.oxmutate {
		figures = append(figures, figure{question: "oxmutate; nothing cached", theirs: times[5], ours: times[2]})
	}
	return figures, nil
}

// A placedMutant is one of a report in Stryker's format.
type placedMutant struct {
	Status, Replacement string
	Location            struct{ Start, End struct{ Line int } }
}

func mutantsIn(report []byte) ([]placedMutant, error) {
	var parsed struct {
		Files map[string]struct{ Mutants []placedMutant }
	}
	err := json.Unmarshal(report, &parsed)
	var all []placedMutant
	for _, file := range parsed.Files {
		all = append(all, file.Mutants...)
	}
	return all, err
}

// compareSurvivors lists those of Stryker's survivors on whose lines we kill every mutant.
func (m *mutationContest) compareSurvivors(ctx context.Context, out io.Writer) error {
	result, err := m.ours("cache", "mutate", m.target, "--format=stryker").run(ctx)
	if err != nil {
		return err
	}
	report, readErr := os.ReadFile(m.scratchFile("stryker.json"))
	theirs, theirErr := mutantsIn(report)
	ours, err := mutantsIn(result.stdout)
	if err := errors.Join(readErr, theirErr, err); err != nil {
		return err
	}
	fmt.Fprintf(out, "\nStryker, in %s, has %d mutants, and we %d.\n", m.pool, len(theirs), len(ours))
	for _, their := range theirs {
		isBeside := func(our placedMutant) bool {
			return (our.Status == "Survived" || our.Status == "NoCoverage") &&
				our.Location.Start.Line <= their.Location.End.Line && their.Location.Start.Line <= our.Location.End.Line
		}
		if their.Status == "Survived" && !slices.ContainsFunc(ours, isBeside) {
			fmt.Fprintf(out, "Only Stryker has a survivor on line %d: %.60q\n", their.Location.Start.Line, their.Replacement)
		}
	}
	fmt.Fprintln(out)
	return nil
}
