package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"github.com/vitest-mcp/vitest-mcp/internal/base/keyboard"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
)

// A rerun says which tests a pass of a watch mode runs.
type rerun int

const (
	rerunAffected rerun = iota // as after a save
	rerunAll
	rerunFailed
)

// vitestKeys are all that Vitest's watch mode knows. Any of them stops a run.
const vitestKeys = "a\nrfqhuptwbc "

var keyHelp = [][2]string{
	{"  a, r, Enter", "rerun all tests"},
	{"  f", "rerun the test files that failed"},
	{"  h", "show this help"},
	{"  q, Ctrl-C", "quit"},
}

var errStoppedByKey = errors.New("a key stopped the run")

// watchKeys let whoever watches ask for a pass, stop one, or quit, with the keys of Vitest's watch mode.
type watchKeys struct {
	out io.Writer
	// again makes the watch mode begin a pass, and quit ends it.
	again, quit func()
	// hears reports whether keys can be pressed now.
	hears func() bool

	mu sync.Mutex
	// stopPass is nil between passes.
	stopPass   context.CancelCauseFunc
	next, last rerun
	wasStopped bool
	hasFailed  bool
}

// listenForKeys returns a context that q ends, and a function that gives the terminal back. Keys are left alone if the
// reports go elsewhere, since a pager may be reading them.
func listenForKeys(ctx context.Context, again func()) (context.Context, *watchKeys, func()) {
	ctx, quit := context.WithCancel(ctx)
	k := &watchKeys{out: os.Stderr, again: again, quit: quit, hears: func() bool { return false }}
	if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return ctx, k, quit
	}
	board := keyboard.Listen(k.press)
	k.hears = board.Hears
	context.AfterFunc(ctx, board.Close) // The tests may take a while to stop.
	return ctx, k, board.Close
}

func (k *watchKeys) press(pressed byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch key := unicode.ToLower(rune(pressed)); {
	case key == 'q':
		k.quit()
	case !strings.ContainsRune(vitestKeys, key):
	case k.stopPass != nil:
		k.stopPass(errStoppedByKey)
	case strings.ContainsRune("ar\n", key):
		k.next = rerunAll
		k.again()
	case key == 'f' && !k.hasFailed:
		k.say("No test has failed. Press a to rerun all.")
	case key == 'f':
		k.next = rerunFailed
		k.again()
	case key != 'c' && key != ' ': // The help also shows which of Vitest's keys we lack.
		k.say(termtext.Columns(keyHelp, windowWidth(os.Stderr)) + "During a run, any of these stops it.")
	}
}

func (k *watchKeys) say(text string) {
	fmt.Fprint(k.out, termtext.Wrap(text, windowWidth(os.Stderr), 0)+"\n\n")
}

// pass runs the tests that a key has asked for, or else those that a save affects, until a key stops them.
func (k *watchKeys) pass(ctx context.Context, run func(context.Context, rerun)) {
	passCtx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	k.mu.Lock()
	tests := k.next
	k.next, k.stopPass = rerunAffected, stop
	k.mu.Unlock()

	run(passCtx, tests)

	k.mu.Lock()
	defer k.mu.Unlock()
	k.stopPass, k.last, k.wasStopped = nil, tests, errors.Is(context.Cause(passCtx), errStoppedByKey)
	if tests == rerunAll && ctx.Err() != nil { // A save has cut it short, and some tests are still owed.
		k.next = rerunAll
	}
}

// settle prints the answer of the last pass, unless that was stopped, and then what can be done next.
func (k *watchKeys) settle(printAnswer func() error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	note := "The run was stopped. "
	if !k.wasStopped {
		err := printAnswer()
		code, answered := errors.AsType[exitCode](err)
		if err != nil && !answered {
			printError(err)
		}
		k.hasFailed = err != nil && code != exitThresholdMissed
		note = map[rerun]string{rerunAll: "Reran all tests. ", rerunFailed: "Reran what had failed. "}[k.last]
	}
	if k.hears() {
		k.say(note + "Watching for changes. Press h for help, q to quit.")
	} else {
		k.say("Watching for changes. Press Ctrl-C to stop.")
	}
}
