package inputs

import (
	"fmt"
	"os"
	"runtime"
	"time"
)

// clockStep is how long a result that read the date holds. Every time zone begins its days and hours on such a step.
const clockStep = 15 * time.Minute

func clock(now time.Time, inCI bool) observation {
	step := now.Truncate(clockStep)
	return observation{digest: Sum("clock").And(Digest(step.Unix())), since: step, untracked: inCI}
}

// The facts about the machine. Each CI job has a name of its own, and mostly the same for the rest.
var (
	MachineName   = Machine.Of("name")
	MachineUser   = Machine.Of("user")
	MachineCores  = Machine.Of("cores")
	MachineSystem = Machine.Of("system")
)

func machine(fact Input) Digest {
	switch fact {
	case MachineName:
		name, _ := os.Hostname() // A machine that does not tell its name tells no test either.
		return Sum(name)
	case MachineUser:
		home, _ := os.UserHomeDir()
		return Sum(fmt.Sprintln(os.Getuid(), os.Geteuid(), os.Getgid(), os.Getegid(), home))
	case MachineCores:
		return Sum(fmt.Sprint(runtime.NumCPU()))
	default:
		return Sum(systemVersion())
	}
}
