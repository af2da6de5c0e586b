package gitdiff

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	textdiff "github.com/rogpeppe/go-internal/diff"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
)

// hasLoneCR reports whether a source file has, or had, a line that ends with CR alone. JavaScript and coverage
// count such a line and git does not, so git's numbers are wrong from there on.
func (r *repository) hasLoneCR(patch *gitdiff.File) bool {
	path := filepath.Join(r.top, patch.NewName)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || !filekind.IsCode(patch.NewName) {
		return false
	}
	holdsOne := func(text string) bool { return strings.Count(text, "\r") > strings.Count(text, "\r\n") }
	content, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	return holdsOne(string(content)) || slices.ContainsFunc(patch.TextFragments, func(hunk *gitdiff.TextFragment) bool {
		return slices.ContainsFunc(hunk.Lines, func(line gitdiff.Line) bool { return holdsOne(line.Line) })
	})
}

// compareAtEveryLineEnd finds the changed lines of a file without git, which cannot be told to end a line at CR.
func (r *repository) compareAtEveryLineEnd(ctx context.Context, commit string, file *File) error {
	before, err := r.git(ctx, "cat-file", "blob", commit+":"+cmp.Or(file.OldPath, file.Path))
	if err != nil {
		return err
	}
	after, err := os.ReadFile(filepath.Join(r.top, file.Path))
	if err != nil {
		return err
	}
	patches, _, err := gitdiff.Parse(bytes.NewReader(textdiff.Diff("file", withLF(before), "file", withLF(after))))
	if err != nil {
		return fmt.Errorf("cannot compare the lines of %s: %w", file.Path, err)
	}
	var hunks []*gitdiff.TextFragment
	for _, patch := range patches {
		for _, hunk := range patch.TextFragments {
			hunks = append(hunks, withoutContext(hunk)...)
		}
	}
	file.Whole = false
	file.setHunks(hunks)
	return nil
}

func withLF(text []byte) []byte {
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// withoutContext splits a hunk at its unchanged lines. As in git, a deletion is placed at the line before it.
func withoutContext(hunk *gitdiff.TextFragment) (parts []*gitdiff.TextFragment) {
	passed := max(hunk.NewPosition-1, 0) // the number of the last line of the new text so far
	for i, line := range hunk.Lines {
		if line.Op == gitdiff.OpContext {
			passed++
			continue
		}
		if i == 0 || hunk.Lines[i-1].Op == gitdiff.OpContext {
			parts = append(parts, &gitdiff.TextFragment{NewPosition: passed})
		}
		part := parts[len(parts)-1]
		if line.Op == gitdiff.OpDelete {
			part.OldLines++
			continue
		}
		if passed++; part.NewLines == 0 {
			part.NewPosition = passed
		}
		part.NewLines++
	}
	return parts
}
