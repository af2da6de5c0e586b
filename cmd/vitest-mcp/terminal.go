package main

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/vitest-mcp/vitest-mcp/internal/render"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// canDraw reports whether a stream is a terminal that obeys codes for colour and for the cursor.
func canDraw(file *os.File) bool { return isTerminal(file) && os.Getenv("TERM") != "dumb" }

// stdoutStyle is colour on a terminal, unless NO_COLOR is set.
func stdoutStyle() render.Style {
	return render.Style{Color: canDraw(os.Stdout) && os.Getenv("NO_COLOR") == ""}
}

// printReport prints a report, and returns the exit code as an error.
func printReport(text string, code exitCode) error {
	if _, err := os.Stdout.WriteString(forLog(text, render.WithoutCommands)); err != nil && !errors.Is(err, syscall.EPIPE) { // `| head` changes no verdict
		return fmt.Errorf("cannot write the report: %w", err)
	}
	if code == 0 {
		return nil
	}
	return code
}

// A progressBar shows on stderr how far the work is, if that is a terminal.
type progressBar struct {
	mu    sync.Mutex
	bar   *progressbar.ProgressBar
	phase string
	total int
}

// show draws a bar for a phase whose total is known, and a spinner for one whose total is 0.
func (p *progressBar) show(phase string, done, total int) {
	if !canDraw(os.Stderr) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar == nil || phase != p.phase || total != p.total {
		p.erase()
		p.bar, p.phase, p.total = newBar(phase, total), phase, total
	}
	_ = p.bar.Set(min(done, total)) // nothing is lost if a bar is not drawn
}

func newBar(phase string, total int) *progressbar.ProgressBar {
	options := []progressbar.Option{
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(phase), progressbar.OptionSetWidth(24),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(50 * time.Millisecond), progressbar.OptionClearOnFinish(),
	}
	if total == 0 {
		return progressbar.NewOptions(-1, append(options, progressbar.OptionSpinnerType(14))...)
	}
	return progressbar.NewOptions(total, append(options, progressbar.OptionShowCount())...)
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
