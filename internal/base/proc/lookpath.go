package proc

import (
	"os"
	"os/exec"
	"path/filepath"
)

// LookPath returns the program of that name in the first absolute directory of PATH that has one. On Windows,
// [exec.LookPath] fails if the working directory holds a namesake, and a project's node.js or git.js counts as one.
func LookPath(name string) (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}
