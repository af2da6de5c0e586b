// Package gaps turns a file's coverage and its source into a list of what no test has run, each item in words and
// with its code. It needs no Node.
package gaps

import "github.com/vitest-mcp/vitest-mcp/istanbul"

// Kind says what a gap is.
type Kind string

// The kinds of gap.
const (
	// File is a file of which nothing ran.
	File Kind = "file"
	// Function is a function that was never called.
	Function Kind = "function"
	// Branch is an arm that was never taken.
	Branch Kind = "branch"
	// Lines are statements that never ran, for a reason other than an untaken arm: a loop that never
	// turned, a catch, a call that always threw.
	Lines Kind = "lines"
)

// Gap is one piece of code that no test has run, with all that lies inside it.
type Gap struct {
	Kind Kind `json:"kind"`
	// Line is where the cause stands: the condition, the function's name, the first statement.
	// EndLine is the last line of the code that did not run.
	Line    int `json:"line"`
	EndLine int `json:"endLine"`
	// Function is the signature of the function around the gap, such as "total(items, coupon)".
	// It is empty at the top level of a file.
	Function string `json:"function,omitempty"`
	// Text is the gap in words: "`if (coupon)` was never false".
	Text string `json:"text"`
	// Via is the way to a gap whose function the file does not export: an exported function, and then each call on
	// the way down, with the conditions around it. It is empty if the function is exported, or no way is known.
	Via []string `json:"via,omitempty"`
	// When is what must hold for the gap's cause to be reached, the outermost first: "`opt.secure`", "not `a > b`",
	// "in `catch (error)`". It holds the nearest few conditions.
	When []string `json:"when,omitempty"`
	Gain Gain     `json:"gain"`
	// Code is the source to read, without its common indentation, comments and blank lines.
	Code []CodeLine `json:"code,omitempty"`
	// MoreCode counts the lines that Code leaves out to stay short.
	MoreCode int `json:"moreCode,omitempty"`

	// Within is the Loc of the function around the gap, or the zero Range.
	Within istanbul.Range `json:"-"`
	// Entry is the bare name of the outermost named function that holds the gap.
	Entry string `json:"-"`
	// Export is the bare name of what a test would call: that of the first of Via, or else Entry.
	Export string `json:"-"`
	// Items are the statements, functions and arms that the gap holds. Each uncovered one is in exactly one gap.
	Items []Item `json:"-"`
}

// Item names a statement, a function or an arm by its place in an [istanbul.File].
type Item struct {
	// Metric is the list that Index counts in: Statements, Functions or Branches.
	Metric     istanbul.Metric
	Index, Arm int32
}

// StatementItem names the statement at an index.
func StatementItem(index int) Item { return Item{istanbul.Statements, int32(index), 0} }

// FunctionItem names the function at an index.
func FunctionItem(index int) Item { return Item{istanbul.Functions, int32(index), 0} }

// ArmItem names an arm of the branch at an index.
func ArmItem(branch, arm int) Item { return Item{istanbul.Branches, int32(branch), int32(arm)} }

// Gain is what running all of a gap would add to the file's counts.
// The gains of a file's gaps add up to exactly what it has uncovered.
type Gain struct {
	Lines      int `json:"lines,omitempty"`
	Statements int `json:"statements,omitempty"`
	Functions  int `json:"functions,omitempty"`
	Branches   int `json:"branches,omitempty"`
}

// Size is the sum over the four metrics, by which gaps are ranked.
func (g Gain) Size() int { return g.Lines + g.Statements + g.Functions + g.Branches }

func (g Gain) add(other Gain) Gain {
	return Gain{
		g.Lines + other.Lines, g.Statements + other.Statements,
		g.Functions + other.Functions, g.Branches + other.Branches,
	}
}

// CodeLine is a line of source.
type CodeLine struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}
