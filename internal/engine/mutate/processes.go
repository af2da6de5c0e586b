package mutate

import (
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// cpuTimeOf returns zero for a process that has ended.
func cpuTimeOf(pid int) time.Duration {
	times, err := (&process.Process{Pid: int32(pid)}).Times()
	if err != nil {
		return 0
	}
	return time.Duration((times.User + times.System) * float64(time.Second))
}

// killDescendants ends what a worker's tests have started. A test that a mutant fails does not come to its clean-up,
// and a warm driver would keep one such process for each kill.
func killDescendants(pid int) {
	if pid == 0 { // It has not said who it is.
		return
	}
	children, _ := (&process.Process{Pid: int32(pid)}).Children() // One that has ended has none.
	for _, child := range children {
		killDescendants(int(child.Pid))
		_ = child.Kill() // It may have ended by itself.
	}
}
