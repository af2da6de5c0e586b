// Package inputs names the things that a result can depend on, and takes digests of them.
package inputs

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path"
	"strings"
)

// Input is something that can change, written "kind:name". Paths are absolute, with forward slashes.
type Input string

// Kind says what about its name an Input depends on.
type Kind string

// The kinds of input. The driver writes the same words.
const (
	File      Kind = "file"      // a file's content, or that it is missing or a directory
	Manifest  Kind = "manifest"  // the same, for a package.json that decided an import
	Stamp     Kind = "stamp"     // the size and times of a file that is too large to read each time
	Exists    Kind = "exists"    // whether a path exists, as what, and where it links to
	Dir       Kind = "dir"       // the names in a directory
	Configs   Kind = "configs"   // the subdirectories and tsconfig files in a directory
	Tree      Kind = "tree"      // all names and contents below a directory
	Package   Kind = "package"   // the same, for a package in which an import found nothing
	Stem      Kind = "stem"      // the entries that a path without its extension could resolve to
	Named     Kind = "named"     // the paths of a given stem anywhere in the project
	Scope     Kind = "scope"     // the manifests, tsconfig files and installed packages in and above a directory
	Env       Kind = "env"       // an environment variable
	EnvPrefix Kind = "envprefix" // all variables whose names start so
	EnvNames  Kind = "envnames"  // which variables are set
	Date      Kind = "date"      // the local date
)

// Of returns the input of this kind with the given name.
func (k Kind) Of(name string) Input { return Input(string(k) + ":" + name) }

// Split returns the input's kind and name.
func (in Input) Split() (Kind, string) {
	kind, name, _ := strings.Cut(string(in), ":")
	return Kind(kind), name
}

// DecidesImports reports whether the input is one of those that Vite remembers for the life of its process.
func (in Input) DecidesImports() bool {
	kind, _ := in.Split()
	return kind == Stem || kind == Named || kind == Scope || kind == Manifest || kind == Package
}

// IsVariable reports whether the input is of the environment.
func (in Input) IsVariable() bool {
	kind, _ := in.Split()
	return kind == Env || kind == EnvPrefix || kind == EnvNames
}

// Concerns reports whether adding, editing or deleting file can change the input.
func (in Input) Concerns(file string) bool {
	dir, base := path.Dir(file), path.Base(file)
	switch kind, name := in.Split(); kind {
	case File, Manifest, Stamp, Exists:
		return name == file
	case Dir:
		return name == dir
	case Configs:
		return name == dir && isTSConfig(base)
	case Tree, Package:
		return Within(name, file)
	case Stem:
		return name == file || name == dir+"/"+stemOf(base) || (name == dir && stemOf(base) == "index")
	case Named:
		return name == stemOf(base)
	case Scope:
		return Within(dir, name) && (isScopeFile(base) || isLockfile(base))
	default:
		return false
	}
}

// Within reports whether file is dir, or lies below it.
func Within(dir, file string) bool {
	rest, ok := strings.CutPrefix(file, strings.TrimSuffix(dir, "/"))
	return ok && (rest == "" || rest[0] == '/')
}

func stemOf(name string) string {
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		return name[:dot]
	}
	return name
}

// Digest stands for a value. The zero Digest stands for one that is not known, and equals no other.
type Digest uint64

// Sum returns the digest of a sequence of texts.
func Sum[T ~string | ~[]byte](parts ...T) Digest {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(binary.AppendUvarint(nil, uint64(len(part))))
		hash.Write([]byte(part))
	}
	return digestOf(hash.Sum(nil))
}

func digestOf(sum []byte) Digest { return Digest(binary.BigEndian.Uint64(sum)) | 1 }

// And returns the digest of the pair.
func (d Digest) And(other Digest) Digest {
	var pair [16]byte
	binary.BigEndian.PutUint64(pair[:], uint64(d))
	binary.BigEndian.PutUint64(pair[8:], uint64(other))
	sum := sha256.Sum256(pair[:])
	return digestOf(sum[:])
}

func (d Digest) String() string { return fmt.Sprintf("%016x", uint64(d)) }

// Seen is an input with the digest that it had when it was used.
type Seen struct {
	Input  Input
	Digest Digest
}
