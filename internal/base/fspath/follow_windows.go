package fspath

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// mostLinks is the number of links in one path that Windows follows.
const mostLinks = 63

func follow(path string) (string, error) {
	if path != "" && path == filepath.VolumeName(path) {
		path += `\` // A drive alone would mean its working directory.
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return (&walk{lookUp: lookUp}).follow(path)
}

// A walk follows the links of one path. Asking the system for a handle's final path would also replace a mapped drive
// with its server's name, which Node and Vite do not.
type walk struct {
	// lookUp returns the stored name of a path's last element and, for a link, its target.
	lookUp func(path string) (name, target string, err error)
	links  int
}

func (w *walk) follow(path string) (string, error) {
	dir := filepath.Dir(path)
	if dir == path {
		return withUpperDrive(path), nil
	}
	dir, err := w.follow(dir)
	if err != nil {
		return "", err
	}
	name, target, err := w.lookUp(filepath.Join(dir, filepath.Base(path)))
	switch {
	case err != nil:
		return "", err
	case target == "" || strings.HasPrefix(target, `\\?\Volume{`): // To Node, a mounted volume is a plain directory.
		return filepath.Join(dir, name), nil
	case w.links == mostLinks:
		return "", &fs.PathError{Op: "follow", Path: path, Err: windows.ERROR_CANT_RESOLVE_FILENAME}
	case os.IsPathSeparator(target[0]) && !filepath.IsAbs(target):
		dir = filepath.VolumeName(dir)
	}
	w.links++
	return w.follow(From(dir, target))
}

func lookUp(path string) (name, target string, err error) {
	info, err := os.Lstat(path) // This also refuses the wildcards that the search would take.
	if err != nil {
		return "", "", err
	}
	if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		target, _ = os.Readlink(path) // Not every reparse point is a link.
	}
	var found windows.Win32finddata
	search, err := windows.FindFirstFile(windows.StringToUTF16Ptr(path), &found)
	if err != nil {
		return "", "", &fs.PathError{Op: "FindFirstFile", Path: path, Err: err}
	}
	return windows.UTF16ToString(found.FileName[:]), target, windows.FindClose(search)
}
