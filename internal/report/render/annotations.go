package render

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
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
}

// Checkout tells where GitHub sees the files that were measured.
type Checkout struct {
	// Prefix is the project's folder in its repository.
	Prefix string
	// SinceHead leads from a pull request's last commit, on which GitHub draws annotations, to the merge commit
	// that was measured. It is nil if that last commit was measured itself.
	SinceHead *gitdiff.Change
}

// Annotations returns GitHub Actions workflow commands.
func Annotations(c *report.Coverage, checkout Checkout) string {
	warnings, notices := gapAnnotations(c)
	warnings = append(warnings, lostAnnotations(c)...)
	errors := slices.Concat(violationAnnotations(c), failureAnnotations(c.Failures))
	return workflowCommands(annotation{title: "Coverage", message: c.Summary}, errors, warnings, notices, checkout)
}

// workflowCommands writes as many annotations of each level as GitHub shows. The summary tells of the rest.
func workflowCommands(summary annotation, errors, warnings, notices []annotation, checkout Checkout) string {
	beyond := func(count int) int { return max(count-annotationsPerLevel, 0) }
	dropped := beyond(len(errors)) + beyond(len(warnings)) + beyond(len(notices)+1) // the summary is a notice too
	if dropped > 0 {
		summary.message += fmt.Sprintf(" %s did not fit; see the step's log or summary.",
			english.Plural(dropped, "more annotation"))
	}
	var out strings.Builder
	write := func(level string, annotations []annotation) {
		for _, a := range annotations[:min(len(annotations), annotationsPerLevel)] {
			message := budget.Cut(termtext.Printable(a.message), annotationBytes)
			properties := a.before(checkout.SinceHead).properties(checkout.Prefix)
			fmt.Fprintf(&out, "::%s %s::%s\n", level, properties, escapeData(message))
		}
	}
	write("error", errors)
	write("warning", warnings)
	write("notice", append([]annotation{summary}, notices...))
	return out.String()
}

// before moves an annotation to where its lines were before a change. It drops those at its ends that the change wrote.
func (a annotation) before(change *gitdiff.Change) annotation {
	if change == nil || change.Find(a.file) == nil {
		return a
	}
	file, first, last := change.Find(a.file), a.lines[0], a.lines[1]
	a.file, a.lines = cmp.Or(file.OldPath, a.file), [2]int{}
	for first <= last && file.Touches(first) {
		first++
	}
	for first <= last && file.Touches(last) {
		last--
	}
	if 0 < first && first <= last {
		a.lines = [2]int{file.OldLine(first), file.OldLine(last)}
	}
	return a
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

func failureAnnotations(failures failure.Failures) []annotation {
	var all []annotation
	for _, cause := range failures.Causes {
		test := cause.Tests[0]
		a := annotation{
			title:   "FAIL " + test.Name,
			message: strings.TrimSpace(cause.Error + "\n" + cause.Diff),
			file:    test.At,
		}
		if colon := strings.LastIndex(test.At, ":"); colon >= 0 {
			if line, err := strconv.Atoi(test.At[colon+1:]); err == nil {
				a.file, a.lines = test.At[:colon], [2]int{line, line}
			}
		}
		if others := len(cause.Tests) - 1; others > 0 {
			a.title += fmt.Sprintf(" (and %d more)", others)
		}
		all = append(all, a)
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
			})
		}
	}
	return all
}

var commandStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^([\s\p{Z}]*:):`) })

// WithoutCommands keeps a user's text in a log from being read as a workflow command, in today's form or the old one.
// It breaks each with a space of no width.
func WithoutCommands(text string) string {
	return strings.ReplaceAll(commandStart().ReplaceAllString(text, "$1\u200b:"), "##[", "##\u200b[")
}
