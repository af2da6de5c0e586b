package istanbul

import (
	"bytes"
	"cmp"
	"slices"
)

// UnmarshalJSON decodes the coverage of one file: one value of a coverage-final.json.
func (f *File) UnmarshalJSON(data []byte) error {
	d := newDecoder(bytes.NewBuffer(data))
	file := d.file("")
	if d.err != nil {
		return explain(d.err)
	}
	*f = *file
	return nil
}

// numbered is a member of one of istanbul's objects with numeric keys.
type numbered[T any] struct {
	key   int64
	value T
}

// file reads the value of key, which is the file's path unless the value gives one.
func (d *decoder) file(key string) *File {
	if kind := d.json.PeekKind(); kind != '{' && kind != 0 {
		d.err = otherKind(kindOfJSON(key))
		return nil
	}
	file := &File{Path: key}
	d.statements, d.functions, d.branches = d.statements[:0], d.functions[:0], d.branches[:0]
	d.s, d.f, d.b = d.s[:0], d.f[:0], d.b[:0]
	if mapped := d.fields(file); d.err == nil && !mapped {
		d.err = otherKind(kindOfJSON(key))
	}
	file.Statements = join(d, "statement", d.statements, d.s, func(s *Statement, hits int64) { s.Hits = hits })
	file.Functions = join(d, "function", d.functions, d.f, func(f *Function, hits int64) { f.Hits = hits })
	file.Branches = join(d, "branch", d.branches, d.b, (*Branch).setHits)
	return file
}

// fields reports whether the object has a statementMap.
func (d *decoder) fields(file *File) (mapped bool) {
	for name := range d.members() {
		switch string(name) {
		case "path":
			file.Path = string(d.unquoted())
		case "all":
			file.Placeholder = string(d.scalar()) == "true"
		case "statementMap":
			d.statements, mapped = readNumbered(d, d.statements, d.statement), true
		case "fnMap":
			d.functions = readNumbered(d, d.functions, d.function)
		case "branchMap":
			d.branches = readNumbered(d, d.branches, d.branch)
		case "s":
			d.s = readNumbered(d, d.s, d.hits)
		case "f":
			d.f = readNumbered(d, d.f, d.hits)
		case "b":
			d.b = readNumbered(d, d.b, d.armHits)
		case "inputSourceMap":
			if value := d.scalar(); string(value) != "null" {
				file.SourceMap = bytes.Clone(value)
			}
		case "data": // a FileCoverage that was written as it is in memory
			if d.json.PeekKind() == '{' && d.json.StackDepth() < MaxDepth {
				mapped = d.fields(file) || mapped
			} else {
				d.skip()
			}
		default:
			d.skip()
		}
	}
	return mapped
}

func readNumbered[T any](d *decoder, into []numbered[T], value func() T) []numbered[T] {
	for name := range d.members() {
		key, ok := digits(name)
		if !ok {
			d.damaged("expected a number as the key")
		}
		into = append(into, numbered[T]{key, value()})
	}
	slices.SortStableFunc(into, func(a, b numbered[T]) int { return cmp.Compare(a.key, b.key) })
	return into
}

// join pairs each item with its hits.
func join[T, H any](d *decoder, what string, items []numbered[T], hits []numbered[H], set func(*T, H)) []T {
	if !slices.EqualFunc(items, hits, func(item numbered[T], h numbered[H]) bool { return item.key == h.key }) {
		d.damaged("its %d %s locations do not match its %d counts", len(items), what, len(hits))
		return nil
	}
	joined := make([]T, len(items))
	for i, item := range items {
		joined[i] = item.value
		set(&joined[i], hits[i].value)
	}
	return joined
}

// setHits lets the counts decide how many arms there are, as istanbul does: after a merge the two can differ.
func (b *Branch) setHits(hits []int64) {
	for len(b.Arms) < len(hits) {
		b.Arms = append(b.Arms, Arm{})
	}
	b.Arms = b.Arms[:len(hits)]
	for i := range hits {
		b.Arms[i].Hits = hits[i]
	}
}

func (d *decoder) hits() int64 {
	hits, _ := d.number()
	return hits
}

func (d *decoder) armHits() []int64 {
	hits := make([]int64, 0, 2)
	for d.open('[', "an array"); d.more(']'); {
		hits = append(hits, d.hits())
	}
	return hits
}

func (d *decoder) statement() Statement {
	where := d.location()
	if !where.Located() {
		d.damaged("a statement has no line")
	}
	return Statement{Range: where}
}

func (d *decoder) function() (f Function) {
	for name := range d.members() {
		switch string(name) {
		case "name":
			f.Name = string(d.unquoted())
		case "decl":
			f.Decl = d.location()
		case "loc":
			f.Loc = d.location()
		default:
			d.skip()
		}
	}
	return f
}

func (d *decoder) branch() Branch {
	b := Branch{Arms: make([]Arm, 0, 2)}
	for name := range d.members() {
		switch string(name) {
		case "type":
			b.Type = branchType(d.unquoted())
		case "loc":
			b.Loc = d.location()
		case "locations":
			for d.open('[', "an array"); d.more(']'); {
				b.Arms = append(b.Arms, Arm{Range: d.location()})
			}
		default:
			d.skip()
		}
	}
	return b
}

// branchType saves a string for each branch of a known type.
func branchType(name []byte) string {
	for _, known := range []string{If, Logical, Ternary, Block, Switch, DefaultArg} {
		if string(name) == known {
			return known
		}
	}
	return string(name)
}

func (d *decoder) location() (r Range) {
	for name := range d.members() {
		switch string(name) {
		case "start":
			r.Start = d.position(0)
		case "end":
			r.End = d.position(EndOfLine)
		default:
			d.skip()
		}
	}
	if !r.Located() {
		return Range{}
	}
	if r.End.Line == 0 {
		r.End = Position{r.Start.Line, EndOfLine}
	}
	return r
}

// position takes a column that is missing, null or negative as unknownColumn.
func (d *decoder) position(unknownColumn int) Position {
	p := Position{Column: unknownColumn}
	for name := range d.members() {
		switch string(name) {
		case "line":
			line, _ := d.number()
			if line < 0 || line >= EndOfLine {
				d.damaged("no file has a line %d", line)
			}
			p.Line = int(line)
		case "column":
			if column, known := d.number(); known && column >= 0 {
				p.Column = int(min(column, EndOfLine))
			}
		default:
			d.skip()
		}
	}
	return p
}
