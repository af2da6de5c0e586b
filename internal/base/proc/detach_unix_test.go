//go:build unix

package proc

import (
	"os/exec"
	"syscall"
)

// detach does what Node's spawn does for `detached: true`.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
