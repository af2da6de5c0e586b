package main

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"

	"github.com/spf13/cobra"
)

// replyCases are tests to add to the small project, each with what it stands for.
var replyCases = [][2]string{
	{"all pass", ""},
	{"one failure", "test('two items', () => {\n  expect(bill([1, 2])).toEqual({ total: 4, currency: 'EUR' })\n})\n"},
	{
		"500 failures",
		"for (let i = 0; i < 500; i++) test(`price ${i}`, () => {\n  expect(bill([i]).total).toBe(-1)\n})\n",
	},
	{
		"100 MB of logs",
		"test('chatty', () => {\n  for (let i = 0; i < 10_000; i++) console.log(i, 'x'.repeat(10_000))\n" +
			"  expect.unreachable()\n}, 300_000)\n",
	},
}

func newRepliesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "replies",
		Short: "Count the bytes of run_tests' replies, beside Vitest 5's agent reporter",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := openAgentProject(nil)
			if err != nil {
				return err
			}
			defer p.removeScratch()
			server, err := p.ours.serve(cmd.Context())
			if err != nil {
				return err
			}
			defer server.Close()
			var rows [][]string
			for _, c := range replyCases {
				if err := p.write(p.test, cartTest+c[1]); err != nil {
					return err
				}
				reply, err := server.call(cmd.Context(), "run_tests",
					map[string]any{"target": p.test, "showLogs": true})
				if err != nil {
					return err
				}
				theirs, err := p.agentReporterBytes(cmd.Context())
				if err != nil {
					return err
				}
				rows = append(rows, []string{
					c[0], strconv.Itoa(len(reply.text)), strconv.Itoa(len(reply.structured)), strconv.Itoa(theirs),
				})
			}
			header := []string{"run", "text, bytes", "JSON, bytes", "agent reporter, bytes"}
			return printTable(cmd.OutOrStdout(), header, rows)
		},
	}
}

// agentReporterBytes counts stdout and stderr without colour, as an agent's shell shows them.
func (p *agentProject) agentReporterBytes(ctx context.Context) (int, error) {
	args := p.vitestWith("run", p.test, "--reporter=agent", "--silent=passed-only").args
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env = p.dir, append(cmd.Environ(), "NO_COLOR=1")
	output, err := cmd.CombinedOutput()
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		return 0, fmt.Errorf("%s: %w", cmd, err)
	}
	return len(output), nil
}
