package hook

import (
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

// Past these limits a command is let through. They bound the parser's recursion, scripts that call each
// other, and globs.
const (
	maxSourceSize = 16 << 10
	maxSources    = 16
	maxGlobDirs   = 32
)

// A trace is what a shell command would do, as far as its text and the package scripts tell.
type trace struct {
	runs       []vitestRun
	otherSteps []string
	opaque     bool // something in the command could change how Vitest runs, or needs its raw output
	sources    int
	globDirs   int
}

type vitestRun struct {
	dir  string
	args []string
}

// source follows shell source that runs in dir. extraArgs are appended to it, as package managers do.
func (t *trace) source(text string, extraArgs []string, dir string) {
	for _, arg := range extraArgs {
		quoted, err := syntax.Quote(arg, syntax.LangBash)
		t.opaque = t.opaque || err != nil
		text += " " + quoted
	}
	if t.sources++; t.sources > maxSources || len(text) > maxSourceSize {
		t.opaque = true
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		t.opaque = true
		return
	}
	(&shell{trace: t, text: text, dir: dir}).statements(file.Stmts)
}

// A shell follows statements in order, to know the directory of each.
type shell struct {
	*trace
	text string
	dir  string
}

func (s *shell) statements(statements []*syntax.Stmt) {
	for _, statement := range statements {
		s.statement(statement)
	}
}

func (s *shell) statement(statement *syntax.Stmt) {
	runs, steps := len(s.runs), len(s.otherSteps)
	s.command(statement.Cmd)
	if len(s.runs) == runs {
		// A step without Vitest is named as it was written, not by its parts.
		if len(s.otherSteps) > steps {
			s.otherSteps = append(s.otherSteps[:steps], s.written(statement))
		}
	} else if slices.ContainsFunc(statement.Redirs, writesFile) {
		s.opaque = true
	}
}

func (s *shell) written(statement *syntax.Stmt) string {
	const longest = 120
	end := min(int(statement.End().Offset()), len(s.text))
	text := []rune(strings.TrimSuffix(s.text[statement.Pos().Offset():end], ";"))
	if len(text) > longest {
		return string(text[:longest]) + "…"
	}
	return string(text)
}

func (s *shell) command(command syntax.Command) {
	switch command := command.(type) {
	case *syntax.CallExpr:
		s.call(command)
	case *syntax.BinaryCmd:
		s.binary(command)
	case *syntax.Block:
		s.statements(command.Stmts)
	case *syntax.Subshell:
		inner := *s
		inner.statements(command.Stmts)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			s.statement(command.Stmt)
		}
	case *syntax.DeclClause:
		s.assign(command.Args)
	default:
		s.opaque = true // loops, conditions and functions
	}
}

func (s *shell) binary(command *syntax.BinaryCmd) {
	runs := len(s.runs)
	s.statement(command.X)
	steps := len(s.otherSteps)
	piped := (command.Op == syntax.Pipe || command.Op == syntax.PipeAll) && len(s.runs) > runs
	s.statement(command.Y)
	if piped {
		// What only shortens Vitest's output is no step of its own.
		s.opaque = s.opaque || !onlyShortens(command.Y)
		s.otherSteps = s.otherSteps[:steps]
	}
}

func onlyShortens(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	filters := []string{
		"head", "tail", "grep", "egrep", "rg", "cat", "sed", "awk", "cut", "Select-Object", "Select-String",
	}
	return ok && len(call.Args) > 0 && slices.Contains(filters, call.Args[0].Lit()) &&
		!slices.ContainsFunc(statement.Redirs, writesFile)
}

func writesFile(redirect *syntax.Redirect) bool {
	return redirect.Op != syntax.DplOut && redirect.Word.Lit() != "/dev/null"
}

func (s *shell) call(call *syntax.CallExpr) {
	s.assign(call.Assigns)
	args, ok := s.expand(call.Args)
	switch {
	case len(call.Args) == 0:
	case ok && len(args) == 2 && args[0] == "cd":
		s.dir = fspath.From(s.dir, args[1])
	case ok:
		s.program(args, s.dir)
	case call.Args[0].Lit() == "echo":
		s.otherStep()
	default:
		s.opaque = true
	}
}

func (s *shell) assign(assigns []*syntax.Assign) {
	for _, assign := range assigns {
		s.opaque = s.opaque || assign.Name == nil || assign.Value == nil ||
			!harmless(assign.Name.Value, assign.Value.Lit())
	}
}

// harmless tells whether the tools give the same run without this variable, since they cannot set one.
// The bypass variable is among those that are not.
func harmless(name, value string) bool {
	return name == "CI" || name == "NO_COLOR" || name == "FORCE_COLOR" || name == "NODE_ENV" && value == "test"
}

// expand removes quotes and expands globs. It fails on words whose value only a running shell knows.
func (s *shell) expand(words []*syntax.Word) ([]string, bool) {
	known := true
	for _, word := range words {
		known = known && !syntax.SplitBraces(new(*word))
		syntax.Walk(word, func(node syntax.Node) bool {
			switch node.(type) {
			case nil, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
			default:
				known = false
			}
			return known
		})
	}
	if !known {
		return nil, false
	}
	home, _ := os.UserHomeDir()
	config := &expand.Config{Env: expand.ListEnviron("HOME="+home, "PWD="+s.dir), ReadDir2: s.readDir}
	args, err := expand.Fields(config, words...)
	return args, err == nil
}

func (t *trace) readDir(dir string) ([]os.DirEntry, error) {
	if t.globDirs++; t.globDirs > maxGlobDirs {
		t.opaque = true
		return nil, os.ErrNotExist
	}
	return os.ReadDir(dir)
}

// otherStep records a step that is not Vitest. The enclosing statement gives it its text.
func (t *trace) otherStep() { t.otherSteps = append(t.otherSteps, "") }
