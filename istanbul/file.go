// Package istanbul reads, merges and counts coverage in istanbul's JSON format, the coverage-final.json that
// Vitest, Jest, nyc and c8 write. Its counts and merges equal those of istanbul-lib-coverage.
package istanbul

import (
	"cmp"
	"math"
)

// EndOfLine is the column of a range that runs to the end of its last line. Source maps often know no better;
// istanbul holds it as Infinity and writes it as null.
const EndOfLine = math.MaxInt32

// Position is a place in a source file. Line counts from 1, and Column from 0 in UTF-16 code units.
type Position struct{ Line, Column int }

// Compare orders positions as they stand in the source.
func (p Position) Compare(q Position) int {
	if p.Line != q.Line {
		return cmp.Compare(p.Line, q.Line)
	}
	return cmp.Compare(p.Column, q.Column)
}

// Range is the source from Start up to, but not including, End.
// The zero Range has no location: it stands for the else that an if does not spell out.
type Range struct{ Start, End Position }

// Located reports whether the range has a place in the source.
func (r Range) Located() bool { return r.Start.Line > 0 }

// Contains reports whether inner lies wholly within r. A range contains itself.
func (r Range) Contains(inner Range) bool {
	return r.Located() && inner.Located() && r.Start.Compare(inner.Start) <= 0 && inner.End.Compare(r.End) <= 0
}

// Statement is a statement and how often it ran.
type Statement struct {
	Range
	Hits int64
}

// Function is a function and how often it was called. Decl is its name or first token, and Loc its body.
type Function struct {
	Name      string
	Decl, Loc Range
	Hits      int64
}

// Arm is one way through a Branch. Hits can be negative, since the v8 provider works out an else by subtraction.
type Arm struct {
	Range
	Hits int64
}

// Covered reports whether the statement ran.
func (s Statement) Covered() bool { return s.Hits != 0 }

// Covered reports whether the function was called.
func (f Function) Covered() bool { return f.Hits != 0 }

// Covered reports whether the arm was taken.
func (a Arm) Covered() bool { return a.Hits > 0 }

// The types of Branch.
const (
	If         = "if"
	Ternary    = "cond-expr"
	Logical    = "binary-expr"
	Switch     = "switch"
	DefaultArg = "default-arg"
	// Block is a range that V8 counted, whatever its syntax: Vitest 3's v8 provider knows no other type.
	Block = "branch"
)

// Branch is a place where the code can go more than one way.
type Branch struct {
	Type string
	Loc  Range
	Arms []Arm
}

// File is the coverage of one source file. Its lists are in the order of the JSON's numeric keys.
type File struct {
	Path       string
	Statements []Statement
	Functions  []Function
	Branches   []Branch
	// Placeholder marks coverage that was made up for a file that never loaded ("all" in the JSON).
	// In a merge it gives way to real coverage.
	Placeholder bool
	// SourceMap is the JSON of the "inputSourceMap". If it is set, the positions are those of generated code.
	SourceMap []byte
}
