package testreport

import "github.com/vitest-mcp/vitest-mcp/internal/report/failure"

// Failing is the answer to "what in the whole suite fails now?".
type Failing struct {
	Standing
	Count        int            `json:"count"`
	FailingTests []failure.Test `json:"failingTests"`
	// LeftOut says what the report does not show, and how to get it.
	LeftOut string `json:"leftOut,omitempty"`

	// ByCause is the same failures as the text shows them.
	ByCause failure.Failures `json:"-"`
}

// NewFailing reports a suite's failures.
func NewFailing(suite Suite) *Failing {
	files := sortedFiles(suite.Files)
	tests := failure.ByTest(suite.Root, files, suite.Unhandled)
	return &Failing{
		Standing:     suite.standing(),
		Count:        len(tests),
		FailingTests: tests,
		ByCause:      failure.ByCause(suite.Root, files, suite.Unhandled),
	}
}
