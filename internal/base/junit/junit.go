// Package junit writes the XML in which CI services read the results of tests.
package junit

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
)

// Millis is a duration, which the format gives in seconds.
type Millis float64

// MarshalText gives the seconds.
func (ms Millis) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", ms/1000), nil }

// Report is the whole document.
type Report struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr,omitempty"`
	counts
	Time   Millis  `xml:"time,attr"`
	Suites []Suite `xml:"testsuite"`
}

// Suite is a file of tests.
type Suite struct {
	Name      string `xml:"name,attr"`
	File      string `xml:"file,attr,omitempty"`
	Timestamp string `xml:"timestamp,attr,omitempty"`
	Hostname  string `xml:"hostname,attr,omitempty"`
	counts
	Time  Millis `xml:"time,attr"`
	Cases []Case `xml:"testcase"`
}

// Case is a test. A fault outside any test needs one too, since readers of the format look nowhere else.
type Case struct {
	Name     string    `xml:"name,attr"`
	Class    string    `xml:"classname,attr"`
	Time     Millis    `xml:"time,attr"`
	Failures []Message `xml:"failure"`
	Errors   []Message `xml:"error"`
	Skipped  *Message  `xml:"skipped"`
}

// Message says why a case did not pass.
type Message struct {
	Message string `xml:"message,attr,omitempty"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

type counts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

func (n *counts) add(cases []Case) {
	n.Tests += len(cases)
	for _, c := range cases {
		switch {
		case len(c.Failures) > 0:
			n.Failures++
		case len(c.Errors) > 0:
			n.Errors++
		case c.Skipped != nil:
			n.Skipped++
		}
	}
}

// Write counts the cases, and writes the document. A character that XML cannot hold becomes U+FFFD.
func (r Report) Write(w io.Writer) error {
	r.Suites = slices.Clone(r.Suites)
	for i, suite := range r.Suites {
		r.Suites[i].add(suite.Cases)
		r.add(suite.Cases)
	}
	text, err := xml.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}
