package servertest

import (
	"fmt"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsonmatch"
)

// A Report is the outcome of some suites.
type Report struct {
	Success bool   `json:"success"`
	Summary string `json:"summary"`
	Totals
	Duration Milliseconds  `json:"durationMs"`
	Suites   []SuiteResult `json:"suites"`
}

// Totals counts tests by status.
type Totals struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	NotRun  int `json:"notRun"`
}

// A SuiteResult is the outcome of one suite.
type SuiteResult struct {
	Name     string       `json:"name"`
	File     string       `json:"file"`
	Duration Milliseconds `json:"durationMs"`
	Tests    []TestResult `json:"tests"`
	// Error is a fault of the server outside any test: as it started, or as it stopped.
	Error *Failure `json:"error,omitempty"`
}

// A TestResult is the outcome of one test.
type TestResult struct {
	Name            string       `json:"name"`
	Status          string       `json:"status"`
	Duration        Milliseconds `json:"durationMs"`
	Failure         *Failure     `json:"failure,omitempty"`
	SnapshotWritten string       `json:"snapshotWritten,omitempty"`
}

const (
	statusPassed  = "passed"
	statusFailed  = "failed"
	statusSkipped = "skipped"
	statusNotRun  = "notRun"
)

// A Failure says why a test failed, or what is wrong with a server.
type Failure struct {
	Kind              string               `json:"kind"`
	Message           string               `json:"message"`
	Mismatches        []jsonmatch.Mismatch `json:"mismatches,omitempty"`
	OmittedMismatches int                  `json:"omittedMismatches,omitempty"`
	Stderr            string               `json:"stderr,omitempty"`
}

const (
	kindMismatch   = "mismatch"
	kindErrorReply = "errorReply"
	kindStart      = "start"
	kindCrash      = "crash"
	kindHang       = "hang"
	kindStdout     = "stdout"
	kindConnection = "connection"
)

func (f *Failure) Error() string { return f.Message }

// Milliseconds is a duration as JSON has it.
type Milliseconds float64

func since(start time.Time) Milliseconds {
	return Milliseconds(time.Since(start).Microseconds()) / 1000
}

func (ms Milliseconds) String() string {
	if ms >= 1000 {
		return fmt.Sprintf("%.1f s", ms/1000)
	}
	return fmt.Sprintf("%.1f ms", float64(ms))
}

func (t *Totals) add(tests []TestResult) {
	for _, test := range tests {
		switch test.Status {
		case statusPassed:
			t.Passed++
		case statusFailed:
			t.Failed++
		case statusSkipped:
			t.Skipped++
		default:
			t.NotRun++
		}
	}
}

func newReport(suites []SuiteResult, duration Milliseconds) *Report {
	r := &Report{Suites: suites, Duration: duration}
	faults := 0
	for _, s := range suites {
		r.add(s.Tests)
		if s.Error != nil {
			faults++
		}
	}
	r.Success = r.Failed+r.NotRun+faults == 0
	r.Summary = fmt.Sprintf("%d passed", r.Passed)
	for _, part := range []struct {
		count int
		what  string
	}{{r.Failed, "failed"}, {r.Skipped, "skipped"}, {r.NotRun, "not run"}} {
		if part.count > 0 {
			r.Summary += fmt.Sprintf(", %d %s", part.count, part.what)
		}
	}
	if faults > 0 {
		r.Summary += fmt.Sprintf("; the server was at fault in %d of %d suites", faults, len(suites))
	}
	return r
}
