package proc

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach does what Node's spawn does for `detached: true`.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
