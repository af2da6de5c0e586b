package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

func newReportCommand() *cobra.Command {
	var megabytes int
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Time the report command beside nyc report, on generated coverage and on a tenth of it",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var rows [][]string
			for _, bytes := range []int{megabytes * 1e5, megabytes * 1e6} {
				row, err := compareWithNyc(cmd.Context(), bytes)
				if err != nil {
					return err
				}
				rows = append(rows, row)
			}
			header := []string{"input", "vitest-mcp report", "nyc report", "speed-up", "our memory", "nyc's memory"}
			return printTable(cmd.OutOrStdout(), header, rows)
		},
	}
	cmd.Flags().IntVar(&megabytes, "megabytes", 100, "the size of the larger input")
	return cmd
}

// compareWithNyc has both print their table of every file.
func compareWithNyc(ctx context.Context, bytes int) ([]string, error) {
	binary, binaryErr := testenv.Binary()
	install, installErr := testenv.Install("nyc")
	if err := errors.Join(binaryErr, installErr); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(install, "scratch-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	files, err := generateCoverage(dir, bytes)
	if err != nil {
		return nil, err
	}
	ours := command{args: []string{binary, "report", "coverage/coverage-final.json"}, dir: dir}
	theirs := command{
		args: []string{"node", "../node_modules/nyc/bin/nyc.js", "report", "--temp-dir=coverage", "--reporter=text"},
		dir:  dir,
	}
	var memory []string
	for _, contender := range []command{ours, theirs} {
		result, err := contender.run(ctx)
		if err != nil {
			return nil, err
		}
		if listed := strings.Count(string(result.stdout), ".js "); listed != files {
			return nil, fmt.Errorf("%s listed %d files of %d", contender.args[1], listed, files)
		}
		memory = append(memory, fmt.Sprintf("%d MB", peakMemory(result.state)/1e6))
	}
	times, err := medians(ctx, ours.time, theirs.time)
	if err != nil {
		return nil, err
	}
	input := fmt.Sprintf("%d MB, %d files", bytes/1e6, files)
	return append([]string{
		input, formatTime(times[0]), formatTime(times[1]), formatSpeedup(times[0], times[1]),
	}, memory...), nil
}

// generateCoverage writes a project with a coverage-final.json of about that size, and returns the number of its files.
func generateCoverage(dir string, bytes int) (files int, err error) {
	err = errors.Join(os.Mkdir(filepath.Join(dir, "coverage"), 0o755),
		os.WriteFile(filepath.Join(dir, "package.json"), []byte("{}"), 0o644))
	if err != nil {
		return 0, err
	}
	report, err := os.Create(filepath.Join(dir, "coverage", "coverage-final.json"))
	if err != nil {
		return 0, err
	}
	defer report.Close()
	out, random := bufio.NewWriter(report), rand.New(rand.NewPCG(1, 2))
	for separator := "{"; bytes > 0; separator = "," {
		path := filepath.Join(dir, "src", fmt.Sprint("part", files/50), fmt.Sprintf("m%d.js", files))
		source, coverage := generateModule(path, random)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755),
			os.WriteFile(path, []byte(source), 0o644)); err != nil {
			return 0, err
		}
		value, _ := coverage.MarshalJSON()
		written, _ := fmt.Fprintf(out, "%s%q:%s", separator, path, value) // Flush has the error
		bytes, files = bytes-written, files+1
	}
	out.WriteString("}")
	return files, out.Flush()
}

func generateModule(path string, random *rand.Rand) (string, *istanbul.File) {
	var source strings.Builder
	file := &istanbul.File{Path: path}
	for i := range 5 + random.IntN(50) {
		fmt.Fprintf(&source,
			"export function f%02d(a) {\n  const b = a * 2\n  if (b > %d) {\n    return b\n  }\n  return a\n}\n", i, i)
		at := func(line, column, lastLine int) istanbul.Range {
			return istanbul.Range{
				Start: istanbul.Position{Line: 7*i + line, Column: column},
				End:   istanbul.Position{Line: 7*i + lastLine, Column: istanbul.EndOfLine},
			}
		}
		then, otherwise := random.Int64N(6), random.Int64N(6)
		calls := then + otherwise
		file.Functions = append(file.Functions, istanbul.Function{
			Name: fmt.Sprintf("f%02d", i), Decl: at(1, 16, 1), Loc: at(1, 23, 7), Hits: calls,
		})
		file.Branches = append(file.Branches, istanbul.Branch{
			Type: istanbul.If, Loc: at(3, 2, 5),
			Arms: []istanbul.Arm{{Range: at(3, 2, 5), Hits: then}, {Hits: otherwise}},
		})
		file.Statements = append(file.Statements,
			istanbul.Statement{Range: at(2, 12, 2), Hits: calls}, istanbul.Statement{Range: at(3, 2, 5), Hits: calls},
			istanbul.Statement{Range: at(4, 4, 4), Hits: then}, istanbul.Statement{Range: at(6, 2, 6), Hits: otherwise})
	}
	return source.String(), file
}
