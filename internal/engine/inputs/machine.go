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

func machine() Digest {
	name, _ := os.Hostname() // A machine that does not tell its name tells no test either.
	return Sum(fmt.Sprintln(name, systemVersion(), runtime.NumCPU(), os.Getuid(), os.Geteuid(), os.Getgid()))
}
