package fspath

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// Follow is [filepath.EvalSymlinks] that also follows the junctions of Windows, as Node does. They are how pnpm and
// npm link packages there. On Windows the result is always absolute.
func Follow(path string) (string, error) { return follow(path) }

// Real returns the absolute path of an existing file, without links, and spelled as the file system spells it.
func Real(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if path, err = Follow(path); err != nil {
		return "", err
	}
	return Spelled(path), nil
}

// Resolve returns the absolute path without links, as far as path exists.
func Resolve(path string) string {
	if !filepath.IsAbs(path) {
		dir, _ := os.Getwd() // Without one, no relative path leads anywhere.
		path = dir + string(filepath.Separator) + path
	}
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], "/"+string(filepath.Separator)) {
		if resolved, err := Follow(path[:end]); err == nil {
			return filepath.Join(resolved, path[end:])
		}
	}
	return filepath.Clean(path)
}

// Spelled returns a clean, absolute path as the file system spells it, as far as it exists. Links stay.
// macOS and Windows accept a name in any letter case, but git and Vitest report the one that is stored.
func Spelled(path string) string {
	return disk{sameFile: sameFile, names: namesIn}.spell(path)
}

// A disk is what spelling asks of a file system.
type disk struct {
	sameFile func(a, b string) bool
	names    func(dir string) []string
}

func (d disk) spell(path string) string {
	dir := filepath.Dir(path)
	if dir == path {
		return withUpperDrive(path)
	}
	dir = d.spell(dir)
	return filepath.Join(dir, d.storedName(dir, filepath.Base(path)))
}

// withUpperDrive spells the top of a drive as Vitest does. Editors give the letter in lower case.
func withUpperDrive(top string) string {
	if len(filepath.VolumeName(top)) == len("C:") {
		return strings.ToUpper(top)
	}
	return top
}

func (d disk) storedName(dir, name string) string {
	isIt := func(other string) bool { return d.sameFile(filepath.Join(dir, name), filepath.Join(dir, other)) }
	otherCase := strings.ToUpper(name)
	if otherCase == name {
		otherCase = strings.ToLower(name)
	}
	// Most names are settled without listing their directory, which may be large.
	if isASCII(name) && (otherCase == name || !isIt(otherCase)) {
		return name
	}
	names := d.names(dir)
	if slices.Contains(names, name) {
		return name
	}
	for _, stored := range names {
		// macOS also takes a letter with an accent for the same letter followed by that accent.
		if (strings.EqualFold(stored, name) || !isASCII(stored) && !isASCII(name)) && isIt(stored) {
			return stored
		}
	}
	return name
}

func isASCII(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf })
}

func sameFile(a, b string) bool {
	second, err := os.Lstat(b)
	if err != nil {
		return false
	}
	first, err := os.Lstat(a)
	return err == nil && os.SameFile(first, second)
}

// namesIn returns nothing for a directory that may be passed through but not listed.
func namesIn(dir string) []string {
	entries, _ := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
