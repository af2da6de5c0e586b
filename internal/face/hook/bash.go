package hook

import (
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// bash follows Bash source. extraArgs are appended to it, as package managers do.
func (t *trace) bash(text string, extraArgs []string, c conditions) {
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
	(&shell{trace: t, text: text, conditions: c}).statements(file.Stmts)
}

// A shell follows statements in order, to know the directory and the variables of each.
type shell struct {
	*trace
	conditions
	text string
}

func (s *shell) statements(statements []*syntax.Stmt) {
	for _, statement := range statements {
		s.follow(statement)
	}
}

func (s *shell) follow(statement *syntax.Stmt) (ranVitest bool) {
	ranVitest = s.statement(s.written(statement), func() { s.command(statement.Cmd) })
	s.opaque = s.opaque || ranVitest && slices.ContainsFunc(statement.Redirs, writesFile)
	return ranVitest
}

func (s *shell) written(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(s.text))
	return strings.TrimSuffix(s.text[node.Pos().Offset():end], ";")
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
			s.follow(command.Stmt)
		}
	case *syntax.DeclClause:
		s.opaque = s.opaque || command.Variant.Value != "export"
		s.conditions = s.assign(command.Args)
	case *syntax.ForClause:
		s.loop(command)
	default:
		s.opaque = true // other loops, conditions and functions
	}
}

func (s *shell) binary(command *syntax.BinaryCmd) {
	ranVitest := s.follow(command.X)
	steps := len(s.otherSteps)
	left := s.conditions
	ranLast := s.follow(command.Y)
	switch {
	case command.Op == syntax.OrStmt:
		// What comes after || is only for a failure.
		s.opaque, s.conditions = s.opaque || ranLast, left
	case command.Op != syntax.AndStmt && ranVitest:
		// What only shortens Vitest's output is no step of its own.
		call, ok := command.Y.Cmd.(*syntax.CallExpr)
		s.opaque = s.opaque || !ok || len(call.Args) == 0 || !onlyShortens(call.Args[0].Lit()) ||
			slices.ContainsFunc(command.Y.Redirs, writesFile)
		s.otherSteps = s.otherSteps[:steps]
	}
}

func writesFile(redirect *syntax.Redirect) bool {
	return redirect.Op != syntax.DplOut && redirect.Word.Lit() != "/dev/null"
}

var countsUpTo = regexp.MustCompile(`^(?:\{1\.\.(\d+)\}|\$\(seq (?:1 )?(\d+)\))$`)

// loop follows a for loop that does nothing but run Vitest a number of times.
func (s *shell) loop(loop *syntax.ForClause) {
	words, ok := loop.Loop.(*syntax.WordIter)
	if !ok || loop.Select || s.repeat > 0 || len(loop.Do) != 1 {
		s.opaque = true
		return
	}
	inner := *s
	if items, ok := s.expand(words.Items); ok {
		inner.repeat = len(items)
	} else if count := countsUpTo.FindStringSubmatch(s.written(words.Items[0])); count != nil && len(words.Items) == 1 {
		inner.repeat, _ = strconv.Atoi(count[1] + count[2]) // a number out of range is past the limit too
	}
	runs, steps := len(s.runs), len(s.otherSteps)
	inner.statements(loop.Do)
	s.opaque = s.opaque || inner.repeat == 0 || inner.dir != s.dir || len(s.runs) != runs+1 || len(s.otherSteps) != steps
}

func (s *shell) call(call *syntax.CallExpr) {
	c := s.assign(call.Assigns)
	args, ok := s.expand(call.Args)
	switch {
	case len(call.Args) == 0:
		s.opaque = true // a variable reaches later programs only if it is exported already, which cannot be told
	case ok && len(args) == 2 && args[0] == "cd":
		s.dir = s.locate(args[1])
	case ok:
		s.program(args, c)
	case call.Args[0].Lit() == "echo":
		s.otherStep()
	default:
		s.opaque = true
	}
}

func (s *shell) assign(assigns []*syntax.Assign) conditions {
	c := s.conditions
	for _, assign := range assigns {
		word := assign.Value
		if word == nil {
			word = &syntax.Word{}
		}
		if assign.Naked || assign.Append || assign.Index != nil || assign.Array != nil || !isPlain(word) {
			s.opaque = true
			continue
		}
		// As a field, unlike as a literal, the word loses its backslashes. With no directories to read, it is no glob.
		value, err := expand.Fields(&expand.Config{Env: s.environ()}, word)
		s.opaque = s.opaque || err != nil
		c = s.export(c, assign.Name.Value, strings.Join(value, ""))
	}
	return c
}

// expand removes quotes and expands globs. It fails on words whose value only a running shell knows.
func (s *shell) expand(words []*syntax.Word) ([]string, bool) {
	for _, word := range words {
		if !isPlain(word) {
			return nil, false
		}
		if strings.ContainsAny(word.Lit(), "*?") {
			s.globs = append(s.globs, s.locate(word.Lit()))
		}
	}
	args, err := expand.Fields(&expand.Config{Env: s.environ(), ReadDir2: s.readDir}, words...)
	return args, err == nil
}

func isPlain(word *syntax.Word) bool {
	plain := !syntax.SplitBraces(new(*word))
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node.(type) {
		case nil, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		default:
			plain = false
		}
		return plain
	})
	// On Windows, package scripts go to cmd and other clients call PowerShell "Bash". Neither escapes with a backslash.
	return plain && (runtime.GOOS != "windows" || !strings.Contains(word.Lit(), `\`))
}

func (s *shell) environ() expand.Environ {
	home, _ := os.UserHomeDir()
	return expand.ListEnviron("HOME="+home, "PWD="+s.dir)
}

func (t *trace) readDir(dir string) ([]os.DirEntry, error) {
	if t.globDirs++; t.globDirs > maxGlobDirs {
		t.opaque = true
		return nil, os.ErrNotExist
	}
	return os.ReadDir(dir)
}
