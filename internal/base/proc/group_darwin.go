package proc

import (
	"errors"
	"fmt"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"
)

const (
	censusInterval = 200 * time.Millisecond
	stateZombie    = 5 // SZOMB in <sys/proc.h>
)

// A group knows its members from a regular census, since macOS keeps no trace of an orphan's
// origin. It misses a process that leaves the group and loses its parent between two of them.
type group struct {
	root   int
	events int
	// started tells a member from a later process with the same id.
	started map[int]unix.Timeval
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	events, err := unix.Kqueue()
	if err != nil {
		return nil, fmt.Errorf("creating a queue for process events: %w", err)
	}
	unix.CloseOnExec(events)
	if err := startSession(cmd); err != nil {
		_ = unix.Close(events)
		return nil, err
	}
	return &group{root: cmd.Process.Pid, events: events}, nil
}

func (g *group) awaitRoot() {
	defer func() { _ = unix.Close(g.events) }()
	exit := []unix.Kevent_t{
		{Ident: uint64(g.root), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT},
	}
	interval := unix.NsecToTimespec(censusInterval.Nanoseconds())
	for {
		// A root that has already exited yields an error event, which ends the wait as well.
		n, err := unix.Kevent(g.events, exit, make([]unix.Kevent_t, 1), &interval)
		if !errors.Is(err, unix.EINTR) && (err != nil || n > 0) {
			return
		}
		g.survivors()
	}
}

// survivors takes a census, and lists the living members and their descendants.
func (g *group) survivors() []int {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil
	}
	var members []int
	children := map[int][]int{}
	started := map[int]unix.Timeval{}
	for i := range all {
		p := &all[i]
		if p.Proc.P_stat == stateZombie {
			continue
		}
		pid, parent := int(p.Proc.P_pid), int(p.Eproc.Ppid)
		children[parent] = append(children[parent], pid)
		started[pid] = p.Proc.P_starttime
		if at, known := g.started[pid]; int(p.Eproc.Pgid) == g.root || known && at == started[pid] {
			members = append(members, pid)
		}
	}
	members = withDescendants(members, children)
	g.started = make(map[int]unix.Timeval, len(members))
	for _, pid := range members {
		g.started[pid] = started[pid]
	}
	return members
}
