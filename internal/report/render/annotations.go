package render

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

const (
	// annotationsPerLevel is how many GitHub shows for one step. It drops the rest without a word.
	annotationsPerLevel = 10
	annotationBytes     = 4000
)

type annotation struct {
	title, message string
	file           string
	lines          [2]int
	// gaps explain the lines better than the message, if any meet them. Only those that are shown are searched.
	gaps *report.File
}

// Annotations returns GitHub Actions workflow commands. Prefix is the project's folder in its repository.
func Annotations(c *report.Coverage, prefix string) string {
	warnings, notices := append(uncoveredAnnotations(c), lostAnnotations(c)...), partialAnnotations(c)
	errors := slices.Concat(violationAnnotations(c), failureAnnotations(c))
	summary := annotation{title: "Coverage", message: c.Summary}
	beyond := func(count int) int { return max(count-annotationsPerLevel, 0) }
	dropped := beyond(len(errors)) + beyond(len(warnings)) + beyond(len(notices)+1) // the summary is a notice too
	if dropped > 0 {
		summary.message += fmt.Sprintf(" %s did not fit; see the step's log or summary.",
			english.Plural(dropped, "more annotation"))
	}
	var out strings.Builder
	write := func(level string, annotations []annotation) {
		for _, a := range annotations[:min(len(annotations), annotationsPerLevel)] {
			message := budget.Cut(termtext.Printable(a.explanation()), annotationBytes)
			fmt.Fprintf(&out, "::%s %s::%s\n", level, a.properties(prefix), escapeData(message))
		}
	}
	write("error", errors)
	write("warning", warnings)
	write("notice", append([]annotation{summary}, notices...))
	return out.String()
}

func (a annotation) properties(prefix string) string {
	var text string
	if a.file != "" {
		text = "file=" + escapeProperty(path.Join(prefix, a.file)) + ","
	}
	if a.lines[0] > 0 {
		text += fmt.Sprintf("line=%d,endLine=%d,", a.lines[0], a.lines[1])
	}
	return text + "title=" + escapeProperty(budget.Cut(termtext.Printable(a.title), 250))
}

func escapeData(text string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(text)
}

func escapeProperty(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(text))
}

func violationAnnotations(c *report.Coverage) []annotation {
	var missed []string
	for _, violation := range c.ThresholdViolations {
		missed = append(missed, violation.String())
	}
	if len(missed) == 0 {
		return nil
	}
	return []annotation{{title: "Coverage below threshold", message: strings.Join(missed, "\n")}}
}

func failureAnnotations(c *report.Coverage) []annotation {
	var all []annotation
	for _, failure := range c.Causes {
		test := failure.Tests[0]
		a := annotation{
			title:   "FAIL " + test.Name,
			message: strings.TrimSpace(failure.Error + "\n" + failure.Diff),
			file:    test.At,
		}
		if colon := strings.LastIndex(test.At, ":"); colon >= 0 {
			if line, err := strconv.Atoi(test.At[colon+1:]); err == nil {
				a.file, a.lines = test.At[:colon], [2]int{line, line}
			}
		}
		if others := len(failure.Tests) - 1; others > 0 {
			a.title += fmt.Sprintf(" (and %d more)", others)
		}
		all = append(all, a)
	}
	return all
}

// uncoveredAnnotations come longest first.
// For a change they lie on changed lines, the only ones that a pull request shows.
func uncoveredAnnotations(c *report.Coverage) []annotation {
	var all []annotation
	add := func(file *report.File, runs [][2]int) {
		for _, run := range runs {
			all = append(all, annotation{"Not covered by tests", "No test runs this.", file.Path, run, file})
		}
	}
	if c.Patch == nil {
		for _, file := range c.Files {
			add(file, file.UncoveredLines)
		}
	} else {
		for _, file := range c.Patch.Files {
			add(gapsOfChange(file), file.UncoveredLines)
		}
	}
	slices.SortStableFunc(all, func(a, b annotation) int {
		return (b.lines[1] - b.lines[0]) - (a.lines[1] - a.lines[0])
	})
	return all
}

func partialAnnotations(c *report.Coverage) []annotation {
	if c.Patch == nil {
		return nil
	}
	var all []annotation
	for _, file := range c.Patch.WorstFirst() {
		for _, run := range file.PartialLines {
			all = append(all, annotation{
				"Partly covered",
				"A branch here is never taken.",
				file.Path,
				run,
				gapsOfChange(file),
			})
		}
	}
	return all
}

func lostAnnotations(c *report.Coverage) []annotation {
	if c.Baseline == nil {
		return nil
	}
	var all []annotation
	for _, file := range c.Baseline.Files {
		for _, run := range file.LostLines {
			all = append(all, annotation{
				"Coverage lost",
				"This is unchanged and was covered in the baseline, but no test runs it now.",
				file.Path,
				run,
				nil,
			})
		}
	}
	return all
}

func (a annotation) explanation() string {
	if a.gaps == nil {
		return a.message
	}
	var sentences []string
	for _, gap := range a.gaps.Gaps {
		if gap.Line <= a.lines[1] && a.lines[0] <= gap.EndLine {
			sentences = append(sentences, fmt.Sprintf("Line %d: %s.", gap.Line, gap.Text))
		}
	}
	if len(sentences) == 0 {
		sentences = []string{a.message}
	}
	if a.gaps.TestFile != "" {
		sentences = append(sentences, testAdvice(a.gaps))
	}
	return strings.Join(sentences, "\n")
}

var commandStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^([\s\p{Z}]*:):`) })

// WithoutCommands keeps a user's text in a log from being read as a workflow command, in today's form or the old one.
// It breaks each with a space of no width.
func WithoutCommands(text string) string {
	return strings.ReplaceAll(commandStart().ReplaceAllString(text, "$1\u200b:"), "##[", "##\u200b[")
}
