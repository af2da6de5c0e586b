package servertest

import (
	"fmt"
	"maps"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/expr"
)

// An expectation is what a reply must be. With none, any reply that is not an error passes.
type expectation struct {
	fields      map[string]any
	condition   *expr.Condition
	snapshot    *snapshot
	shouldThrow bool
	// listed is the catalog whose items match in any order.
	listed *catalog
}

func readExpectation(n node, kind, name string) expectation {
	e := expectation{shouldThrow: n.get("shouldThrow").flag(), snapshot: readSnapshot(n.get("snapshot"), kind, name)}
	switch expect := n.get("expect"); {
	case !expect.is("an object of fields, or a condition in a string", '{', '"'):
	case expect.kind() == '{':
		value, _ := decode(expect.raw()) // The document has been parsed.
		e.fields, _ = value.(map[string]any)
	case strings.TrimSpace(expect.text()) != "exists":
		var err error
		if e.condition, err = expr.Parse(expect.text()); err != nil {
			expect.fail(`cannot read this condition: %v; write it like "content[0].text === 'hello'"`, err)
		}
	}
	return e
}

// check returns nil if the reply is as expected.
func (e expectation) check(r reply) *Failure {
	if failure := e.checkOutcome(r); failure != nil {
		return failure
	}
	fields := r.fields
	if _, sent := fields["isError"]; !sent && e.mentions("isError") {
		// The protocol makes false the default.
		fields = map[string]any{"isError": false}
		maps.Copy(fields, r.fields)
	}
	m := matcher{listed: e.listed}
	if e.fields != nil {
		m.match("$", e.fields, fields)
	}
	if e.condition != nil {
		if f := e.condition.Check(fields); f != nil {
			mismatch := Mismatch{Path: "$." + f.Path, Expected: f.Condition, Actual: show(f.Actual)}
			m.mismatches = append(m.mismatches, mismatch)
		}
	}
	return m.failure("the reply is not as expected")
}

func (e expectation) checkOutcome(r reply) *Failure {
	isError := r.fields["isError"] == true
	switch {
	case e.shouldThrow && !isError && !r.refused:
		return &Failure{Kind: kindMismatch, Message: "expected an error, but the server answered " + show(r.fields)}
	case e.shouldThrow:
		return nil
	case r.refused && !e.mentions("error"):
		return errorReply("the server refused the request", r.fields["error"])
	case isError && !e.mentions("isError"):
		return errorReply("the reply has isError", r.fields["content"])
	default:
		return nil
	}
}

func errorReply(what string, detail any) *Failure {
	return &Failure{
		Kind:    kindErrorReply,
		Message: fmt.Sprintf(`%s: %s; if that is right, add "shouldThrow": true`, what, show(detail)),
	}
}

func (e expectation) mentions(field string) bool {
	_, given := e.fields[field]
	return given || e.condition != nil && e.condition.Reads(field)
}
