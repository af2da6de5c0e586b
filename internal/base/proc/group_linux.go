package proc

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// A group knows its members by a mark: a random, huge value of RLIMIT_LOCKS. The kernel has not
// enforced that limit since 2.4, and it is inherited through fork, exec, setsid and the loss of a
// parent. Becoming a subreaper would also keep orphans in sight, but not tell whose they are.
type group struct {
	root int
	mark uint64
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	if err := startSession(cmd); err != nil {
		return nil, err
	}
	g := &group{root: cmd.Process.Pid, mark: 1<<62 | rand.Uint64N(1<<62)}
	// Where a sandbox refuses this, members are still known by their session and their parents.
	_ = unix.Prlimit(g.root, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: g.mark, Max: unix.RLIM_INFINITY}, nil)
	return g, nil
}

func (g *group) awaitRoot() {
	var info unix.Siginfo
	for {
		if err := unix.Waitid(unix.P_PID, g.root, &info, unix.WEXITED|unix.WNOWAIT, nil); !errors.Is(err, unix.EINTR) {
			return
		}
	}
}

// survivors lists the living members and their descendants, which bear another mark if a member
// starts trees of its own.
func (g *group) survivors() []int {
	all := allPids()
	members := slices.DeleteFunc(slices.Clone(all), func(pid int) bool { return !g.has(pid) })
	if len(members) == 0 {
		return nil
	}
	children := map[int][]int{}
	living := map[int]bool{}
	for _, pid := range all {
		if parent, ok := parentOfLiving(pid); ok {
			children[parent] = append(children[parent], pid)
			living[pid] = true
		}
	}
	return withDescendants(slices.DeleteFunc(members, func(pid int) bool { return !living[pid] }), children)
}

func (g *group) has(pid int) bool {
	if pid == g.root {
		return false
	}
	if session, err := unix.Getsid(pid); err == nil && session == g.root {
		return true
	}
	var limit unix.Rlimit
	return unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Cur == g.mark
}

func allPids() []int {
	entries, _ := os.ReadDir("/proc") // Without /proc, only the process group is killed.
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// parentOfLiving reads "pid (name) state parent …", in which the name may hold any character.
func parentOfLiving(pid int) (parent int, ok bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if err != nil || len(fields) < 2 || bytes.ContainsAny(fields[0], "ZX") {
		return 0, false
	}
	parent, err = strconv.Atoi(string(fields[1]))
	return parent, err == nil
}
