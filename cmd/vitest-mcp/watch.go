package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/face/live"
)

const clearScreen = "\x1b[H\x1b[2J\x1b[3J"

// answer answers a question once or, with watch, again after each save until ctx ends.
func (s *session) answer(ctx context.Context, watch bool, q question) error {
	if !watch {
		return s.ask(ctx, q)()
	}
	saves, err := live.WatchSaves(s.Root, append(s.written, s.engine.CacheDir())...)
	if err != nil {
		return err
	}
	defer saves.Close()

	var printAnswer func() error
	return saves.Repeat(ctx, live.Pass{
		Run: func(ctx context.Context, _ uint64) analysis.Footprint {
			s.footprint = analysis.Footprint{}
			printAnswer = s.ask(ctx, q)
			return s.footprint
		},
		Settled: func(uint64, string) {
			if canDraw(os.Stdout) {
				fmt.Print(clearScreen)
			}
			printUnlessAnswered(printAnswer())
			printWatching()
		},
	})
}

func (s *session) noteFootprint(footprint analysis.Footprint) { s.footprint = footprint }

// printUnlessAnswered prints an error that would have ended the command, were it not watching.
func printUnlessAnswered(err error) {
	if _, answered := errors.AsType[exitCode](err); err != nil && !answered {
		printError(err)
	}
}

func printWatching() { fmt.Fprint(os.Stderr, "Watching for changes. Press Ctrl-C to stop.\n\n") }
