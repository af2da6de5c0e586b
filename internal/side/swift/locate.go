package swift

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

// A locator gives problems their path in the package. The output often has less: Swift Testing
// prints a file's name, a fatal error Module/File.swift, and XCTest no place for a thrown error.
type locator struct {
	dir   string
	files func() []string
	texts map[string][]byte
}

func newLocator(dir string) *locator {
	return &locator{
		dir:   dir,
		texts: map[string][]byte{},
		files: sync.OnceValue(func() []string { return swiftFiles(dir) }),
	}
}

func swiftFiles(dir string) []string {
	var files []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		switch {
		case name == ".":
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case path.Ext(name) == ".swift":
			files = append(files, name)
		}
		return nil
	})
	return files
}

func (l *locator) locate(f finding) Problem {
	p := f.Problem
	if p.Line == 0 {
		p.Path = ""
	}
	for _, at := range append([]place{{p.Path, p.Line}}, f.frames...) {
		if found := l.find(at.path, p.Test); found != "" {
			p.Path, p.Line = found, at.line
			return p
		}
	}
	if p.Path == "" {
		p.Path, p.Line = l.declaration(p.Test)
	}
	return p
}

// find returns the one file of the package that name can mean, or "".
func (l *locator) find(name, test string) string {
	if name == "" {
		return ""
	}
	if filepath.IsAbs(name) || path.IsAbs(name) {
		// macOS's tools drop /private from the real path of a temporary directory.
		for _, dir := range []string{l.dir, strings.TrimPrefix(l.dir, "/private")} {
			if relative, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(relative) {
				return filepath.ToSlash(relative)
			}
		}
		return ""
	}
	module, base := path.Split(name)
	candidates := keep(l.files(), func(file string) bool { return path.Base(file) == base })
	if len(candidates) > 1 {
		function, _, _ := strings.Cut(test, "(")
		function, _, _ = strings.Cut(function, " with ")
		candidates = keep(candidates, func(file string) bool {
			if module != "" {
				return strings.Contains("/"+file, "/"+module)
			}
			return bytes.Contains(l.text(file), []byte(function))
		})
	}
	if len(candidates) != 1 {
		return ""
	}
	return candidates[0]
}

// declaration returns where the XCTest method Class.method is declared, if only one place fits.
func (l *locator) declaration(test string) (file string, line int) {
	parts := strings.Split(test, ".")
	if len(parts) < 2 {
		return "", 0
	}
	class, method := []byte(parts[len(parts)-2]), []byte("func "+parts[len(parts)-1]+"(")
	candidates := keep(l.files(), func(file string) bool {
		return bytes.Contains(l.text(file), method) && bytes.Contains(l.text(file), class)
	})
	if len(candidates) != 1 || bytes.Count(l.text(candidates[0]), method) != 1 {
		return "", 0
	}
	text := l.text(candidates[0])
	return candidates[0], textfile.Line(text, bytes.Index(text, method))
}

func (l *locator) text(file string) []byte {
	if _, read := l.texts[file]; !read {
		l.texts[file], _ = os.ReadFile(filepath.Join(l.dir, file)) // One that cannot be read holds no test.
	}
	return l.texts[file]
}

func keep(files []string, wanted func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !wanted(file) })
}
