package proc

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// tether has the kernel signal a process group when this process ends, however it ends, or at release.
//
// It holds both ends of a pipe, each set to signal the group when the other closes. PR_SET_PDEATHSIG would reach
// the group's leader alone, which is often just a wrapper such as npx.
func tether(group int, signal syscall.Signal) (release func()) {
	var ends [2]int
	if unix.Pipe2(ends[:], unix.O_CLOEXEC) != nil {
		return func() {}
	}
	for _, end := range ends {
		// Where a sandbox refuses these, the tree still ends on every exit that runs our code.
		_, _ = unix.FcntlInt(uintptr(end), unix.F_SETOWN, -group)
		_, _ = unix.FcntlInt(uintptr(end), unix.F_SETSIG, int(signal))
		_, _ = unix.FcntlInt(uintptr(end), unix.F_SETFL, unix.O_ASYNC)
	}
	return func() { _, _ = unix.Close(ends[0]), unix.Close(ends[1]) }
}
