// Package keyboard reads single keys from the terminal on stdin, as they are pressed.
//
// It leaves the terminal's output as it is, where a raw one would stop returning to the margin at each newline. Ctrl-C
// and Ctrl-Z keep their effects.
package keyboard

import (
	"bytes"
	"os"
	"regexp"
	"sync"

	"golang.org/x/term"
)

// A Keyboard holds the terminal for as long as this process is in its foreground.
type Keyboard struct {
	fd    int
	onKey func(key byte)

	mu sync.Mutex
	// found is the state to put back, or nil while there is none.
	found  *term.State
	closed bool
}

// Listen calls onKey, from a goroutine of its own, for each key that is a character. Enter is '\n'. The caller must
// call [Keyboard.Close].
func Listen(onKey func(key byte)) *Keyboard {
	k := &Keyboard{fd: int(os.Stdin.Fd()), onKey: onKey}
	go k.listen()
	return k
}

// Hears reports whether keys reach this process now. They do not if it is a background job, or stdin is no terminal.
func (k *Keyboard) Hears() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return !k.closed && k.take() == nil
}

// Close leaves the terminal as it was found.
func (k *Keyboard) Close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.closed = true
	k.giveBack()
}

func (k *Keyboard) isClosed() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.closed
}

func (k *Keyboard) giveBack() {
	if k.found != nil && isForeground(k.fd) {
		_ = term.Restore(k.fd, k.found) // It fails only on a terminal that has gone.
	}
	k.found = nil
}

// characters returns the keys in what one read gave. An arrow, a function key or a key with Alt comes as an escape and
// some letters, which must not pass for keys.
func characters(input []byte) []byte {
	sequence := regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|O?[ -~])?`)
	return bytes.ReplaceAll(sequence.ReplaceAll(input, nil), []byte{'\r'}, []byte{'\n'})
}
