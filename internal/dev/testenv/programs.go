package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"golang.org/x/mod/semver"
)

// oldestNode is what Vitest 5 needs.
const oldestNode = "v22.12.0"

// Node returns the path of a Node that runs every supported Vitest. It also puts that Node first on this
// process's PATH, so that the product and npm find it.
func Node() (string, error) { return unlessShort(node) }

var node = sync.OnceValues(func() (string, error) {
	if version, err := run("", "node", "--version"); err == nil && semver.Compare(version, oldestNode) >= 0 {
		return exec.LookPath("node")
	}
	path, err := fromConda("node", "nodejs", "24")
	if err != nil {
		return "", fmt.Errorf("the tests need Node %s or newer: %w", oldestNode, err)
	}
	return path, os.Setenv("PATH", filepath.Dir(path)+string(os.PathListSeparator)+os.Getenv("PATH"))
})

// UseNode20 puts the oldest Node that the product supports first on PATH, for one test that is not parallel.
func UseNode20(tb testing.TB) {
	tb.Helper()
	Must(tb, Node) // It may change PATH for good.
	path := Must(tb, func() (string, error) {
		return unlessShortOrWine("Node 20", func() (string, error) { return fromConda("node", "nodejs", "20") })
	})
	tb.Setenv("PATH", filepath.Dir(path)+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// Git returns the name by which git is run, or skips the test under Wine.
func Git(tb testing.TB) string {
	tb.Helper()
	SkipUnderWine(tb, "git")
	return "git"
}

// Actionlint returns the path of the checker of GitHub Actions workflows.
func Actionlint() (string, error) { return program("actionlint", "1.7") }

// Shellcheck returns the path of the checker of shell scripts.
func Shellcheck() (string, error) { return program("shellcheck", "0.11") }

// Jq returns the path of the JSON processor.
func Jq() (string, error) { return program("jq", "1.8") }

// GolangciLint returns the path of the Go linter.
func GolangciLint() (string, error) { return program("golangci-lint", "2.12") }

// GoReleaser returns the path of the release builder.
func GoReleaser() (string, error) { return program("goreleaser", "2") }

// Chromium returns the path of the Chromium or Chrome on PATH, or where macOS and Windows keep Chrome. scripts/test
// installs Debian's.
func Chromium() (string, error) { return unlessShortOrWine("Chromium", chromium) }

func chromium() (string, error) {
	for _, name := range []string{
		"chromium", "chromium-browser", "google-chrome",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		os.Getenv("ProgramFiles") + `\Google\Chrome\Application\chrome.exe`,
	} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no chromium on PATH; install it (on Debian: apt-get install chromium)")
}

// program returns the program on PATH, or else conda-forge's package of the same name.
func program(name, version string) (string, error) {
	return unlessShortOrWine(name, func() (string, error) {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
		return fromConda(name, name, version)
	})
}

func fromConda(program, pkg, version string) (string, error) {
	prefix, err := provide(pkg+"-"+version, func(dir string) error {
		if _, err := exec.LookPath("micromamba"); err != nil {
			return fmt.Errorf("put %s %s on PATH, or micromamba, which can install it", program, version)
		}
		// Two at once damage each other's files in micromamba's own cache.
		return locked(filepath.Join(filepath.Dir(dir), "micromamba.lock"), func() error {
			_, err := run("", "micromamba", "create", "--yes", "--prefix", dir,
				"--override-channels", "--channel", "conda-forge", pkg+"="+version)
			return err
		})
	})
	if err != nil {
		return "", err
	}
	for _, dir := range []string{"bin", "Library/bin", "Scripts", "."} { // Packages for Windows use all four.
		if path, err := exec.LookPath(filepath.Join(prefix, dir, program)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s holds no %s", prefix, program)
}
