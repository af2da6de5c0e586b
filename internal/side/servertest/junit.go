package servertest

import (
	"encoding/xml"
	"fmt"
	"io"
)

type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	File string `xml:"file,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr,omitempty"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes the report as JUnit XML. A server's fault outside any test is a case of its
// own, since readers of the format look nowhere else.
func (r *Report) WriteJUnit(w io.Writer) error {
	var report junitReport
	var all []junitCase
	for _, s := range r.Suites {
		cases := junitCases(s)
		all = append(all, cases...)
		report.Suites = append(report.Suites, junitSuite{s.Name, s.File, countCases(cases, s.Duration), cases})
	}
	report.junitCounts = countCases(all, r.Duration)
	text, err := xml.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func junitCases(s SuiteResult) []junitCase {
	var cases []junitCase
	for _, t := range s.Tests {
		c := junitCase{Name: t.Name, Class: s.Name, Time: t.Duration.seconds(), Failure: t.Failure.junit()}
		switch t.Status {
		case statusSkipped:
			c.Skipped = &junitMessage{}
		case statusNotRun:
			c.Skipped = &junitMessage{Message: "the server failed to start"}
		}
		cases = append(cases, c)
	}
	if s.Error != nil {
		cases = append(cases, junitCase{Name: "server", Class: s.Name, Time: "0", Error: s.Error.junit()})
	}
	return cases
}

func countCases(cases []junitCase, duration Milliseconds) junitCounts {
	counts := junitCounts{Tests: len(cases), Time: duration.seconds()}
	for _, c := range cases {
		switch {
		case c.Failure != nil:
			counts.Failures++
		case c.Error != nil:
			counts.Errors++
		case c.Skipped != nil:
			counts.Skipped++
		}
	}
	return counts
}

func (f *Failure) junit() *junitMessage {
	if f == nil {
		return nil
	}
	return &junitMessage{f.Message, f.Kind, f.describe()}
}

func (ms Milliseconds) seconds() string { return fmt.Sprintf("%.3f", float64(ms)/1000) }
