//go:build unix

package vitest

import (
	"net"
	"os"
	"os/exec"
	"syscall"

	"github.com/vitest-mcp/vitest-mcp/internal/base/proc"
)

// startConnected starts the driver with one end of a socket pair as descriptor 3. Node does not hand that on to the
// processes that it starts, so no test can write to it.
func startConnected(cmd *exec.Cmd) (*proc.Tree, net.Conn, error) {
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	ours, theirs := os.NewFile(uintptr(fds[0]), "driver"), os.NewFile(uintptr(fds[1]), "host")
	defer ours.Close()
	defer theirs.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, err
	}
	cmd.ExtraFiles = []*os.File{theirs}
	tree, err := proc.Start(cmd)
	if err != nil {
		conn.Close()
		return nil, nil, err
	}
	return tree, conn, nil
}
