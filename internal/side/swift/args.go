package swift

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxArgs     = 500
	maxArgBytes = 4096
)

var (
	// relocating options choose another package than the one that was checked.
	relocating = []string{"--package-path", "--chdir", "-C", "--multiroot-data-file"}
	// selecting options take a test's name or a pattern, which may look like a path.
	selecting = []string{"--filter", "--skip", "--specifier", "-s"}
)

// checkArgs treats every argument that could be a path as one. A list of the options that take paths would
// miss those of the next release, and those that go on to the compiler and the linker.
func checkArgs(dir string, args []string, allow func(string) error) error {
	if len(args) > maxArgs {
		return fmt.Errorf("swiftArgs has %d items, more than the limit of %d; give fewer", len(args), maxArgs)
	}
	for i, arg := range args {
		if len(arg) > maxArgBytes || strings.ContainsRune(arg, 0) {
			return fmt.Errorf("item %d of swiftArgs holds a NUL, or more than the limit of %d bytes; correct it",
				i+1, maxArgBytes)
		}
		option, _, _ := strings.Cut(arg, "=")
		if slices.Contains(relocating, option) {
			return fmt.Errorf("swiftArgs cannot choose the package with %s; give its directory as packagePath", option)
		}
		isPattern := i > 0 && slices.Contains(selecting, args[i-1]) && !strings.HasPrefix(arg, "-")
		if slices.Contains(selecting, option) || isPattern {
			continue
		}
		for _, path := range possiblePaths(arg) {
			if file, ok := strings.CutPrefix(path, "@"); ok && isFile(from(dir, file)) {
				return fmt.Errorf("swiftArgs cannot read arguments from %s, where they are not checked; "+
					"give them in swiftArgs itself", file)
			}
			if err := allow(from(dir, path)); err != nil {
				return fmt.Errorf("swiftArgs has %q, and %w", arg, err)
			}
		}
	}
	return nil
}

// possiblePaths covers PATH, --option=PATH, -Wl,-o,PATH, -IPATH and -isystemPATH.
func possiblePaths(arg string) []string {
	_, value, _ := strings.Cut(arg, "=")
	paths := append(strings.FieldsFunc(arg, func(r rune) bool { return r == '=' || r == ',' }), arg, value)
	for _, word := range slices.Clone(paths) {
		if len(word) > 2 && word[0] == '-' && word[1] != '-' {
			paths = append(paths, word[2:], strings.TrimLeft(word, "-abcdefghijklmnopqrstuvwxyz"))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// from does not clean the path: after a symlink, `..` leads elsewhere than it seems to.
func from(dir, path string) string {
	if filepath.VolumeName(path) != "" {
		return path
	}
	if path != "" && os.IsPathSeparator(path[0]) {
		return filepath.VolumeName(dir) + path
	}
	return dir + string(filepath.Separator) + path
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
