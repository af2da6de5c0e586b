package effects

import (
	"cmp"
	"net/netip"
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
	ownPaths, ownAddresses []string
	// ownsFixedNames is set for a test file, of which it can be checked that it leaves nothing under them.
	ownsFixedNames bool
}

func within(dirs []string, file string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return inputs.Within(dir, file) })
}

// isPrivate reports whether nobody else knows of a path, so that it is neither an input nor an output.
func (a *actor) isPrivate(file string) bool {
	return file == "/dev/null" || within(a.DriverTemps, file) || within(a.ownPaths, file)
}

func (a *actor) inSystemTemp(file string) bool {
	return within(a.SystemTemps, file) && !inputs.Within(a.Root, file) && !inputs.Within(file, a.Root)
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
		case Bind:
			v.Shares = v.Shares || (!strings.HasSuffix(e.Target, ":0") && !a.isPrivate(e.Target))
		case Listen:
			a.ownAddresses = append(a.ownAddresses, e.Target)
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
		v.Unrepeatable = cmp.Or(v.Unrepeatable, "writes "+fspath.Relative(a.Root, e.Target)+e.through())
	case isUnique:
		a.ownPaths = append(a.ownPaths, e.Target)
	default:
		// Under a fixed name, the next run starts as this one did only if nothing is left there.
		a.ownPaths = append(a.ownPaths, e.Target)
		v.Inputs, v.Shares = append(v.Inputs, inputs.Absent.Of(e.Target)), true
	}
}

func isThisMachine(host string) bool {
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return host == "" || host == "localhost" || (err == nil && (address.IsLoopback() || address.IsUnspecified()))
}

func (a *actor) isOwnAddress(address string) bool {
	at := strings.LastIndexByte(address, ':')
	return slices.Contains(a.ownAddresses, address) ||
		(at >= 0 && isThisMachine(address[:at]) && slices.Contains(a.ownAddresses, address[at:]))
}

// unseenBy words an effect that goes where no probe follows. For any other it returns "".
func (a *actor) unseenBy(e Effect) string {
	switch {
	case e.Kind == Process:
		return "starts the program " + path.Base(e.Target)
	case e.Kind == Thread:
		return "starts a worker thread"
	case e.Kind == Addon:
		_, name := inputs.PackageOf(e.Target)
		return "loads the native module " + cmp.Or(name, path.Base(e.Target))
	case e.Kind == Build:
		return "builds with " + e.Target
	case e.Kind == Connect && !a.isOwnAddress(e.Target):
		return "connects to " + e.Target
	case e.Kind == Lookup && !isThisMachine(e.Target):
		return "looks up the host " + e.Target
	case e.Kind == Watch && !a.isPrivate(e.Target):
		return "watches " + fspath.Relative(a.Root, e.Target)
	case e.Kind == Missed:
		return "has Node import a file that is not there"
	case e.Kind == Glob:
		return "searches with fs.glob"
	default:
		return ""
	}
}

func (v *Verdict) noteUnseen(e Effect, words string) {
	v.Unseen = cmp.Or(v.Unseen, words+e.through())
	v.Unrepeatable, v.Shares = cmp.Or(v.Unrepeatable, v.Unseen), true
}

var readKinds = map[Kind]inputs.Kind{
	Read: inputs.File, Load: inputs.File, Declare: inputs.File, Check: inputs.Exists, Mock: inputs.Exists,
	List: inputs.Dir, Tree: inputs.Tree, Mode: inputs.Mode, Times: inputs.Stamp,
}

// inputsOf returns the inputs of an effect that reads.
func (a *actor) inputsOf(e Effect) []inputs.Input {
	switch kind, readsPath := readKinds[e.Kind]; {
	case readsPath && a.isPrivate(e.Target):
		return nil
	case readsPath:
		return []inputs.Input{kind.Of(e.Target)}
	}
	switch e.Kind {
	case Resolve:
		return a.lookupInputs(e)
	case Env:
		return []inputs.Input{inputs.Env.Of(e.Target)}
	case EnvNames:
		return []inputs.Input{inputs.EnvNames.Of("")}
	case Machine:
		return []inputs.Input{inputs.Machine.Of("")}
	case Clock:
		if !e.readsDateForItself() {
			return []inputs.Input{inputs.Clock.Of("")}
		}
	default:
	}
	return nil
}
