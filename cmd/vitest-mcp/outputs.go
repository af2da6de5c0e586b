package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/export"
	"github.com/vitest-mcp/vitest-mcp/internal/report/gate"
	"github.com/vitest-mcp/vitest-mcp/internal/report/htmlreport"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

// The formats of each command, for --format and --output alike. Coverage that is read from a file comes without tests.
var (
	reportFormats = []string{
		"summary", "detailed", "json", "markdown", "github", "cobertura", "lcov", "istanbul", "html",
	}
	coverageFormats = append(slices.Clone(reportFormats), "junit")
	runFormats      = []string{"summary", "detailed", "json", "junit"}
)

// outputs are the places that a report goes to.
type outputs struct {
	stdout string // the format; empty for the default
	files  []output
}

type output struct{ format, path string }

func (o *outputs) addFlag(cmd *cobra.Command, formats []string) {
	const usage = "also write the report as `FORMAT=PATH`; may be repeated"
	cmd.Flags().FuncP("output", "o", usage, func(given string) error {
		format, path, _ := strings.Cut(given, "=")
		switch {
		case !slices.Contains(formats, format):
			return fmt.Errorf("write FORMAT=PATH, such as json=report.json; the formats are %s", strings.Join(formats, ", "))
		case path == "":
			return fmt.Errorf("it names no file; write %s=PATH, or --format %[1]s for stdout", format)
		case path == "-":
			return fmt.Errorf("stdout takes one format; write --format %s", format)
		}
		o.files = append(o.files, output{format, path})
		return nil
	})
	complete := cobra.FixedCompletions(
		strings.Fields(strings.Join(formats, "= ")+"="), cobra.ShellCompDirectiveNoSpace)
	_ = cmd.RegisterFlagCompletionFunc("output", complete) // the flag exists
}

// prepare places the files below dir, and refuses what could not be written, before any test has run for nothing.
func (o *outputs) prepare(format, dir string) error {
	o.stdout = format
	for i := range o.files {
		file := &o.files[i]
		file.path = fspath.From(dir, file.path)
		if fspath.IsDir(file.path) {
			return fmt.Errorf("--output %s: %s is a directory; name a file in it", file.format, file.path)
		}
		if slices.ContainsFunc(o.files[:i], func(other output) bool { return other.path == file.path }) {
			return fmt.Errorf("--output names %s twice; give each format a file of its own", file.path)
		}
	}
	return nil
}

// showGaps reports whether any output needs the gaps, and so the sources. The default format is taken for a summary.
func (o *outputs) showGaps() bool {
	hasGaps := func(format string) bool {
		return !slices.Contains([]string{"", "summary", "cobertura", "lcov", "istanbul", "junit"}, format)
	}
	return inGitHubActions() || hasGaps(o.stdout) ||
		slices.ContainsFunc(o.files, func(file output) bool { return hasGaps(file.format) })
}

// write writes the report everywhere, even if one place fails, and returns the exit code as an error.
func (o *outputs) write(ctx context.Context, c *report.Coverage) error {
	err := errors.Join(o.writeStdout(ctx, c),
		o.writeFiles(func(out *bufio.Writer, format string) { writeFormat(ctx, out, c, format) }))
	if inGitHubActions() {
		o.writeForGitHub(ctx, c)
	}
	if err != nil || c.Verdict() == gate.Passed {
		return err
	}
	return exitCode(c.Verdict())
}

// writeFiles writes every file, even if one fails.
func (o *outputs) writeFiles(write func(out *bufio.Writer, format string)) error {
	var failures []error
	for _, file := range o.files {
		if err := writeFile(file.path, os.O_TRUNC, func(out *bufio.Writer) { write(out, file.format) }); err != nil {
			failures = append(failures, fmt.Errorf("cannot write the %s report: %w; "+
				"give --output a place that can be written", file.format, err))
		}
	}
	return errors.Join(failures...)
}

// foldingFor folds old failures only in the default report on a screen of its own: a CI log, a file and a watch mode's
// cleared screen have no earlier answer above them.
func (o *outputs) foldingFor(format string, watch bool) testrun.Folding {
	if format != "" || len(o.files) > 0 || watch || inCI() {
		return testrun.FoldNever
	}
	return testrun.FoldBesideNew
}

func (o *outputs) paths() []string {
	return sets.Map(o.files, func(file output) string { return file.path })
}

// junitForStdout writes the start of an old workflow command as a character reference, which is the same text in XML.
func junitForStdout(root string, outcome *testrun.Outcome) string {
	var text strings.Builder
	out := bufio.NewWriter(&text)
	export.JUnit(out, root, outcome)
	_ = out.Flush() // a Builder never fails
	return forLog(text.String(), strings.NewReplacer("##[", "##&#91;").Replace)
}

func (o *outputs) writeStdout(ctx context.Context, c *report.Coverage) error {
	out := bufio.NewWriter(os.Stdout)
	switch o.stdout {
	case "", "summary", "detailed":
		out.WriteString(forLog(render.Coverage(c, render.Format(o.stdout), stdoutStyle()), render.WithoutCommands))
	case "markdown":
		out.WriteString(forLog(render.Markdown(c), render.WithoutCommands))
	case "json":
		out.WriteString(forLog(render.Coverage(c, render.JSON, render.Style{}),
			strings.NewReplacer("##[", `##\u005b`).Replace))
	case "junit":
		out.WriteString(junitForStdout(c.Measurement.Root, c.Measurement.Outcome))
	default:
		writeFormat(ctx, out, c, o.stdout)
	}
	if err := out.Flush(); err != nil && !errors.Is(err, syscall.EPIPE) { // `| head` changes no verdict
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

func writeFile(path string, mode int, write func(*bufio.Writer)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 64<<10)
	write(out)
	return cmp.Or(out.Flush(), file.Close())
}

func writeFormat(ctx context.Context, out *bufio.Writer, c *report.Coverage, format string) {
	switch format {
	case "markdown":
		out.WriteString(render.Markdown(c))
	case "github":
		out.WriteString(annotations(ctx, c))
	case "cobertura":
		export.Cobertura(out, c, folderInRepository(ctx, c))
	case "lcov":
		export.Lcov(out, c)
	case "istanbul":
		export.Istanbul(out, c)
	case "junit":
		export.JUnit(out, c.Measurement.Root, c.Measurement.Outcome)
	case "html":
		htmlreport.Write(out, c)
	default:
		out.WriteString(render.Coverage(c, render.Format(format), render.Style{}))
	}
}
