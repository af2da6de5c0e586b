package failure

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

const (
	stackFrames   = 6
	codeFileBytes = 16 << 20
)

// projectFrames returns the frames in the project's own files, with a recursion's repeats folded into one.
func projectFrames(root string, stack []testrun.Frame) []testrun.Frame {
	var frames []testrun.Frame
	for _, frame := range stack {
		path := fspath.Relative(root, frame.File)
		installed := slices.Contains(strings.Split(path, "/"), "node_modules")
		if filepath.IsAbs(frame.File) && filepath.IsLocal(path) && !installed {
			frames = append(frames, frame)
		}
	}
	return slices.CompactFunc(frames, func(a, b testrun.Frame) bool { return a.File == b.File && a.Line == b.Line })
}

func framePosition(root string, frame testrun.Frame) string {
	return fmt.Sprintf("%s:%d", fspath.Relative(root, frame.File), frame.Line)
}

func testPosition(root, file string, frames []testrun.Frame) string {
	for _, frame := range slices.Backward(frames) { // the outermost is in the test, not in a helper beside it
		if frame.File == file {
			return framePosition(root, frame)
		}
	}
	return fspath.Relative(root, file)
}

func describeFrames(root string, frames []testrun.Frame) []string {
	var lines []string
	for _, frame := range frames[:min(len(frames), stackFrames)] {
		line := framePosition(root, frame)
		if frame.Function != "" {
			line += " in " + budget.Cut(termtext.Printable(frame.Function), budget.CodeLine)
		}
		lines = append(lines, line)
	}
	return lines
}

// sourceLines reads each file once, however many failures point into it.
type sourceLines map[string][]string

// around returns a frame's line and its neighbours, or nothing if the file no longer has that line.
func (s sourceLines) around(frame testrun.Frame) string {
	lines := s.of(frame.File)
	if frame.Line < 1 || frame.Line > len(lines) {
		return ""
	}
	first, last := max(frame.Line-1, 1), min(frame.Line+1, len(lines))
	indent := textfile.CommonIndent(lines[first-1 : last])
	var code []string
	for number := first; number <= last; number++ {
		line := strings.TrimRight(lines[number-1], " \t\r")
		if line == "" {
			continue
		}
		mark, column := " ", 0
		if number == frame.Line {
			mark, column = ">", frame.Column-indent
		}
		text := termtext.Printable(budget.Around(line[indent:], column, budget.CodeLine))
		code = append(code, fmt.Sprintf("%s %*d  %s", mark, len(fmt.Sprint(last)), number, text))
	}
	return strings.Join(code, "\n")
}

func (s sourceLines) of(file string) []string {
	if _, read := s[file]; !read {
		text, _ := textfile.Read(file, codeFileBytes) // a file that cannot be read is just not quoted
		s[file] = strings.Split(string(text), "\n")
	}
	return s[file]
}
