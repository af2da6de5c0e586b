package keyboard

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

// isForeground always holds, since a console has no background jobs.
func isForeground(int) bool { return true }

// take sets the console up, unless it is.
func (k *Keyboard) take() error {
	const lineByLine = windows.ENABLE_LINE_INPUT | windows.ENABLE_ECHO_INPUT
	var mode uint32
	err := windows.GetConsoleMode(windows.Handle(k.fd), &mode)
	if err != nil || mode&lineByLine == 0 {
		return err
	}
	if k.found, err = term.GetState(k.fd); err != nil {
		return err
	}
	return windows.SetConsoleMode(windows.Handle(k.fd), mode&^lineByLine)
}

func (k *Keyboard) listen() {
	input := make([]byte, 256)
	for k.Hears() {
		count, err := os.Stdin.Read(input)
		// Go takes Ctrl-Z for the end of the input, but the console goes on.
		if k.isClosed() || (err != nil && !errors.Is(err, io.EOF)) {
			return
		}
		for _, key := range characters(input[:count]) {
			k.onKey(key)
		}
	}
}
