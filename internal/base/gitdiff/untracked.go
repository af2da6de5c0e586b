package gitdiff

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// untracked lists the files that git neither tracks nor ignores, and the repositories that lie among them.
func (r *repository) untracked(ctx context.Context) (files, nested []string, err error) {
	out, err := r.git(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--exclude=node_modules")
	for _, path := range splitAt(out, 0) {
		if folder, isRepository := strings.CutSuffix(path, "/"); isRepository {
			nested = append(nested, folder)
		} else {
			files = append(files, path)
		}
	}
	return files, nested, err
}

// withUntracked completes a diff with the untracked files.
func (r *repository) withUntracked(
	ctx context.Context, commit string, tracked []File, untracked []string,
) ([]File, error) {
	if len(untracked) > 0 && slices.ContainsFunc(tracked, func(f File) bool { return f.Deleted || f.OldPath != "" }) {
		return r.diffAsIfAdded(ctx, commit, untracked)
	}
	for _, path := range untracked {
		tracked = append(tracked, File{Path: path, Whole: true})
	}
	return tracked, nil
}

// diffAsIfAdded follows a file that was moved without `git mv`. Git pairs a deleted file only with one in
// the index, so the untracked ones are entered in a private copy of it.
func (r *repository) diffAsIfAdded(ctx context.Context, commit string, untracked []string) ([]File, error) {
	dir, err := os.MkdirTemp("", "vitest-mcp-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	private := *r
	private.index = filepath.Join(dir, "index")
	err = copyIndex(filepath.Join(r.gitDir, "index"), private.index)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// An entry without a time stamp is always read from disk, so any object name will do and none is written.
	var entries []byte
	for _, path := range untracked {
		entries = fmt.Appendf(entries, "100644 %s\t%s\x00", commit, path)
	}
	if _, err := private.gitWithInput(ctx, entries, "update-index", "-z", "--index-info"); err != nil {
		return nil, err
	}
	return private.diff(ctx, commit)
}

// copyIndex keeps the file's time, by which git knows which of its entries may be out of date.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, content, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
