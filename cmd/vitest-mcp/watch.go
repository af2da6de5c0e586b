package main

import (
	"context"
	"fmt"
	"os"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/face/live"
)

const clearScreen = "\x1b[H\x1b[2J\x1b[3J"

// answer answers a question once or, with watch, again after each save and on a key, until ctx ends or q is pressed.
func (s *session) answer(ctx context.Context, watch bool, q question) error {
	if !watch {
		return s.ask(ctx, q)()
	}
	saves, err := live.WatchSaves(s.Root, append(s.written, s.engine.CacheDir())...)
	if err != nil {
		return err
	}
	defer saves.Close()
	ctx, keys, stopListening := listenForKeys(ctx, saves.Touch)
	defer stopListening()

	var printAnswer func() error
	return saves.Repeat(ctx, live.Pass{
		Run: func(ctx context.Context, _ uint64) analysis.Footprint {
			keys.pass(ctx, func(ctx context.Context, tests rerun) {
				s.footprint, s.rerun = analysis.Footprint{}, tests
				printAnswer = s.ask(ctx, q)
			})
			return s.footprint
		},
		Settled: func(uint64, string) {
			keys.settle(func() error {
				if canDraw(os.Stdout) {
					fmt.Print(clearScreen)
				}
				return printAnswer()
			})
		},
	})
}

func (s *session) noteFootprint(footprint analysis.Footprint) { s.footprint = footprint }
