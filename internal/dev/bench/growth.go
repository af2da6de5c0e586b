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

func newGrowthCommand() *cobra.Command {
	var rounds int
	cmd := &cobra.Command{
		Use:   "growth",
		Short: "Show how time and memory grow with a project's size, and memory over a long session",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := benchSizes(cmd.Context(), cmd.OutOrStdout()); err != nil {
				return err
			}
			return withContest("generated:200", func(c contest) error {
				return c.benchRounds(cmd.Context(), cmd.OutOrStdout(), rounds)
			})
		},
	}
	cmd.Flags().IntVar(&rounds, "rounds", 200, "how many times to edit and ask")
	return cmd
}

func benchSizes(ctx context.Context, out io.Writer) error {
	var rows [][]string
	for _, given := range []string{"generated:200", "generated:2000"} {
		err := withContest(given, func(c contest) error {
			s, err := c.ours("cli").serve(ctx)
			if err != nil {
				return err
			}
			first, err := c.askMCP(ctx, s, &figure{})
			if err != nil {
				return err
			}
			times, err := medians(ctx, func(ctx context.Context) (time.Duration, error) {
				return c.askMCP(ctx, s, &figure{})
			})
			if err != nil {
				return err
			}
			own, _, err := s.resident(ctx)
			if s.Close(); err != nil {
				return err
			}
			cli, err := medians(ctx, c.ours("cli", "coverage", c.target).time)
			if err != nil {
				return err
			}
			rows = append(rows, []string{c.name, formatTime(first), formatTime(cli[0]), formatTime(times[0]), own})
			return nil
		})
		if err != nil {
			return err
		}
	}
	header := []string{"project", "first run", "nothing changed, CLI", "nothing changed, MCP", "the Go process"}
	return printTable(out, header, rows)
}

func (c contest) benchRounds(ctx context.Context, out io.Writer, rounds int) error {
	test, function, err := chooseEdits(ctx, c.subject, filepath.Join(c.scratch, "choice"))
	if err != nil {
		return err
	}
	s, err := c.ours("mcp").serve(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	var rows [][]string
	for round := 1; round <= rounds; round++ {
		if err := []*edit{test, function}[round%2].apply(); err != nil {
			return err
		}
		if _, err := c.askMCP(ctx, s, &figure{}); err != nil {
			return err
		}
		if round%max(1, rounds/5) == 0 {
			own, driver, err := s.resident(ctx)
			if err != nil {
				return err
			}
			rows = append(rows, []string{strconv.Itoa(round), own, driver})
		}
	}
	fmt.Fprintln(out)
	return printTable(out, []string{"after round", "the Go process", "the driver"}, rows)
}

// resident returns the memory that the server, and its driver, hold now.
func (s *server) resident(ctx context.Context) (own, driver string, err error) {
	table, err := command{args: []string{"ps", "-A", "-o", "pid=,ppid=,rss="}}.run(ctx)
	for line := range strings.Lines(string(table.stdout)) {
		var pid, parent, kilobytes int
		if _, err := fmt.Sscan(line, &pid, &parent, &kilobytes); err != nil {
			return "", "", err
		}
		switch size := fmt.Sprint(kilobytes>>10, " MB"); s.cmd.Process.Pid {
		case pid:
			own = size
		case parent:
			driver = size
		}
	}
	return own, driver, err
}
