package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// canDraw reports whether a stream is a terminal that obeys codes for colour and for the cursor.
func canDraw(file *os.File) bool { return isTerminal(file) && os.Getenv("TERM") != "dumb" }

// windowWidth returns the columns of the terminal that a stream goes to, as they are now, or 0 if it goes to none.
func windowWidth(file *os.File) int {
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return width
}

// stdoutStyle fits a terminal's window, and has colour there unless NO_COLOR is set.
func stdoutStyle() render.Style {
	return render.Style{Color: canDraw(os.Stdout) && os.Getenv("NO_COLOR") == "", Width: windowWidth(os.Stdout)}
}

// printReport prints a report as JSON or as write words it, and returns the exit code as an error.
func printReport[Report any](
	report Report, format string, write func(Report, render.Style) string, code exitCode,
) error {
	var text string
	if format == "json" {
		text = forLog(render.IndentedJSON(report), disarmJSON)
	} else {
		text = forLog(write(report, stdoutStyle()), render.WithoutCommands)
	}
	if err := printText(text); err != nil || code == 0 {
		return err
	}
	return code
}

func printText(text string) error {
	// `| head` changes no verdict.
	if _, err := os.Stdout.WriteString(text); err != nil && !errors.Is(err, syscall.EPIPE) {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

// A progressBar shows on stderr how far the work is.
type progressBar struct {
	visible bool

	mu    sync.Mutex
	bar   *progressbar.ProgressBar
	phase string
	total int
}

// show draws a bar for a phase whose total is known, and a spinner for one whose total is 0.
func (p *progressBar) show(phase string, done, total int) {
	if !p.visible {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar == nil || phase != p.phase || total != p.total {
		p.erase()
		p.bar, p.phase, p.total = newBar(os.Stderr, windowWidth(os.Stderr), phase, total), phase, total
	}
	_ = p.bar.Set(min(done, total)) // nothing is lost if a bar is not drawn
}

func newBar(out io.Writer, window int, phase string, total int) *progressbar.ProgressBar {
	phase, cells := fitBar(phase, total, window)
	options := []progressbar.Option{
		progressbar.OptionSetWriter(out), progressbar.OptionSetDescription(phase), progressbar.OptionSetWidth(cells),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(50 * time.Millisecond), progressbar.OptionClearOnFinish(),
	}
	if total == 0 {
		return progressbar.NewOptions(-1, append(options, progressbar.OptionSpinnerType(14))...)
	}
	return progressbar.NewOptions(total, append(options, progressbar.OptionShowCount())...)
}

// fitBar shortens the bar, and then its phase, to the window. A line that wraps could not be drawn over.
func fitBar(phase string, total, window int) (shown string, cells int) {
	const fewestCells, mostCells = 8, 24
	if window == 0 {
		return phase, mostCells
	}
	room := window - len(fmt.Sprintf(" 100%% || (%d/%[1]d)   ", total))
	shown = termtext.Shorten(phase, max(room-fewestCells, 1))
	return shown, max(min(room-termtext.Width(shown), mostCells), 1)
}

// clear leaves the line free for a report.
func (p *progressBar) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
}

func (p *progressBar) erase() {
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar = nil
	}
}
