package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
)

func TestEveryHelpFitsTheWindow(t *testing.T) {
	root := newRootCommand()
	for _, cmd := range append(root.Commands(), root) {
		cmd.InitDefaultHelpFlag()
		help := cmd.Long + "\n\n" + cmd.UsageString()
		if got := fitHelp(help, 0); got != help {
			t.Errorf("%s: with no window, got:\n%s", cmd.Name(), got)
		}
		for _, window := range []int{60, 72, 80, 100} {
			fitted := fitHelp(help, window)
			if !slices.Equal(strings.Fields(fitted), strings.Fields(help)) {
				t.Errorf("%s in %d columns has other words:\n%s", cmd.Name(), window, fitted)
			}
			for line := range strings.SplitSeq(fitted, "\n") {
				// An example is never broken, so that it can be copied.
				if termtext.Width(line) > window && !slices.Contains(strings.Split(cmd.Example, "\n"), line) {
					t.Errorf("%s in %d columns: %q", cmd.Name(), window, line)
				}
			}
		}
	}
}

func TestTheProgressBarFitsTheWindow(t *testing.T) {
	for _, phase := range []string{"running tests", "running tests in packages/" + strings.Repeat("長い名前", 9)} {
		for _, total := range []int{0, 9, 12345} {
			for _, window := range []int{60, 80} {
				var drawn strings.Builder
				bar := newBar(&drawn, window, phase, total)
				_, _ = bar.Set(total), bar.Finish()
				lines := strings.ReplaceAll(drawn.String(), "\r", "\n")
				if !termtext.Fits(lines, window-1) || !strings.Contains(lines, "running tests") {
					t.Errorf("%d columns: %q", window, lines)
				}
			}
		}
	}
}
