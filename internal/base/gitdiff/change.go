// Package gitdiff finds the lines that differ between a merge base and the working tree.
// It runs git's plumbing only, which heeds none of the user's display settings and writes nothing.
package gitdiff

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sort"

	"golang.org/x/sync/errgroup"
)

// Change is everything that differs between the merge base and the working tree, untracked files included.
type Change struct {
	Base      string // the ref as the user would type it
	MergeBase string // the full name of the commit
	Files     []File // sorted by Path
}

// File is one changed file. Its paths are relative to the project root, with forward slashes;
// those outside the project start with "../".
type File struct {
	Path    string
	OldPath string // set on a rename
	Deleted bool
	// Whole is set when every line counts as changed: the file is new, or is not text.
	Whole bool
	// Lines are the added or changed lines of a file that is not Whole: inclusive ranges, in order.
	Lines [][2]int

	shifts []shift
}

// shift says that, from a line on, the old file's numbers are higher by so many.
type shift struct{ from, by int }

// Touches reports whether the change adds or alters the line.
func (f *File) Touches(line int) bool {
	i, _ := slices.BinarySearchFunc(f.Lines, line, func(r [2]int, line int) int { return cmp.Compare(r[1], line) })
	return f.Whole || i < len(f.Lines) && f.Lines[i][0] <= line
}

// OldLine returns the number that a line which the change leaves alone had at the merge base.
func (f *File) OldLine(line int) int {
	if i := sort.Search(len(f.shifts), func(i int) bool { return f.shifts[i].from > line }); i > 0 {
		return line + f.shifts[i-1].by
	}
	return line
}

// Hunks returns the number of places where lines were added, altered or deleted.
func (f *File) Hunks() int { return len(f.shifts) }

// HasLines reports whether the change adds or alters any line of the file.
func (f *File) HasLines() bool { return f.Whole || len(f.Lines) > 0 }

// Find returns the changed file at path, or nil.
func (c *Change) Find(path string) *File {
	i, found := slices.BinarySearchFunc(c.Files, path, func(f File, path string) int { return cmp.Compare(f.Path, path) })
	if !found {
		return nil
	}
	return &c.Files[i]
}

// Load compares the working tree around root with the commit at which HEAD left base.
// An empty base stands for the pull request's base or, outside one, the default branch.
func Load(ctx context.Context, root, base string) (*Change, error) {
	repo, err := open(ctx, root)
	if err != nil {
		return nil, err
	}
	change := &Change{Base: base}
	var untracked []string
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return repo.checkNotIgnored(groupCtx) })
	group.Go(func() (err error) {
		untracked, err = repo.untracked(groupCtx)
		return err
	})
	group.Go(func() (err error) {
		if change.Base, change.MergeBase, err = repo.findMergeBase(groupCtx, base); err != nil {
			return err
		}
		change.Files, err = repo.diff(groupCtx, change.MergeBase)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if change.Files, err = repo.withUntracked(ctx, change.MergeBase, change.Files, untracked); err != nil {
		return nil, err
	}
	for i := range change.Files {
		file := &change.Files[i]
		file.Path = repo.inProject(file.Path)
		if file.OldPath != "" {
			file.OldPath = repo.inProject(file.OldPath)
		}
	}
	slices.SortFunc(change.Files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return change, nil
}

// Prefix returns the path of root inside its repository, with forward slashes; "." when it is the top.
func Prefix(ctx context.Context, root string) (string, error) {
	repo, err := open(ctx, root)
	if err != nil {
		return "", err
	}
	return repo.prefix, nil
}

func (r *repository) inProject(path string) string {
	relative, _ := filepath.Rel(filepath.FromSlash(r.prefix), filepath.FromSlash(path)) // both lie below the top
	return filepath.ToSlash(relative)
}
