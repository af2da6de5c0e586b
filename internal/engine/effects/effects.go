// Package effects judges what a test file or the set-up did beyond computing: which inputs that gives it, what it
// wrote, and whether anything went where no probe can follow.
package effects

import (
	"net/netip"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// Kind says what was done. The driver writes the same words.
type Kind string

// The effects that read. Their target is a path, unless the comment names another.
const (
	Read     Kind = "read"     // a file's content
	Check    Kind = "check"    // whether a path exists, or where it leads
	List     Kind = "list"     // a directory
	Tree     Kind = "tree"     // all below a directory
	Mode     Kind = "mode"     // the permissions or the owner in a file's stat
	Rewrite  Kind = "rewrite"  // a file's content, by writing the same bytes again
	Times    Kind = "times"    // a time in a file's stat
	Load     Kind = "load"     // Node ran the file
	Resolve  Kind = "resolve"  // Vite or require looked for the specifier
	Declare  Kind = "declare"  // a plugin says that it read the file
	Mock     Kind = "mock"     // Vitest would take the file in the place of a mocked module
	Env      Kind = "env"      // the variable of that name
	EnvNames Kind = "envnames" // which variables there are
	Inject   Kind = "inject"   // the provided value of that key
	Define   Kind = "define"   // the global of that name, which the config defines
	Machine  Kind = "machine"  // a fact about the machine
	Clock    Kind = "clock"    // the real date
)

// The effects that write. Their target is a path.
const (
	Write   Kind = "write"   // changes or removes what was there
	Create  Kind = "create"  // the first part of a path that was not there
	MkdTemp Kind = "mkdtemp" // a directory with a name of the system's choosing
)

// The effects that leave the thread. An address is HOST:PORT, or the path of a local socket.
const (
	Watch    Kind = "watch"    // watches a path
	Glob     Kind = "glob"     // has Node search for a pattern
	Process  Kind = "process"  // starts a program that no probe follows
	Command  Kind = "command"  // the same, for one that ends by itself: git, or one that is waited for
	Thread   Kind = "thread"   // starts a worker thread that no probe follows
	Database Kind = "database" // lets SQLite read and write a file; without a target, which one is not known
	Addon    Kind = "addon"    // loads native code
	Build    Kind = "build"    // has a bundler build
	Bind     Kind = "bind"     // asks for an address, in which port 0 is any
	Listen   Kind = "listen"   // has been given an address
	Connect  Kind = "connect"  // connects to an address
	Accepted Kind = "accepted" // something answered there
	Refused  Kind = "refused"  // nothing listened there
	Lookup   Kind = "lookup"   // looks up a host's name
	Missed   Kind = "missed"   // has Node import a path where there is no file; which path is not known
)

// The entries of [Effect.By] that are not packages.
const (
	project = "."
	loader  = "node:loader"
	// spawner is Node's own copying of the variables, for a process that it starts.
	spawner = "node:child_process"
)

// Effect is one thing that the probes saw.
type Effect struct {
	Kind   Kind   `json:"kind"`
	Target string `json:"target"`
	// By lists the packages on the stack, innermost first: "." is the project's own code, and "node:loader" ends the
	// list where Node began to load a module. In a worker, reads come without it.
	By []string `json:"by"`
	// Importer and Resolved belong to a [Resolve]. Resolved is empty if nothing was found.
	Importer string `json:"importer"`
	Resolved string `json:"resolved"`
	// Early is set if Vitest was still getting the worker ready.
	Early bool `json:"early"`
}

func (e Effect) caller() string {
	if len(e.By) == 0 {
		return ""
	}
	return e.By[0]
}

func (e Effect) writes() bool { return e.Kind == Write || e.Kind == Create || e.Kind == MkdTemp }

// Rewritten returns the files that were written with the content that they had.
func Rewritten(list []Effect) []string {
	var files []string
	for _, e := range list {
		if e.Kind == Rewrite {
			files = append(files, e.Target)
		}
	}
	return files
}

// Verdict is what a list of effects comes to.
type Verdict struct {
	// Inputs are those of the test file, the transform or the search. SetupInputs are those of the whole set-up.
	Inputs, SetupInputs []inputs.Input
	// Found are those of a test file's Inputs that tell what it found in place, and not what it had written itself.
	Found []inputs.Input
	// Written are the paths that it wrote, other than its own temporary ones. A directory stands for all in it.
	Written []string
	// Unseen says where it went that no probe follows, as in "starts the program git". It may have written there too.
	Unseen string
	// BeyondCommands is set if not all of that was a [Command].
	BeyondCommands bool
	// Unrepeatable says why the same inputs might not give the same result, as in "writes out.txt". It is set whenever
	// Unseen is, unless the user vouches for that. Cure says what would change it.
	Unrepeatable, Cure string
	// DateReaders are the packages through which it read the date, and "" for the project's own code.
	DateReaders []string
	// Shares is set if it used something that another test file could be using: a path, a port or a server.
	Shares bool
}

// Place says where the project runs.
type Place struct {
	Root string
	// SystemTemps holds each spelling of the system's temp directory.
	SystemTemps []string
	// DriverTemps are the directories that the driver and Vitest make for themselves.
	DriverTemps []string
	// Addresses are the machine's own IP addresses.
	Addresses []netip.Addr
	// HasBrowser is set if one of the config's projects runs in a browser.
	HasBrowser bool
	// TSConfigPaths is set if Vite resolves the paths of tsconfig.json, which it does in native code.
	TSConfigPaths bool
	// FindPackage returns the directory of a package in the nearest node_modules in or above dir, or "".
	FindPackage func(dir, name string) string
}
