package effects

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// actor is a test file or the main process, with what it has made for itself. The rules here hold for both.
type actor struct {
	Place
	ownPaths []string
	sockets
	// ownsFixedNames is set for a test file, of which it can be checked that it leaves nothing under them.
	ownsFixedNames bool
}

func within(dirs []string, file string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return fspath.Within(dir, file) })
}

// isPrivate reports whether nobody else knows of a path, so that it is neither an input nor an output.
func (a *actor) isPrivate(file string) bool {
	return isNullDevice(file) || within(a.DriverTemps, file) || within(a.ownPaths, file)
}

// isNullDevice takes Node's os.devNull, which on Windows gains a slash when it is made absolute.
func isNullDevice(file string) bool {
	return file == "/dev/null" || strings.TrimSuffix(file, "/") == "//./nul"
}

// own takes a path in the system's temp directory for the actor's, in each spelling of that directory. On macOS it lies
// below a link, and on Windows it often holds a short name.
func (a *actor) own(file string) {
	for _, temp := range a.SystemTemps {
		if fspath.Within(temp, file) {
			for _, spelling := range a.SystemTemps {
				a.ownPaths = append(a.ownPaths, spelling+file[len(temp):])
			}
		}
	}
}

func (a *actor) inSystemTemp(file string) bool {
	return within(a.SystemTemps, file) && !fspath.Within(a.Root, file) && !fspath.Within(file, a.Root)
}

var longWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9]{10,}`) })

// looksUnique reports whether a name was made from a random number or the time, so that no other run uses it.
func looksUnique(name string) bool {
	return slices.ContainsFunc(longWord().FindAllString(name, -1), func(word string) bool {
		return strings.ContainsAny(strings.TrimRight(word, "0123456789"), "0123456789") ||
			len(word)-len(strings.TrimRight(word, "0123456789")) > 3
	})
}

// judgeOutputs takes the writes and listeners first, since they decide what the other effects mean.
func (a *actor) judgeOutputs(list []Effect, v *Verdict) {
	for _, e := range list {
		switch e.Kind {
		case Write, Create, MkdTemp:
			a.judgeWrite(e, v)
		case Rewrite: // The file is empty for a moment.
			v.Shares = v.Shares || !a.isPrivate(e.Target)
		case Database:
			if e.Target != "" && !a.isPrivate(e.Target) {
				v.Written = append(v.Written, e.Target)
			}
		case Bind:
			v.Shares = v.Shares || (!strings.HasSuffix(e.Target, ":0") && !a.isPrivate(e.Target))
		case Listen, Accepted, Refused:
			a.noteSocket(e)
		default:
		}
	}
}

func (a *actor) judgeWrite(e Effect, v *Verdict) {
	isUnique := e.Kind == MkdTemp || looksUnique(path.Base(e.Target))
	switch {
	case a.isPrivate(e.Target):
	case e.Kind == Write || !a.inSystemTemp(e.Target) || (!isUnique && !a.ownsFixedNames):
		v.Written = append(v.Written, e.Target)
		// Vitest writes each snapshot for one test file.
		v.Shares = v.Shares || (e.Kind != MkdTemp && e.caller() != "vitest" && e.caller() != "@vitest/snapshot")
		v.refuse("writes "+fspath.Relative(a.Root, e.Target)+e.through(), cureWrite)
	case isUnique:
		a.own(e.Target)
	default:
		// Under a fixed name, the next run starts as this one did only if nothing is left there.
		a.own(e.Target)
		v.Inputs, v.Shares = append(v.Inputs, inputs.Absent.Of(e.Target)), true
	}
}

var readKinds = map[Kind]inputs.Kind{
	Read:    inputs.File,
	Load:    inputs.File,
	Addon:   inputs.File,
	Declare: inputs.File,
	Check:   inputs.Exists,
	Mock:    inputs.Exists,
	List:    inputs.Dir,
	Tree:    inputs.Tree,
	Mode:    inputs.Mode,
	Times:   inputs.Stamp,
	Rewrite: inputs.File,
}

// machineFiles are those by which packages tell the C library, a container or WSL.
var machineFiles = []string{
	"/proc/self/maps", "/proc/self/exe", "/proc/self/cgroup", "/proc/self/mountinfo", "/proc/version",
	"/proc/sys/kernel/osrelease",
}

// machineFacts are by the function that tells them. The others tell of the user.
var machineFacts = map[string]inputs.Input{
	"hostname": inputs.MachineName, "cpus": inputs.MachineCores, "availableParallelism": inputs.MachineCores,
	"release": inputs.MachineSystem, "version": inputs.MachineSystem, "networkInterfaces": inputs.Network.Of(""),
}

// inputsOf returns the inputs of an effect that reads.
func (a *actor) inputsOf(e Effect) []inputs.Input {
	switch kind, readsPath := readKinds[e.Kind]; {
	case readsPath && slices.Contains(machineFiles, e.Target):
		return []inputs.Input{inputs.MachineSystem}
	case readsPath && (a.isPrivate(e.Target) || !isAbsolute(e.Target)):
		return nil
	case readsPath:
		return []inputs.Input{kind.Of(e.Target)}
	}
	switch e.Kind {
	case Resolve:
		return a.lookupInputs(e)
	case Env, EnvNames:
		return a.variableInputs(e)
	case Connect:
		if !a.isOwnAddress(e.Target) && a.wasRefused(e.Target) {
			return []inputs.Input{inputs.Refusal.Of(e.Target)}
		}
	case Machine:
		return []inputs.Input{cmp.Or(machineFacts[e.Target], inputs.MachineUser)}
	case Clock:
		if !e.readsDateForItself() {
			return []inputs.Input{inputs.Clock.Of("")}
		}
	default:
	}
	return nil
}

func (a *actor) variableInputs(e Effect) []inputs.Input {
	switch {
	case spawners.has(e.caller()):
		return nil
	case e.Kind == Env && strings.HasPrefix(e.Target, "npm_package_"): // The driver is given these, as by npm.
		return []inputs.Input{inputs.File.Of(a.Root + "/package.json")}
	case e.Kind == Env:
		return []inputs.Input{inputs.Env.Of(e.Target)}
	case debuggers.has(e.caller()):
		return []inputs.Input{inputs.EnvPrefix.Of("DEBUG_"), inputs.EnvPrefix.Of("debug_")}
	}
	return []inputs.Input{inputs.EnvNames.Of("")}
}
