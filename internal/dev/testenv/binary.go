package testenv

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// Checkout returns the root of the clone that the working directory is in.
func Checkout() (string, error) { return checkout() }

var checkout = sync.OnceValues(func() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			err = errors.New("the working directory is in no clone of vitest-mcp")
		}
	}
	return "", err
})

// Binary builds the product from this checkout, once in a process, and returns its path.
func Binary() (string, error) { return unlessShort(binary) }

var binary = sync.OnceValues(func() (string, error) {
	root, err := Checkout()
	if err != nil {
		return "", err
	}
	if err := listSources(root); err != nil {
		return "", err
	}
	dir := filepath.Join(root, ".tools", "bin")
	err = locked(dir+".lock", func() error {
		if UnderWine() {
			return nil // scripts/test-wine has built it.
		}
		_, err := run(root, "go", "build", "-buildvcs=false", "-o", dir+string(filepath.Separator), "./cmd/vitest-mcp")
		return err
	})
	if err != nil {
		return "", err
	}
	return exec.LookPath(filepath.Join(dir, "vitest-mcp"))
})

// listSources makes the product's sources inputs of the running test. go test tracks the directories that a test
// lists, but not what a child process reads, and would otherwise reuse a pass from before an edit.
func listSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root &&
			(strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return filepath.SkipDir
		}
		return err
	})
}
