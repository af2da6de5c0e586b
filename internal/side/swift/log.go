package swift

import (
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
)

const (
	// maxProblems bounds the problems kept of each kind. No reply has room for so many.
	maxProblems     = 300
	maxMessageBytes = 1000
)

// The kinds of problem, most telling first.
const (
	kindCompile = "compile"
	kindCrash   = "crash"
	kindTest    = "test"
	kindOther   = "other"
)

var kinds = []string{kindCompile, kindCrash, kindTest, kindOther}

// A Problem is a compiler error, a failed expectation, a crash, or another error of swift's.
type Problem struct {
	Kind    string `json:"kind"`
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Test    string `json:"test,omitempty"`
	Message string `json:"message"`
}

// A log finds the problems in swift's output, a line at a time.
type log struct {
	found   map[string][]*finding
	seen    map[Problem]bool
	omitted int
	// open is the finding that the next line may add to.
	open   *finding
	follow func(*Problem, string) bool
	// crash collects the frames of the stack that follows it.
	crash                *finding
	runningCase          string
	sawTest, sawEmptyRun bool
}

// A finding is a problem as the output gives it, before its place is looked up in the package.
type finding struct {
	Problem
	frames []place
}

type place struct {
	path string
	line int
}

func (l *log) read(line string) {
	l.trackTests(line)
	for _, f := range forms {
		if p, ok := f.match(line); ok {
			l.close()
			l.begin(p, f.follow)
			return
		}
	}
	if l.open != nil && !l.follow(&l.open.Problem, line) {
		l.close()
	}
	if l.crash != nil && len(l.crash.frames) < maxProblems {
		if strings.HasSuffix(line, " crashed:") {
			l.crash.frames = nil // The frames so far belong to other threads.
		} else if m := stackFrame().FindStringSubmatch(line); m != nil {
			l.crash.frames = append(l.crash.frames, place{m[1], number(m[2])})
		}
	}
}

func (l *log) trackTests(line string) {
	if !strings.Contains(line, "Test") && !strings.Contains(line, "Executed ") {
		return
	}
	if m := caseEvent().FindStringSubmatch(line); m != nil {
		l.sawTest, l.runningCase, l.crash = true, "", nil
		if m[2] == "started" {
			l.runningCase = budget.Cut(testName(m[1]), maxMessageBytes)
		}
	} else if m := testsRun().FindStringSubmatch(line); m != nil {
		none := number(m[1]+m[2]+m[3]) == 0
		l.sawEmptyRun, l.sawTest = l.sawEmptyRun || none, l.sawTest || !none
	}
}

func (l *log) begin(p Problem, follow func(*Problem, string) bool) {
	switch {
	case p.Kind == kindOther && (p.Message == "fatalError" || strings.HasPrefix(p.Message, "ExitCode(")):
		return // These only say that there was an error.
	case p.Kind == kindCrash && l.crash != nil && strings.HasPrefix(p.Message, "Program crashed"):
		return // A fatal error ends with a signal, which is no second crash.
	}
	l.open, l.follow = &finding{Problem: p}, follow
	if p.Kind == kindCrash {
		l.open.Test, l.crash = l.runningCase, l.open
	}
	if follow == nil {
		l.close()
	}
}

// close keeps the open finding, unless it repeats one: each compiler job reports the same errors.
func (l *log) close() {
	f := l.open
	if l.open = nil; f == nil {
		return
	}
	f.Message = strings.TrimSuffix(strings.TrimSpace(f.Message), " -")
	if l.found == nil {
		l.found, l.seen = map[string][]*finding{}, map[Problem]bool{}
	}
	switch {
	case l.seen[f.Problem]:
	case len(l.found[f.Kind]) == maxProblems:
		l.omitted++
	default:
		l.seen[f.Problem] = true
		l.found[f.Kind] = append(l.found[f.Kind], f)
	}
}

func (l *log) problems(sources *locator) []Problem {
	l.close()
	problems := []Problem{}
	for _, kind := range kinds {
		for _, f := range l.found[kind] {
			problems = append(problems, sources.locate(*f))
		}
	}
	return problems
}
