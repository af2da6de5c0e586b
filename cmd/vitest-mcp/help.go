package main

import (
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
)

// fitHelpToWindow makes every command's help fit a terminal.
func fitHelpToWindow(root *cobra.Command) {
	write := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		var help strings.Builder
		out := cmd.OutOrStdout()
		cmd.SetOut(&help)
		write(cmd, args)
		cmd.SetOut(out)
		cmd.Print(fitHelp(help.String(), windowWidth(os.Stdout)))
	})
}

// fitHelp lays out again each paragraph that is wider than the window.
func fitHelp(help string, window int) string {
	paragraphs := strings.Split(strings.TrimRight(help, "\n"), "\n\n")
	for i, paragraph := range paragraphs {
		if !termtext.Fits(paragraph, window) {
			paragraphs[i] = fitParagraph(paragraph, window)
		}
	}
	return strings.Join(paragraphs, "\n\n") + "\n"
}

// fitParagraph takes sentences, or a heading above indented commands or flags.
func fitParagraph(paragraph string, window int) string {
	heading, list, _ := strings.Cut(paragraph, "\n")
	if !strings.HasPrefix(list, " ") {
		return termtext.Wrap(strings.Join(strings.Fields(paragraph), " "), window, 0)
	}
	// The longest command's name has a single space after it.
	parts := regexp.MustCompile(`^(  [a-z-]+) ([A-Z].*)|^(\s*\S.*?)(?:  +(.*))?$`)
	var rows [][2]string
	for line := range strings.SplitSeq(list, "\n") {
		match := parts.FindStringSubmatch(line)
		rows = append(rows, [2]string{match[1] + match[3], match[2] + match[4]})
	}
	return heading + "\n" + strings.TrimSuffix(termtext.Columns(rows, window), "\n")
}
