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
	mutateFormats   = []string{"summary", "detailed", "json", "markdown", "github", "html", "stryker"}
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

// has reports whether a format goes to any of the places.
func (o *outputs) has(format string) bool {
	return o.stdout == format || slices.ContainsFunc(o.files, func(file output) bool { return file.format == format })
}

// showGaps reports whether any output needs the gaps, and so the sources. The default format is taken for a summary.
func (o *outputs) showGaps() bool {
	hasGaps := func(format string) bool {
		return !slices.Contains([]string{"", "summary", "cobertura", "lcov", "istanbul", "junit"}, format)
	}
	return inGitHubActions() || hasGaps(o.stdout) ||
		slices.ContainsFunc(o.files, func(file output) bool { return hasGaps(file.format) })
}

// A formatWriter writes one report in any of its formats. The empty format is the default one.
type formatWriter func(out *bufio.Writer, format string, style render.Style)

func (o *outputs) write(ctx context.Context, c *report.Coverage) error {
	return o.writeAll(coverageWriter(ctx, c), c.Verdict())
}

// writeAll writes a report everywhere, even if one place fails, and returns the exit code as an error.
func (o *outputs) writeAll(write formatWriter, verdict gate.Verdict) error {
	err := errors.Join(o.writeStdout(write),
		o.writeFiles(func(out *bufio.Writer, format string) { write(out, format, render.Style{}) }))
	if inGitHubActions() {
		o.writeForGitHub(write)
	}
	if err != nil || verdict == gate.Passed {
		return err
	}
	return exitCode(verdict)
}

func (write formatWriter) text(format string, style render.Style) string {
	var text strings.Builder
	out := bufio.NewWriter(&text)
	write(out, format, style)
	_ = out.Flush() // a Builder never fails
	return text.String()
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

// junitForStdout is for a run, which has no other report than its outcome.
func junitForStdout(root string, outcome *testrun.Outcome) string {
	write := formatWriter(func(out *bufio.Writer, _ string, _ render.Style) { export.JUnit(out, root, outcome) })
	return forLog(write.text("junit", render.Style{}), disarmers["junit"])
}

// disarmers keep the formats that quote users' text from holding a workflow command. In JSON and XML, the start of an
// old command is written as an escape, which is the same text there.
var disarmers = map[string]func(string) string{
	"": render.WithoutCommands, "summary": render.WithoutCommands, "detailed": render.WithoutCommands,
	"markdown": render.WithoutCommands,
	"json":     disarmJSON, "stryker": disarmJSON,
	"junit": func(text string) string { return strings.ReplaceAll(text, "##[", "##&#91;") },
}

func disarmJSON(text string) string { return strings.ReplaceAll(text, "##[", `##\u005b`) }

func (o *outputs) writeStdout(write formatWriter) error {
	out := bufio.NewWriter(os.Stdout)
	if disarm := disarmers[o.stdout]; disarm != nil {
		out.WriteString(forLog(write.text(o.stdout, stdoutStyle()), disarm))
	} else {
		write(out, o.stdout, render.Style{})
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

func coverageWriter(ctx context.Context, c *report.Coverage) formatWriter {
	return func(out *bufio.Writer, format string, style render.Style) {
		switch format {
		case "markdown":
			out.WriteString(render.Markdown(c))
		case "github":
			out.WriteString(render.Annotations(c, checkoutOf(ctx, c.Measurement.Root)))
		case "cobertura":
			export.Cobertura(out, c, folderInRepository(ctx, c.Measurement.Root))
		case "lcov":
			export.Lcov(out, c)
		case "istanbul":
			export.Istanbul(out, c)
		case "junit":
			export.JUnit(out, c.Measurement.Root, c.Measurement.Outcome)
		case "html":
			htmlreport.Write(out, c)
		default:
			out.WriteString(render.Coverage(c, render.Format(format), style))
		}
	}
}
