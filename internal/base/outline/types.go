package outline

import (
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/jslex"
)

// typeReach bounds the tokens that a type is followed for, so that a file of comparisons takes linear time.
// A bracket with all that it holds counts as one.
const typeReach = 500

// typeEnd returns the index after the type that starts at i.
func (o *Outline) typeEnd(i int) int {
	conditions := 0
	for range typeReach {
		for o.is(i, "|", "&", "-") || o.is(i, "keyof", "typeof", "readonly", "infer", "new", "unique", "asserts") && o.at(i+1).line == o.at(i).line {
			i++
		}
		if i = o.anglesEnd(i); o.at(i).Kind == jslex.Punctuation && !o.opens(i) {
			return i
		}
		isParameters := o.is(i, "(")
		i = o.suffixesEnd(o.at(i).after)
		switch {
		case o.is(i, "extends"):
			conditions++
		case o.is(i, ":") && conditions > 0:
			conditions--
		case o.is(i, "|", "&", ".", "is"), o.is(i, "=>") && isParameters, o.is(i, "?") && conditions > 0:
		default:
			return i
		}
		i++
	}
	return i
}

// suffixesEnd takes a type's arguments and index brackets.
func (o *Outline) suffixesEnd(i int) int {
	for !o.startsLine(i) {
		next := o.anglesEnd(i)
		if o.is(i, "[", "(") {
			next = o.at(i).after
		}
		if next == i {
			break
		}
		i = next
	}
	return i
}

// anglesEnd returns the index after the "<…>" that starts at i, or i.
func (o *Outline) anglesEnd(start int) int {
	if !o.is(start, "<") {
		return start
	}
	depth, i := 0, start
	for range typeReach {
		switch text := o.at(i).Text; {
		case o.closes(i) || o.is(i, ";", "&&", "||", "/"):
			return start
		case o.is(i, "<", "<<"):
			depth += len(text)
		case strings.Trim(text, ">") == "":
			depth -= len(text)
		}
		if i = o.at(i).after; depth <= 0 {
			return i
		}
	}
	return start
}
