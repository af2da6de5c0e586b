package istanbul

import (
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// MarshalJSON encodes the file as one value of a coverage-final.json.
func (f *File) MarshalJSON() ([]byte, error) {
	out := appendString([]byte(`{"path":`), f.Path)
	if f.Placeholder {
		out = append(out, `,"all":true`...)
	}
	if f.SourceMap != nil {
		out = append(append(out, `,"inputSourceMap":`...), f.SourceMap...)
	}
	out = appendNumbered(out, "statementMap", f.Statements, func(out []byte, s Statement) []byte {
		return appendRange(out, s.Range)
	})
	out = appendNumbered(out, "fnMap", f.Functions, appendFunction)
	out = appendNumbered(out, "branchMap", f.Branches, appendBranch)
	out = appendNumbered(out, "s", f.Statements, func(out []byte, s Statement) []byte {
		return strconv.AppendInt(out, s.Hits, 10)
	})
	out = appendNumbered(out, "f", f.Functions, func(out []byte, f Function) []byte {
		return strconv.AppendInt(out, f.Hits, 10)
	})
	out = appendNumbered(out, "b", f.Branches, func(out []byte, b Branch) []byte {
		return appendArms(out, b.Arms, func(out []byte, arm Arm) []byte { return strconv.AppendInt(out, arm.Hits, 10) })
	})
	return append(out, '}'), nil
}

func appendNumbered[T any](out []byte, name string, items []T, value func([]byte, T) []byte) []byte {
	out = fmt.Appendf(out, `,"%s":{`, name)
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = strconv.AppendInt(append(out, '"'), int64(i), 10)
		out = value(append(out, `":`...), item)
	}
	return append(out, '}')
}

func appendArms(out []byte, arms []Arm, value func([]byte, Arm) []byte) []byte {
	out = append(out, '[')
	for i, arm := range arms {
		if i > 0 {
			out = append(out, ',')
		}
		out = value(out, arm)
	}
	return append(out, ']')
}

func appendFunction(out []byte, f Function) []byte {
	out = appendString(append(out, `{"name":`...), f.Name)
	out = appendRange(append(out, `,"decl":`...), f.Decl)
	out = appendRange(append(out, `,"loc":`...), f.Loc)
	return fmt.Appendf(out, `,"line":%d}`, f.Loc.Start.Line)
}

func appendBranch(out []byte, b Branch) []byte {
	out = appendString(append(out, `{"type":`...), b.Type)
	out = appendRange(append(out, `,"loc":`...), b.Loc)
	out = appendArms(append(out, `,"locations":`...), b.Arms, func(out []byte, arm Arm) []byte {
		return appendRange(out, arm.Range)
	})
	return fmt.Appendf(out, `,"line":%d}`, b.Loc.Start.Line)
}

func appendRange(out []byte, r Range) []byte {
	if !r.Located() {
		return append(out, `{"start":{},"end":{}}`...)
	}
	out = appendPosition(append(out, `{"start":`...), r.Start)
	out = appendPosition(append(out, `,"end":`...), r.End)
	return append(out, '}')
}

func appendPosition(out []byte, p Position) []byte {
	out = strconv.AppendInt(append(out, `{"line":`...), int64(p.Line), 10)
	if p.Column == EndOfLine {
		return append(out, `,"column":null}`...)
	}
	return append(strconv.AppendInt(append(out, `,"column":`...), int64(p.Column), 10), '}')
}

func appendString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // the only error is invalid UTF-8, which it replaces
	return out
}
