// Package fspath holds the questions about paths that path/filepath leaves to its callers.
package fspath

import (
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// From returns path, cleaned, taking a relative one to start at dir.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Exists reports whether path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsFile reports whether path leads to a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsDir reports whether path leads to a directory.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Upwards yields dir and each directory above it, nearest first.
func Upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := dir; yield(at) && at != filepath.Dir(at); {
			at = filepath.Dir(at)
		}
	}
}

// Relative returns an absolute path as reports print it: from the root, with forward slashes.
func Relative(root, path string) string {
	if relative, err := filepath.Rel(root, filepath.FromSlash(path)); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Within reports whether file is dir, or lies below it. Both have forward slashes.
func Within(dir, file string) bool {
	rest, ok := strings.CutPrefix(file, strings.TrimSuffix(dir, "/"))
	return ok && (rest == "" || rest[0] == '/')
}

// SplitLine splits FILE:LINE. The line is zero if there is none.
func SplitLine(place string) (file string, line int) {
	if at := strings.LastIndexByte(place, ':'); at > 0 {
		if line, err := strconv.Atoi(place[at+1:]); err == nil && line > 0 {
			return place[:at], line
		}
	}
	return place, 0
}
