package export

import (
	"bufio"
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/junit"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

// JUnit writes the tests' results under the names that Vitest's own reporter gives them, since a CI service follows a
// test from one job to the next by its name.
func JUnit(out *bufio.Writer, root string, outcome *testrun.Outcome) {
	report := junit.Report{Name: "vitest tests"}
	timestamp := time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	host, _ := os.Hostname() // The attribute is optional.
	add := func(suite junit.Suite) {
		suite.Timestamp, suite.Hostname = timestamp, host
		report.Suites, report.Time = append(report.Suites, suite), report.Time+suite.Time
	}
	explainer := failure.NewExplainer(root)
	for _, file := range outcome.Files {
		add(suiteOfFile(attribute(fspath.Relative(root, file.File)), file, explainer))
	}
	if len(outcome.Unhandled) > 0 {
		add(suiteOfUnhandled(outcome.Unhandled, explainer))
	}
	_ = report.Write(out) // Only out can fail.
}

func suiteOfFile(path string, file *testrun.FileResult, explainer failure.Explainer) junit.Suite {
	var tests, outside []junit.Case
	for _, test := range file.Tests {
		c := junit.Case{Name: attribute(test.Name), Class: path, Time: junit.Millis(test.Millis)}
		switch test.State {
		case testrun.Pass:
		case testrun.Fail:
			for _, err := range failure.ErrorsOf(test) {
				c.Failures = append(c.Failures, messageOf(err, explainer))
			}
		default:
			c.Skipped = &junit.Message{}
		}
		tests = append(tests, c)
	}
	for _, name := range file.FilteredOut {
		tests = append(tests, junit.Case{Name: attribute(name), Class: path, Skipped: &junit.Message{}})
	}
	// A suite whose hook failed is a case of its own, and so is a file that failed outside its suites.
	for _, err := range file.Errors {
		name := cmp.Or(attribute(err.Suite), path)
		at := slices.IndexFunc(outside, func(c junit.Case) bool { return c.Name == name })
		if at < 0 {
			at, outside = len(outside), append(outside, junit.Case{Name: name, Class: path})
		}
		outside[at].Failures = append(outside[at].Failures, messageOf(err, explainer))
	}
	return junit.Suite{Name: path, Time: junit.Millis(file.Millis), Cases: append(tests, outside...)}
}

// suiteOfUnhandled follows Vitest 5. The reporters of 3 and 4 leave such errors out, and so show a failed run as green.
func suiteOfUnhandled(unhandled []testrun.Error, explainer failure.Explainer) junit.Suite {
	suite := junit.Suite{Name: "vitest unhandled errors"}
	for _, err := range unhandled {
		name := cmp.Or(err.Kind, err.Name, "Unhandled Error")
		if err.Message != "" {
			name += ": " + err.Message
		}
		suite.Cases = append(suite.Cases, junit.Case{
			Name: attribute(name), Class: suite.Name, Errors: []junit.Message{messageOf(err, explainer)},
		})
	}
	return suite
}

func messageOf(err testrun.Error, explainer failure.Explainer) junit.Message {
	return junit.Message{
		Message: attribute(err.Message), Type: attribute(err.Name),
		Text: render.Cause(explainer.Explain(err)),
	}
}

// Vitest leaves these unescaped in an attribute, where every XML parser reads them as a space.
var breaksAsSpaces = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ")

func attribute(text string) string { return termtext.Printable(breaksAsSpaces.Replace(text)) }
