package servertest

import (
	"io"

	"github.com/vitest-mcp/vitest-mcp/internal/base/junit"
)

// WriteJUnit writes the report as JUnit XML.
func (r *Report) WriteJUnit(w io.Writer) error {
	report := junit.Report{Time: junit.Millis(r.Duration)}
	for _, s := range r.Suites {
		report.Suites = append(report.Suites,
			junit.Suite{Name: s.Name, File: s.File, Time: junit.Millis(s.Duration), Cases: junitCases(s)})
	}
	return report.Write(w)
}

func junitCases(s SuiteResult) []junit.Case {
	var cases []junit.Case
	for _, t := range s.Tests {
		c := junit.Case{Name: t.Name, Class: s.Name, Time: junit.Millis(t.Duration), Failures: t.Failure.junit()}
		switch t.Status {
		case statusSkipped:
			c.Skipped = &junit.Message{}
		case statusNotRun:
			c.Skipped = &junit.Message{Message: "the server failed to start"}
		}
		cases = append(cases, c)
	}
	if s.Error != nil {
		cases = append(cases, junit.Case{Name: "server", Class: s.Name, Errors: s.Error.junit()})
	}
	return cases
}

func (f *Failure) junit() []junit.Message {
	if f == nil {
		return nil
	}
	return []junit.Message{{Message: f.Message, Type: f.Kind, Text: f.describe()}}
}
