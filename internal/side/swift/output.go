package swift

import (
	"bytes"
	"io"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/proc"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
)

// maxLineBytes is the most that is read of one line.
const maxLineBytes = budget.Reply

// An output reads what swift writes as it comes, in memory that does not grow with it.
type output struct {
	onLine func(string)
	line   []byte
	tail   *proc.Tail
	size   int
	log    log
}

func newOutput(onLine func(string)) *output {
	return &output{onLine: onLine, tail: proc.NewTail(budget.Reply)}
}

func (o *output) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		o.line = append(o.line, part[:min(len(part), maxLineBytes-len(o.line))]...)
		if bytes.HasSuffix(part, []byte("\n")) {
			o.endLine()
		}
	}
	return len(p), nil
}

func (o *output) endLine() {
	line := strings.TrimRight(string(o.line), "\r\n")
	if len(o.line) == maxLineBytes {
		line += budget.Ellipsis
	}
	o.line = o.line[:0]
	line = termtext.Printable(line)
	written, _ := io.WriteString(o.tail, line+"\n")
	o.size += written
	o.log.read(line)
	if o.onLine != nil && strings.TrimSpace(line) != "" {
		o.onLine(budget.Cut(line, maxMessageBytes))
	}
}

// result ends the output. stopped says why swift was stopped, if it was.
func (o *output) result(dir string, exitCode int, stopped error) *Result {
	if len(o.line) > 0 {
		o.endLine()
	}
	r := &Result{ExitCode: exitCode, PackagePath: dir, Output: o.tail.String(), Problems: []Problem{}}
	r.OmittedOutputBytes = o.size - len(r.Output)
	// Tests that pass may print what looks like an error.
	if exitCode != 0 {
		r.Problems, r.OmittedProblems = o.log.problems(newLocator(dir)), o.log.omitted
	}
	ranNone := o.log.sawEmptyRun && !o.log.sawTest
	r.Success = exitCode == 0 && !ranNone
	r.Summary = r.summarize(stopped, ranNone)
	return r
}
