package expr

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

type undefined struct{}

func (undefined) String() string { return "undefined" }

// Undefined is the value of a field that is not there.
var Undefined any = undefined{}

var methods = []string{"includes", "startsWith", "endsWith", "toLowerCase", "toUpperCase", "trim", "every", "some"}

// A Failure is the part of a condition that is false, with the value that it is about.
type Failure struct {
	Condition string
	Path      string
	Actual    any
}

// Check returns nil if the condition holds for a decoded JSON value whose numbers are json.Number.
func (c *Condition) Check(value any) *Failure {
	s := &scope{value: value}
	for _, t := range c.conjuncts {
		if !truthy(t.eval(s)) {
			subject := t.explanation()
			return &Failure{Condition: t.source, Path: subject.source, Actual: subject.eval(s)}
		}
	}
	return nil
}

// A scope binds an arrow function's parameter. The outermost holds the value being checked.
type scope struct {
	name  string
	value any
	outer *scope
}

func (s *scope) lookUp(name string) any {
	for ; s.outer != nil; s = s.outer {
		if s.name == name {
			return s.value
		}
	}
	return Member(s.value, name)
}

func allHold(terms []term, s *scope) bool {
	return !slices.ContainsFunc(terms, func(t term) bool { return !truthy(t.eval(s)) })
}

// Member returns JavaScript's owner?.[key].
func Member(owner any, key string) any {
	switch owner := owner.(type) {
	case map[string]any:
		if value, ok := owner[key]; ok {
			return value
		}
	case []any:
		if key == "length" {
			return json.Number(strconv.Itoa(len(owner)))
		}
		if i, err := strconv.Atoi(key); err == nil && 0 <= i && i < len(owner) {
			return owner[i]
		}
	case string:
		if key == "length" {
			return json.Number(strconv.Itoa(len(utf16.Encode([]rune(owner)))))
		}
	}
	return Undefined
}

// Same says whether two values are the same string, number, boolean or null. Integers are compared
// in full, even beyond what a float64 holds.
func Same(a, b any) bool {
	switch a := a.(type) {
	case map[string]any, []any:
		return false
	case json.Number:
		b, isNumber := b.(json.Number)
		integers := !strings.ContainsAny(string(a+b), ".eE")
		return isNumber && (a == b || asNumber(a) == asNumber(b) && (!integers || asNumber(a) == 0))
	default:
		return a == b
	}
}

func compare(a any, operator string, b any) bool {
	switch operator {
	case "===":
		return Same(a, b)
	case "!==":
		return !Same(a, b)
	case "==":
		return alike(a, b)
	case "!=":
		return !alike(a, b)
	case "<":
		return asNumber(a) < asNumber(b)
	case "<=":
		return asNumber(a) <= asNumber(b)
	case ">":
		return asNumber(a) > asNumber(b)
	default:
		return asNumber(a) >= asNumber(b)
	}
}

// alike also equates null with undefined, and a number with the string that spells it.
func alike(a, b any) bool {
	spells := func(a, b any) bool {
		text, isText := a.(string)
		return isText && asNumber(json.Number(strings.TrimSpace(text))) == asNumber(b)
	}
	return Same(a, b) || (a == nil || a == Undefined) && (b == nil || b == Undefined) || spells(a, b) || spells(b, a)
}

func truthy(value any) bool {
	if number, ok := value.(json.Number); ok {
		return asNumber(number) != 0
	}
	return value != nil && value != Undefined && value != false && value != ""
}

func asNumber(value any) float64 {
	number, _ := value.(json.Number)
	if parsed, err := number.Float64(); err == nil {
		return parsed
	}
	return math.NaN()
}

func asText(value any) string { return fmt.Sprint(value) }

func search(owner any, method string, wanted any) bool {
	if items, isArray := owner.([]any); isArray {
		return method == "includes" && slices.ContainsFunc(items, func(item any) bool { return Same(item, wanted) })
	}
	text, isText := owner.(string)
	switch method {
	case "startsWith":
		return isText && strings.HasPrefix(text, asText(wanted))
	case "endsWith":
		return isText && strings.HasSuffix(text, asText(wanted))
	default:
		return isText && strings.Contains(text, asText(wanted))
	}
}

func convert(owner any, method string) any {
	text, isText := owner.(string)
	switch {
	case !isText:
		return Undefined
	case method == "toLowerCase":
		return strings.ToLower(text)
	case method == "toUpperCase":
		return strings.ToUpper(text)
	default:
		return strings.TrimSpace(text)
	}
}
