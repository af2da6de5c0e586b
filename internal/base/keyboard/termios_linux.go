package keyboard

import "golang.org/x/sys/unix"

const (
	getTermios = unix.TCGETS
	setTermios = unix.TCSETS
	// noKey is _POSIX_VDISABLE.
	noKey = 0
)
