//go:build unix

package keyboard

import (
	"errors"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// lookAgain is how soon a change of the foreground is noticed. No signal tells a running job that fg has been typed.
const lookAgain = 200 * time.Millisecond

var errBackground = errors.New("the process is not in the foreground of a terminal")

// isForeground must hold before the terminal is read or set, or else the system stops this process.
func isForeground(fd int) bool {
	group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0) // It cannot fail for this process.
	return err == nil && group == own
}

// take sets the terminal up, unless it is. A shell puts its own state back whenever a job stops.
func (k *Keyboard) take() error {
	if !isForeground(k.fd) {
		return errBackground
	}
	// Without ISIG, Ctrl-C and its kin come as keys, so that the terminal can be given back before they take effect. Else
	// npm, or a script that stands between us and the shell, could hand the shell a terminal that does not echo.
	const lineByLine = unix.ICANON | unix.ECHO | unix.ISIG
	mode, err := unix.IoctlGetTermios(k.fd, getTermios)
	if err != nil || mode.Lflag&lineByLine == 0 {
		return err
	}
	if k.found, err = term.GetState(k.fd); err != nil {
		return err
	}
	mode.Lflag &^= lineByLine
	mode.Cc[unix.VMIN], mode.Cc[unix.VTIME] = 1, 0
	return unix.IoctlSetTermios(k.fd, setTermios, mode)
}

func (k *Keyboard) listen() {
	go k.closeOnQuitSignal()
	input := make([]byte, 256)
	for !k.isClosed() {
		if !k.Hears() {
			time.Sleep(lookAgain)
			continue
		}
		// The job may have been sent to the background during the wait.
		if !awaitInput(k.fd) || !k.Hears() {
			continue
		}
		count, err := os.Stdin.Read(input)
		if err != nil {
			time.Sleep(lookAgain)
		}
		for _, key := range characters(input[:count]) {
			k.handle(key)
		}
	}
}

// awaitInput uses select, since poll does not take terminals on macOS.
func awaitInput(fd int) bool {
	var readable unix.FdSet
	readable.Set(fd)
	ready, _ := unix.Select(fd+1, &readable, nil, nil, new(unix.NsecToTimeval(int64(lookAgain))))
	return ready > 0
}

func (k *Keyboard) handle(key byte) {
	mode, err := unix.IoctlGetTermios(k.fd, getTermios)
	if err != nil || key == noKey {
		return
	}
	switch key {
	case mode.Cc[unix.VINTR]:
		k.signalJob(unix.SIGINT)
	case mode.Cc[unix.VQUIT]:
		k.signalJob(unix.SIGQUIT)
	case mode.Cc[unix.VSUSP]:
		k.signalJob(unix.SIGTSTP)
	default:
		k.onKey(key)
	}
}

// signalJob gives the terminal back, and signals every process of the job, as the terminal would have.
func (k *Keyboard) signalJob(sent unix.Signal) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.giveBack()
	k.closed = k.closed || sent != unix.SIGTSTP
	_ = unix.Kill(0, sent) // A process may always signal its own group.
	if !k.closed {
		time.Sleep(lookAgain) // The call may return before every thread has stopped.
	}
}

// closeOnQuitSignal gives the terminal back before Go answers SIGQUIT as it always does, with stacks and an exit.
func (k *Keyboard) closeOnQuitSignal() {
	quit := make(chan os.Signal, 1)
	signal.Notify(quit, unix.SIGQUIT)
	<-quit
	k.Close()
	signal.Stop(quit)
	_ = unix.Kill(os.Getpid(), unix.SIGQUIT) // A process may always signal itself.
}
