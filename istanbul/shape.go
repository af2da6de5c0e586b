package istanbul

import "slices"

// CountsLines reports whether each statement is a whole line, as Vitest 3's v8 provider and c8 write them.
// The functions and branches of such a file are those that V8 met, and so differ from run to run.
func (f *File) CountsLines() bool {
	return len(f.Statements) > 0 &&
		!slices.ContainsFunc(f.Statements, func(s Statement) bool {
			return s.Start.Column != 0 || s.End.Line != s.Start.Line || s.End.Column == EndOfLine
		}) &&
		!slices.ContainsFunc(f.Functions, func(fn Function) bool { return fn.Decl != fn.Loc }) &&
		!slices.ContainsFunc(f.Branches, func(b Branch) bool { return b.Type != Block })
}

// SameMap reports whether two files have the same items in the same places and order, whatever their hits.
func (f *File) SameMap(other *File) bool {
	return slices.EqualFunc(f.Statements, other.Statements, func(a, b Statement) bool { return a.Range == b.Range }) &&
		slices.EqualFunc(f.Functions, other.Functions, func(a, b Function) bool { return a.Loc == b.Loc }) &&
		slices.EqualFunc(f.Branches, other.Branches, func(a, b Branch) bool {
			return a.Loc == b.Loc && slices.EqualFunc(a.Arms, b.Arms, func(a, b Arm) bool { return a.Range == b.Range })
		})
}
