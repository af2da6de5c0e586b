//go:build unix

package fspath

import "path/filepath"

func follow(path string) (string, error) { return filepath.EvalSymlinks(path) }
