package servertest

import (
	"fmt"
	"maps"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/expr"
	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsondoc"
	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsonmatch"
)

// An expectation is what a reply must be. With none, any reply that is not an error passes.
type expectation struct {
	fields      map[string]any
	condition   *expr.Condition
	snapshot    *snapshot
	shouldThrow bool
	// listed is the list whose items match in any order, if any.
	listed *jsonmatch.List
}

func readExpectation(n jsondoc.Node, kind, name string) expectation {
	e := expectation{shouldThrow: n.Get("shouldThrow").Flag(), snapshot: readSnapshot(n.Get("snapshot"), kind, name)}
	switch expect := n.Get("expect"); {
	case !expect.Is("an object of fields, or a condition in a string", '{', '"'):
	case expect.Kind() == '{':
		value, _ := jsonmatch.Decode(expect.Raw()) // The document has been parsed.
		e.fields, _ = value.(map[string]any)
	case strings.TrimSpace(expect.Text()) != "exists":
		var err error
		if e.condition, err = expr.Parse(expect.Text()); err != nil {
			expect.Fail(`cannot read this condition: %v; write it like "content[0].text === 'hello'"`, err)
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
	var found jsonmatch.Differences
	if e.fields != nil {
		found = jsonmatch.Partial(e.fields, fields, e.listed)
	}
	if e.condition != nil {
		if f := e.condition.Check(fields); f != nil {
			mismatch := jsonmatch.Mismatch{Path: "$." + f.Path, Expected: f.Condition, Actual: jsonmatch.Show(f.Actual)}
			found.Mismatches = append(found.Mismatches, mismatch)
		}
	}
	return mismatchFailure("the reply is not as expected", found)
}

// mismatchFailure returns nil if nothing differs.
func mismatchFailure(message string, found jsonmatch.Differences) *Failure {
	if len(found.Mismatches) == 0 {
		return nil
	}
	return &Failure{
		Kind: kindMismatch, Message: message,
		Mismatches: found.Mismatches, OmittedMismatches: found.Omitted,
	}
}

func (e expectation) checkOutcome(r reply) *Failure {
	isError := r.fields["isError"] == true
	switch {
	case e.shouldThrow && !isError && !r.refused:
		message := "expected an error, but the server answered " + jsonmatch.Show(r.fields)
		return &Failure{Kind: kindMismatch, Message: message}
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
		Message: fmt.Sprintf(`%s: %s; if that is right, add "shouldThrow": true`, what, jsonmatch.Show(detail)),
	}
}

func (e expectation) mentions(field string) bool {
	_, given := e.fields[field]
	return given || e.condition != nil && e.condition.Reads(field)
}
