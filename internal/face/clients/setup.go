package clients

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

const maxFileSize = 4 << 20

// Setup is what to set up.
type Setup struct {
	Clients      []*Client
	Project      string
	Command      string // how clients start vitest-mcp; by default, as this program was installed
	Hook         bool
	Instructions bool
}

// An Edit is a change to one file.
type Edit struct {
	Path    string
	Subject string // such as `the server "vitest"`
	Content string // what the subject then reads; no more of the file, which may hold other servers' secrets

	before, after []byte
	target        string // Path, with symlinks followed
	isNew         bool
}

// Plan works out every edit and makes none, so that one bad file leaves all files as they are.
func (s Setup) Plan() ([]Edit, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// A project's files are shared with others, for whom only the bare name can be right. The clients with
	// a config for the user are desktop programs, which do not have the shell's PATH.
	forUser := cmp.Or(s.Command, executable)
	forProject := cmp.Or(s.Command, nameOnPath(executable), executable)

	var edits []Edit
	var errs []error
	plan := func(path string, change func(*Edit) error) {
		if !slices.ContainsFunc(edits, func(e Edit) bool { return e.Path == path }) {
			edit, err := newEdit(path, change)
			edits, errs = append(edits, edit), append(errs, err)
		}
	}
	for _, client := range s.Clients {
		path, command := filepath.Join(s.Project, client.projectFile), forProject
		if client.userFile != nil {
			command = forUser
			if path, err = client.userFile(); err != nil {
				return nil, err
			}
		}
		plan(path, func(e *Edit) error { return client.addServer(e, command) })
		if s.Instructions {
			plan(filepath.Join(s.Project, cmp.Or(client.instructions, "AGENTS.md")), addInstructions)
		}
	}
	if s.Hook {
		plan(filepath.Join(s.Project, ".claude", "settings.local.json"), func(e *Edit) error {
			return addHook(e, forProject)
		})
	}
	return edits, errors.Join(errs...)
}

// nameOnPath returns our name if PATH leads from it to executable.
func nameOnPath(executable string) string {
	found, _ := exec.LookPath(buildinfo.Name)
	a, errA := os.Stat(found)
	b, errB := os.Stat(executable)
	if errA != nil || errB != nil || !os.SameFile(a, b) {
		return ""
	}
	return buildinfo.Name
}

func newEdit(path string, change func(*Edit) error) (Edit, error) {
	e := Edit{Path: path, target: path}
	_, err := os.Lstat(path)
	if e.isNew = errors.Is(err, fs.ErrNotExist); !e.isNew {
		// CLAUDE.md and dotfiles are often symlinks, which a rename would replace.
		if e.target, err = filepath.EvalSymlinks(path); err != nil {
			return e, fmt.Errorf("%s cannot be followed: %w; repair or remove it", path, err)
		}
		if e.before, err = textfile.Read(path, maxFileSize); err != nil {
			return e, err
		}
	}
	err = change(&e)
	return e, err
}

// Needed tells whether the edit changes anything.
func (e Edit) Needed() bool { return !bytes.Equal(e.before, e.after) }

// Apply makes the edit, whole or not at all. A file that exists keeps its permissions.
func (e Edit) Apply() error {
	if !e.Needed() {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(e.target), 0o755); err != nil {
		return err
	}
	if err := atomic.WriteFile(e.target, bytes.NewReader(e.after)); err != nil {
		return fmt.Errorf("%s is unchanged: %w; check its folder's permissions and the free space", e.Path, err)
	}
	if e.isNew {
		return os.Chmod(e.target, 0o644)
	}
	return nil
}

func lineBreak(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
