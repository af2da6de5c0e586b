// Command vitest-mcp tells what in a Vitest project is not tested, and whether it passes the gate.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

// exitCode is the error that a command returns once it has printed an answer that is not a pass.
type exitCode int

const (
	exitTestsFailed     exitCode = 1
	exitNoAnswer        exitCode = 2
	exitThresholdMissed exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Go would die at once on a write to a closed stdout, and leave Vitest and temp files behind. Ignoring the
	// signal instead would be inherited by the tests.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	err := newRootCommand().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	printError(err)
	return int(exitNoAnswer)
}

// printError prints an error as plain text: it may quote what a config or a test threw.
func printError(err error) {
	fmt.Fprintln(os.Stderr, "vitest-mcp:", forLog(termtext.Printable(err.Error()), render.WithoutCommands))
}
