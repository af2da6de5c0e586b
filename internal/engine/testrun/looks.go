package testrun

// Probe is a place in the source at which expressions are read.
type Probe struct {
	// File and Line are what was asked about.
	File        string
	Line        int
	Expressions []string
	// StatementLine is set if the values are read ahead of a statement that starts on an earlier line.
	StatementLine int
	// After is set if they are read once the statement has run, since it declares one of their names.
	After bool
}

// Look is what one probe saw during one test. Each hit has a value for each of the probe's expressions.
type Look struct {
	// Probe is an index into [Outcome.Probes].
	Probe int `json:"probe"`
	// Test is the full name of a test or a suite, or is empty outside any.
	Test   string     `json:"test"`
	Failed bool       `json:"failed"`
	Hits   int        `json:"hits"`
	First  [][]string `json:"first"`
	// Last is set if there were more hits than First holds.
	Last []string `json:"last,omitempty"`
}
