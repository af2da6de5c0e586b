package clients

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

const maxFileSize = 4 << 20

// An Edit is a change to one file.
type Edit struct {
	Path    string
	Subject string // such as `the server "vitest"`
	Content string // what the subject then reads; no more of the file, which may hold other servers' secrets

	before, after []byte
	bom           []byte // the file's byte order mark, if it has UTF-8's
	target        string // Path, with symlinks followed
	isNew         bool
}

// A plan is a list of edits. Clients may share a file, so each edit starts from what the earlier ones leave.
type plan struct {
	edits []Edit
	errs  []error
}

func (p *plan) add(path string, change func(*Edit) error) {
	e, err := p.open(path)
	if err == nil {
		err = change(&e)
	}
	isRepeat := slices.ContainsFunc(p.edits, func(other Edit) bool { return other.target == e.target })
	switch {
	case err != nil:
		if !slices.ContainsFunc(p.errs, func(other error) bool { return other.Error() == err.Error() }) {
			p.errs = append(p.errs, err)
		}
	case e.Needed() || !isRepeat:
		p.edits = append(p.edits, e)
	}
}

// textOf returns what a file holds after the edits so far, or "" if it cannot be read.
func (p *plan) textOf(path string) string {
	e, _ := p.open(path)
	return string(e.before)
}

func (p *plan) open(path string) (Edit, error) {
	e := Edit{Path: path, target: path}
	_, err := os.Lstat(path)
	if e.isNew = errors.Is(err, fs.ErrNotExist); !e.isNew {
		// CLAUDE.md and dotfiles are often symlinks, which a rename would replace.
		if e.target, err = fspath.Real(path); err != nil {
			return e, fmt.Errorf("%s cannot be followed: %w; repair or remove it", path, err)
		}
		if e.before, err = textfile.Read(path, maxFileSize); err != nil {
			return e, err
		}
		e.bom = byteOrderMark(path)
	}
	for _, earlier := range p.edits {
		if earlier.target == e.target {
			e.before = earlier.after
		}
	}
	return e, nil
}

func byteOrderMark(path string) []byte {
	const mark = "\uFEFF"
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if start, _ := io.ReadAll(io.LimitReader(file, int64(len(mark)))); string(start) == mark {
		return start
	}
	return nil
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
	if err := atomic.WriteFile(e.target, bytes.NewReader(slices.Concat(e.bom, e.after))); err != nil {
		return fmt.Errorf("%s is unchanged: %w; check its folder's permissions and the free space", e.Path, err)
	}
	if e.isNew {
		return os.Chmod(e.target, 0o644)
	}
	return nil
}
