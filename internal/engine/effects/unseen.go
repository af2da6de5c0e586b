package effects

import (
	"cmp"
	"path"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// VouchSetting names the test files whose outside world the user vouches for.
const VouchSetting = "reuse.vouchFor"

// What a user can do so that a test file is kept.
const (
	cureOutside = "mock it, or name the file in the setting " + VouchSetting + " if no change out there could fail it"
	cureWrite   = "write under a directory from fs.mkdtemp"
	cureMock    = "mock it, or move that test into a file of its own"
	cureNode    = "use Node 20.19, 22.13 or newer"
)

// unseenBy words an effect that goes where no probe follows. For any other it returns "".
func (a *actor) unseenBy(e Effect) string {
	_, addon := inputs.PackageOf(e.Target)
	switch {
	case e.Kind == Process || e.Kind == Command:
		return "starts the program " + strings.TrimSuffix(path.Base(e.Target), ".exe")
	case e.Kind == Thread:
		return "starts a thread that cannot be followed"
	case e.Kind == Addon && !calculators.has(addon):
		return "loads the native module " + cmp.Or(addon, path.Base(e.Target))
	case e.Kind == Database && e.Target == "":
		return "has SQLite reach a file"
	case e.Kind == Database && !a.isPrivate(e.Target):
		return "opens the database " + fspath.Relative(a.Root, e.Target)
	case e.Kind == Build:
		return "builds with " + e.Target
	case e.Kind == Connect && !a.isOwnAddress(e.Target) && !a.wasRefused(e.Target):
		return "connects to " + e.Target
	case e.Kind == Lookup && !needsNoLookup(e.Target):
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

// reachesOutside tells the unseen effects on the outside world from those on the project's own files.
func (e Effect) reachesOutside() bool { return e.Kind != Watch && e.Kind != Missed && e.Kind != Glob }

func (v *Verdict) noteUnseen(e Effect, words string, vouched bool) {
	words += e.through()
	v.Unseen, v.Shares, v.BeyondCommands = cmp.Or(v.Unseen, words), true, v.BeyondCommands || e.Kind != Command
	if !e.reachesOutside() {
		v.refuse(words, cureMock)
	} else if !vouched {
		v.refuse(words, cureOutside)
	}
}

// refuse keeps the first reason why a result is not repeatable.
func (v *Verdict) refuse(words, cure string) {
	if v.Unrepeatable == "" {
		v.Unrepeatable, v.Cure = words, cure
	}
}
