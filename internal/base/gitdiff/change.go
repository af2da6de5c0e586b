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

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
)

// Change is everything that differs between the merge base and the working tree, untracked files included.
type Change struct {
	Base      string // the ref as the user would type it
	MergeBase string // the full name of the commit
	Files     []File // sorted by Path
	// Top is the absolute path of the repository's top folder, with forward slashes.
	Top string
	// Ignored lists, sorted and written like [File.Path], where git sees no change in the whole repository: what it
	// ignores, node_modules, and untracked repositories. A directory is one entry, and stands for all that is in it.
	Ignored []string
}

// File is one changed file. Its paths are relative to the project root, with forward slashes;
// those outside the project start with "../".
type File struct {
	Path    string
	OldPath string // set on a rename
	// Added is set when the base has no file at Path: it is new, untracked or renamed.
	Added   bool
	Deleted bool
	// Whole is set when every line counts as changed: the file is new, or is not text.
	Whole bool
	// Lines are the added or changed lines of a file that is not Whole: inclusive ranges, in order.
	Lines [][2]int
	// Before is the text at the merge base of a source file that has Hunks.
	Before string

	oldBlob string
	shifts  []shift
}

// shift says that, from a line on, the old file's numbers are higher by so many.
type shift struct{ from, by int }

// Touches reports whether the change adds or alters the line.
func (f *File) Touches(line int) bool {
	i, _ := slices.BinarySearchFunc(f.Lines, line, func(r [2]int, line int) int { return cmp.Compare(r[1], line) })
	return f.Whole || i < len(f.Lines) && f.Lines[i][0] <= line
}

// Without returns a copy that no longer touches some of its Lines, which are given in order.
func (f *File) Without(lines []int) File {
	narrowed := *f
	narrowed.Lines = nil
	keep := func(first, last int) {
		if first <= last {
			narrowed.Lines = append(narrowed.Lines, [2]int{first, last})
		}
	}
	for _, run := range f.Lines {
		for ; len(lines) > 0 && lines[0] <= run[1]; lines = lines[1:] {
			keep(run[0], lines[0]-1)
			run[0] = lines[0] + 1
		}
		keep(run[0], run[1])
	}
	return narrowed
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

// Replacement is one place where Count lines, from First on, stand in the place of OldCount lines from OldFirst on.
// Where lines were only deleted, First is the line that follows them.
type Replacement struct{ First, Count, OldFirst, OldCount int }

// Replacements returns the file's hunks, in order.
func (f *File) Replacements() []Replacement {
	var all []Replacement
	lines, by := f.Lines, 0
	for _, s := range f.shifts {
		first := s.from
		if len(lines) > 0 && lines[0][1] == s.from-1 {
			first, lines = lines[0][0], lines[1:]
		}
		all = append(all, Replacement{first, s.from - first, first + by, s.from - first + s.by - by})
		by = s.by
	}
	return all
}

// HasLines reports whether the change adds or alters any line of the file.
func (f *File) HasLines() bool { return f.Whole || len(f.Lines) > 0 }

// Find returns the changed file at path, or nil.
func (c *Change) Find(path string) *File {
	i, found := slices.BinarySearchFunc(c.Files, path, func(f File, path string) int {
		return cmp.Compare(f.Path, path)
	})
	if !found {
		return nil
	}
	return &c.Files[i]
}

// Load compares the working tree around root with the commit at which HEAD left base.
// An empty base stands for the one that the CI service's event implies or, without one, the default branch.
func Load(ctx context.Context, root, base string) (*Change, error) {
	repo, err := open(ctx, root)
	if err != nil {
		return nil, err
	}
	var (
		compared                   comparison
		files                      []File
		staged                     stagedPaths
		untracked, nested, ignored []string
	)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return repo.checkNotIgnored(groupCtx) })
	group.Go(func() (err error) {
		untracked, nested, err = repo.untracked(groupCtx)
		return err
	})
	group.Go(func() (err error) {
		ignored, err = repo.ignored(groupCtx)
		return err
	})
	group.Go(func() (err error) {
		if compared, err = repo.findComparison(groupCtx, base); err != nil {
			return err
		}
		group.Go(func() (err error) {
			staged, err = repo.staged(groupCtx, compared.mergeBase)
			return err
		})
		files, err = repo.diff(groupCtx, compared.mergeBase)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// A job's earlier steps leave reports and downloads behind, which are nobody's change.
	if compared.ifUnchanged != nil && len(files) == 0 && !slices.ContainsFunc(untracked, filekind.IsCode) {
		return nil, compared.ifUnchanged
	}
	if files, err = repo.withUntracked(ctx, compared.mergeBase, files, untracked); err != nil {
		return nil, err
	}
	staged.markAdded(files, untracked)
	if err := repo.readBefore(ctx, files); err != nil {
		return nil, err
	}
	change := &Change{
		Base: compared.base, MergeBase: compared.mergeBase, Top: filepath.ToSlash(repo.top),
		Files: files, Ignored: outermost(append(ignored, nested...)),
	}
	repo.moveIntoProject(change)
	return change, nil
}

// SincePullRequest returns what the working tree has on top of a pull request's last commit, in a job of GitHub's that
// has checked out a later one, such as the merge commit. Anywhere else, or if git cannot tell, it returns nil.
func SincePullRequest(ctx context.Context, root string) *Change {
	t, err := readTrigger()
	if err != nil || t.head == "" {
		return nil
	}
	if repo, err := open(ctx, root); err != nil || !repo.holds(ctx, "HEAD", t.head) || repo.holds(ctx, t.head, "HEAD") {
		return nil
	}
	change, _ := Load(ctx, root, t.head)
	return change
}

// moveIntoProject turns paths that start at the top into paths that start at the project root, and sorts them.
func (r *repository) moveIntoProject(change *Change) {
	for i := range change.Files {
		file := &change.Files[i]
		file.Path = r.inProject(file.Path)
		if file.OldPath != "" {
			file.OldPath = r.inProject(file.OldPath)
		}
	}
	slices.SortFunc(change.Files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	for i, path := range change.Ignored {
		change.Ignored[i] = r.inProject(path)
	}
	slices.Sort(change.Ignored)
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
