//go:build linux || darwin

package proc

import (
	"os/exec"
	"syscall"
	"time"
)

// startSession makes cmd lead a new process group. It gets a session too, since a background group
// of the terminal's own session is suspended when it touches the terminal.
func startSession(cmd *exec.Cmd) error {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid = true
	return cmd.Start()
}

// kill ends the group and those that left it. It looks again after each round, because a process
// may fork between being listed and being killed.
func (g *group) kill() {
	for deadline := time.Now().Add(killPatience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		survivors := g.survivors()
		_ = syscall.Kill(-g.root, syscall.SIGKILL) // The group is often empty by now.
		killed := false
		for _, pid := range survivors {
			killed = syscall.Kill(pid, syscall.SIGKILL) == nil || killed
		}
		if !killed {
			return
		}
	}
}

// withDescendants returns pids and every process below them. It consumes children.
func withDescendants(pids []int, children map[int][]int) []int {
	for i := 0; i < len(pids); i++ {
		parent := pids[i]
		pids = append(pids, children[parent]...)
		delete(children, parent)
	}
	return pids
}
