//go:build !linux

package proc

import "syscall"

// tether does nothing: on Windows the job dies with this process, and macOS would need a process to stand guard.
func tether(int, syscall.Signal) (release func()) { return func() {} }
