// Package inputs names the things that a result can depend on, and takes digests of them.
package inputs

import (
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

// Input is something that can change, written "kind:name". Paths are absolute, with forward slashes.
type Input string

// Kind says what about its name an Input depends on.
type Kind string

// The kinds of input that name a path.
const (
	File     Kind = "file"     // a file's content, or that it is missing or a directory
	Manifest Kind = "manifest" // the same, for a package.json that decided an import
	Dotenv   Kind = "dotenv"   // the same, with the variables that the file sets or uses
	Stamp    Kind = "stamp"    // a file's size and times
	Mode     Kind = "mode"     // a file's permissions and owner
	Exists   Kind = "exists"   // whether a path exists, as what, and where it leads
	Absent   Kind = "absent"   // that a path does not exist; while it does, this cannot be tracked
	Dir      Kind = "dir"      // the names in a directory
	OwnDir   Kind = "owndir"   // the same but for node_modules and .git, in which Vitest looks for nothing
	Configs  Kind = "configs"  // the subdirectories and tsconfig files in a directory
	Tree     Kind = "tree"     // all names, modes and contents below a directory
	Package  Kind = "package"  // the same but for node_modules, of a package in which an import found nothing
	Links    Kind = "links"    // where the symbolic links below a directory lead
	Stem     Kind = "stem"     // the entries that a path without its extension could resolve to
	Scope    Kind = "scope"    // the tsconfig files in and above a directory, and what resolution reads of the manifests
	Install  Kind = "install"  // the installed packages, whole manifests and Node versions in and above a directory
	Packages Kind = "packages" // the names of the installed packages alone, and where their links lead
	Program  Kind = "program"  // which build an executable is

	OwnPackages Kind = "ownpackages" // where a directory's own node_modules leads, if it holds packages
	dependency  Kind = "dependency"  // see [Dependency]
)

// The other kinds of input.
const (
	Named     Kind = "named"     // the paths of a given stem anywhere in the project
	Env       Kind = "env"       // an environment variable
	EnvPrefix Kind = "envprefix" // all variables whose names start so
	EnvNames  Kind = "envnames"  // which variables are set
	Yield     Kind = "yield"     // something that the set-up hands to the tests: see [Yields]
	Clock     Kind = "clock"     // the quarter of an hour; in CI, this cannot be tracked
	Location  Kind = "location"  // the names of the project's directory and of the checkout's
	Machine   Kind = "machine"   // a fact about the machine, such as [MachineName]
	Network   Kind = "network"   // the machine's IP addresses
	Refusal   Kind = "refusal"   // that nothing listens at a loopback address; else this cannot be tracked
	Unknown   Kind = "unknown"   // something that cannot be tracked
)

// Of returns the input of this kind with the given name.
func (k Kind) Of(name string) Input { return Input(string(k) + ":" + name) }

// Split returns the input's kind and name.
func (in Input) Split() (Kind, string) {
	kind, name, _ := strings.Cut(string(in), ":")
	return Kind(kind), name
}

// Path returns the path that the input names, or "".
func (in Input) Path() string {
	switch kind, name := in.Split(); kind {
	case Named, Env, EnvPrefix, EnvNames, Yield, Clock, Location, Machine, Network, Refusal, Unknown:
		return ""
	case dependency:
		dir, _, _ := strings.Cut(name, "\x00")
		return dir
	default:
		return name
	}
}

// DecidesImports reports whether the input is one of those that Vite remembers for the life of its process.
func (in Input) DecidesImports() bool {
	kind, _ := in.Split()
	return slices.Contains([]Kind{Stem, Named, Scope, Install, Packages, dependency, Manifest, Package, Links}, kind)
}

// Dependency returns the name of the package, if the input is a [Dependency].
func (in Input) Dependency() string {
	kind, query := in.Split()
	if _, name, _ := strings.Cut(query, "\x00"); kind == dependency {
		return name
	}
	return ""
}

// Concerns reports whether a change to a file can change the input. With comesOrGoes the file is added or deleted,
// perhaps with the directories above it. None concerns a [Scope], an [Install] or [Links]: see [IsScopeFile].
func (in Input) Concerns(file string, comesOrGoes bool) bool {
	switch kind, name := in.Split(); kind {
	case File, Manifest, Dotenv, Stamp, Mode:
		return name == file
	case Tree, Package:
		return fspath.Within(name, file)
	case Exists, Dir, OwnDir:
		return comesOrGoes && fspath.Within(name, file)
	case Stem:
		dir, stem := path.Dir(file), stemOf(path.Base(file))
		return comesOrGoes && (name == file || name == dir+"/"+stem || (name == dir && stem == "index"))
	case Named:
		return comesOrGoes && name == stemOf(path.Base(file))
	default:
		return false
	}
}

func stemOf(name string) string {
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		return name[:dot]
	}
	return name
}

// PackageOf returns the directory and the name of the installed package that holds a file, or "" for both.
func PackageOf(file string) (dir, name string) {
	const modules = "/node_modules/"
	at := strings.LastIndex(file, modules)
	if at < 0 {
		return "", ""
	}
	name, _ = SplitSpecifier(file[at+len(modules):])
	return file[:at+len(modules)] + name, name
}

// SplitSpecifier splits "@scope/name/sub/path" into the package's name and "/sub/path".
func SplitSpecifier(specifier string) (name, subpath string) {
	name, rest, found := strings.Cut(specifier, "/")
	if found && strings.HasPrefix(name, "@") {
		own, _, _ := strings.Cut(rest, "/")
		name += "/" + own
	}
	return name, specifier[len(name):]
}
