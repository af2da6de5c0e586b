// Command vitest-mcp tells what in a Vitest project is not tested, and whether it passes the gate.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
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

	err := newRootCommand().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	fmt.Fprintln(os.Stderr, "vitest-mcp:", err)
	return int(exitNoAnswer)
}
