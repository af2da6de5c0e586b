package proc

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestANamesakeInTheWorkingDirectoryIsPassedOver(t *testing.T) {
	project, bin := t.TempDir(), t.TempDir()
	for _, file := range []string{project + "/node", project + "/node.js", bin + "/node", bin + "/node.exe"} {
		if err := os.WriteFile(file, nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(project)
	t.Setenv("PATHEXT", ".EXE;.JS")
	t.Setenv("PATH", strings.Join([]string{".", "", bin}, string(filepath.ListSeparator)))
	if path, err := LookPath("node"); err != nil || filepath.Dir(path) != bin {
		t.Errorf("found %q, %v", path, err)
	}
	t.Setenv("PATH", ".")
	if path, err := LookPath("node"); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("found %q, %v", path, err)
	}
}
