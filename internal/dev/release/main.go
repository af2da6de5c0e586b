// Command release builds the archives and npm packages of a version into dist/. It publishes nothing.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func main() {
	log.SetFlags(0)
	hostOnly := flag.Bool("host", false, "build only this platform's binary and npm package, and no archives")
	flag.Parse()
	version := strings.TrimPrefix(flag.Arg(0), "v")
	if flag.NArg() != 1 || semver.Canonical("v"+version) != "v"+version {
		log.Fatal("usage: scripts/release [-host] VERSION, such as 1.2.0 or 1.2.0-rc.1")
	}
	if err := release(".", version, *hostOnly); err != nil {
		log.Fatal(err)
	}
}

func release(checkout, version string, hostOnly bool) error {
	binaries, err := build(checkout, version, hostOnly)
	if err != nil {
		return err
	}
	return packForNpm(checkout, version, binaries)
}

// An artifact is an entry in GoReleaser's dist/artifacts.json.
type artifact struct {
	Type, Name, Path, Goos, Goarch string
}

// build runs GoReleaser, and returns the binaries that it made.
func build(checkout, version string, hostOnly bool) ([]artifact, error) {
	goreleaser, err := testenv.GoReleaser()
	if err != nil {
		return nil, err
	}
	args := []string{"release"}
	if hostOnly {
		args = []string{"build", "--single-target"}
	}
	// A snapshot needs no tag or remote, and is never published.
	cmd := exec.Command(goreleaser, append(args, "--snapshot", "--clean")...)
	cmd.Dir, cmd.Stderr = checkout, os.Stderr
	cmd.Env = append(cmd.Environ(), "VERSION="+version)
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("goreleaser: %w", err)
	}

	var artifacts []artifact
	text, err := os.ReadFile(filepath.Join(checkout, "dist", "artifacts.json"))
	if err := errors.Join(err, json.Unmarshal(text, &artifacts)); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(artifacts, func(a artifact) bool { return a.Type != "Binary" }), nil
}
