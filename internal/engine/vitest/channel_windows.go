package vitest

import (
	"crypto/rand"
	"crypto/subtle"
	"io"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/proc"
)

// startConnected starts the driver, which connects over loopback and proves itself with a secret from its stdin.
// Windows gives Node no descriptors beyond the standard three.
func startConnected(cmd *exec.Cmd) (*proc.Tree, net.Conn, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	defer listener.Close()
	secret := rand.Text()
	cmd.Args = append(cmd.Args, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	cmd.Stdin = strings.NewReader(secret)
	tree, err := proc.Start(cmd)
	if err != nil {
		return nil, nil, err
	}
	go func() {
		<-tree.Done()
		listener.Close()
	}()
	for {
		conn, err := listener.Accept()
		if err != nil {
			tree.Stop(0)
			return nil, nil, err
		}
		if knows(conn, secret) {
			return tree, conn, nil
		}
		conn.Close()
	}
}

func knows(conn net.Conn, secret string) bool {
	given := make([]byte, len(secret))
	if conn.SetReadDeadline(time.Now().Add(10*time.Second)) != nil {
		return false
	}
	_, err := io.ReadFull(conn, given)
	return err == nil && subtle.ConstantTimeCompare(given, []byte(secret)) == 1 && conn.SetReadDeadline(time.Time{}) == nil
}
