package testenv

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"testing"
	"time"
)

// patience is how long a test waits for an event that should come at once, on the slowest machine.
const patience = 2 * time.Minute

// A Meeting lets a Go test wait for a Vitest test, which calls it over a loopback connection.
type Meeting struct {
	tb       testing.TB
	listener *net.TCPListener
}

// A Guest is the process of a Vitest test that has come to a meeting.
type Guest struct {
	// Parent is the id of the process that started it.
	Parent int

	meeting    *Meeting
	connection net.Conn
}

// NewMeeting opens a meeting until the test's end.
func NewMeeting(tb testing.TB) *Meeting {
	tb.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { listener.Close() })
	return &Meeting{tb, listener}
}

// Script returns JavaScript that defines two asynchronous functions. arrive() ends [Meeting.Await] and goes on.
// meet() does the same, but then stays until [Guest.LetGo].
func (m *Meeting) Script() string {
	return fmt.Sprintf(`import { connect } from 'node:net'
const call = () => connect(%d, '127.0.0.1').on('error', () => {}).resume()
const arrive = () => new Promise((done) => call().write(process.ppid + '\n', done))
const meet = () => new Promise((done) => call().on('close', done).write(process.ppid + '\n'))
`, m.listener.Addr().(*net.TCPAddr).Port)
}

// Await returns the next process to arrive.
func (m *Meeting) Await() Guest {
	m.tb.Helper()
	deadline := time.Now().Add(patience)
	_ = m.listener.SetDeadline(deadline) // It fails only if the listener is closed, which Accept reports.
	connection, err := m.listener.Accept()
	if err != nil {
		m.tb.Fatal("no Vitest test came to the meeting:", err)
	}
	m.tb.Cleanup(func() { connection.Close() })
	guest := Guest{meeting: m, connection: connection}
	_ = connection.SetDeadline(deadline)
	if _, err := fmt.Fscanln(connection, &guest.Parent); err != nil {
		m.tb.Fatal("the Vitest test did not say which process started it:", err)
	}
	return guest
}

// LetGo lets the guest go on, and ends the meeting, so that no later one has to wait.
func (g Guest) LetGo() {
	g.meeting.listener.Close()
	g.connection.Close()
}

// AwaitExit returns once the guest's process has ended, which closes its side of the connection.
func (g Guest) AwaitExit() {
	g.meeting.tb.Helper()
	_ = g.connection.SetDeadline(time.Now().Add(patience))
	if _, err := io.Copy(io.Discard, g.connection); errors.Is(err, os.ErrDeadlineExceeded) {
		g.meeting.tb.Fatal("the Vitest test's process is still running")
	}
}
