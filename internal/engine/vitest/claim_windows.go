package vitest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

const claimSuffix = ".claim"

// A claim is a file that names a driver's temp directories, and lies beside them. When this process is killed, the job
// object ends the driver before it can remove them, so a later process does. It knows an abandoned claim by being able
// to open it, which Windows allows only once its owner has closed it or is gone.
type claim struct{ file *os.File }

// newClaim claims a directory, and clears away the abandoned ones beside it.
func newClaim(dir string) (claim, error) {
	file, err := openAlone(dir+claimSuffix, windows.CREATE_ALWAYS)
	if err != nil {
		return claim{}, err
	}
	c := claim{file}
	c.add([]string{dir})
	go removeAbandoned(filepath.Dir(dir))
	return c, nil
}

// add claims those of the directories that lie beside the claim. No claim can have anything else removed.
func (c claim) add(dirs []string) {
	for _, dir := range dirs {
		if parent, _ := fspath.Follow(filepath.Dir(dir)); parent == filepath.Dir(c.file.Name()) {
			fmt.Fprintln(c.file, filepath.Base(dir))
		}
	}
}

// release removes the directories and then the claim. If one is still in use, the claim stays for a later process.
func (c claim) release() {
	if c.file == nil {
		return
	}
	names, err := io.ReadAll(io.NewSectionReader(c.file, 0, 1<<20))
	for line := range strings.Lines(string(names)) {
		if name, whole := strings.CutSuffix(line, "\n"); whole && isPlainName(name) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(filepath.Dir(c.file.Name()), name)))
		}
	}
	c.file.Close()
	if err == nil {
		os.Remove(c.file.Name())
	}
}

// isPlainName is false for a path, and for a name that Windows takes for the directory itself.
func isPlainName(name string) bool { return name != "" && !strings.ContainsAny(name, `/\:. `) }

func removeAbandoned(temp string) {
	entries, _ := os.ReadDir(temp) // What is not found now is found by a later process.
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, claimSuffix) {
			if file, err := openAlone(filepath.Join(temp, name), windows.OPEN_EXISTING); err == nil {
				claim{file}.release()
			}
		}
	}
}

// openAlone fails while another handle to the file is open, and keeps any other from being opened.
func openAlone(path string, disposition uint32) (*os.File, error) {
	handle, err := windows.CreateFile(windows.StringToUTF16Ptr(path), windows.GENERIC_READ|windows.GENERIC_WRITE, 0, nil,
		disposition, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}
