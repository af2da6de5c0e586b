package testrun

import (
	"fmt"
	"strings"
	"testing"
)

// outcomeOf takes words of the form name (passes), name=message (fails), -name (filtered out), ~name (skipped), and
// =message (an error outside any test).
func outcomeOf(words string) *Outcome {
	file := &FileResult{Spec: Spec{File: "/a.test.ts"}}
	for word := range strings.FieldsSeq(words) {
		switch name, message, fails := strings.Cut(word, "="); {
		case name == "":
			file.Errors = append(file.Errors, Error{Message: message})
		case fails:
			file.Tests = append(file.Tests, Test{ID: name, Name: name, State: Fail, Errors: []Error{{Message: message}}})
		case name[0] == '-':
			file.FilteredOut = append(file.FilteredOut, name[1:])
		case name[0] == '~':
			file.Tests = append(file.Tests, Test{ID: name[1:], Name: name[1:], State: Skip})
		default:
			file.Tests = append(file.Tests, Test{ID: name, Name: name, State: Pass})
		}
	}
	return &Outcome{Files: []*FileResult{file}, Ran: 1}
}

func TestFailuresAreComparedWithTheLastAnswer(t *testing.T) {
	for answers, want := range map[string]string{
		"a=x":                     "old [] mended 0",
		"a=x b | a=x b=x":         "old [a] mended 0",
		"a=x | a=y":               "old [] mended 0",
		"a=x b=x | a b":           "old [] mended 2",
		"a=x | a | a=x":           "old [] mended 0",
		"a=x | a | a":             "old [] mended 0",
		"a=x b=x | ~a":            "old [] mended 0",
		"a=x b=x | -a b | a=x b":  "old [a] mended 0",
		"a=x b | -a b | a b":      "old [] mended 1",
		"=load | =load":           "old [file] mended 0",
		"=load | a":               "old [] mended 1",
		"=hook ~a | -a b | a b=x": "old [] mended 0",
	} {
		var told Told
		var last *Outcome
		for words := range strings.SplitSeq(answers, "|") {
			last = outcomeOf(words)
			given := last.Files[0]
			told = told.Compare(last)
			given.WithErrors(func(_ *Test, err *Error) {
				if err.Old {
					t.Errorf("%s: a result that others may hold was changed", answers)
				}
			})
		}
		var old []string
		last.Files[0].WithErrors(func(test *Test, err *Error) {
			if err.Old && test == nil {
				old = append(old, "file")
			} else if err.Old {
				old = append(old, test.Name)
			}
		})
		if got := fmt.Sprint("old ", old, " mended ", last.Mended); got != want {
			t.Errorf("%s: got %s, want %s", answers, got, want)
		}
	}
}

func TestRepeatsJoin(t *testing.T) {
	for runs, want := range map[string]string{
		"a b | a b":               "failed=false varying=[] first=",
		"a b | b a=x | a=y b":     "failed=true varying=[a:2] first=x",
		"a=x | a=x":               "failed=true varying=[] first=x",
		"~a | a | ~a":             "failed=false varying=[] first=",
		"=load | a | =load | a=x": "failed=true varying=[:2 a:1] first=x",
	} {
		var outcomes []*Outcome
		for words := range strings.SplitSeq(runs, "|") {
			outcomes = append(outcomes, outcomeOf(words))
		}
		joined := JoinRepeats(outcomes)
		var varying []string
		for _, v := range joined.Varying {
			varying = append(varying, fmt.Sprint(v.Name, ":", v.Failed))
		}
		first := append(joined.Files[0].Tests[0].Errors, Error{})[0].Message
		got := fmt.Sprintf("failed=%t varying=%v first=%s", joined.Failed(), varying, first)
		if got != want || joined.Repeats != len(outcomes) || joined.Ran != 1 {
			t.Errorf("%s: got %s, want %s, in %+v", runs, got, want, joined)
		}
	}
}
