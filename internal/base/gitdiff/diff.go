package gitdiff

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// filesPerCall keeps an argument list within the 32,767 characters that Windows allows.
const filesPerCall = 50

// diff compares the files in the index, as they are on disk, with a commit.
func (r *repository) diff(ctx context.Context, commit string) ([]File, error) {
	patches, err := r.patches(ctx, commit, "--")
	if err != nil {
		return nil, err
	}
	var files, doubtful []File
	for i, patch := range patches {
		file := fileOf(patch)
		switch {
		case file.Deleted && i+1 < len(patches) && patches[i+1].NewName == file.Path:
			// A file that became a link, or the reverse, comes as a deletion and then an addition.
		case !file.Deleted && r.isSubmodule(file.Path):
			files = append(files, r.submoduleFiles(ctx, file.Path)...)
		case !file.Deleted && !patch.IsNew && r.hasLoneCR(patch):
			if err := r.compareAtEveryLineEnd(ctx, commit, &file); err != nil {
				return nil, err
			}
			files = append(files, file)
		case !file.Deleted && !patch.IsNew && (hasCarriageReturn(patch) || patch.IsBinary && r.isText(file.Path)):
			doubtful = append(doubtful, file)
		default:
			files = append(files, file)
		}
	}
	for batch := range slices.Chunk(doubtful, filesPerCall) {
		if err := r.compareAsText(ctx, commit, batch); err != nil {
			return nil, err
		}
	}
	return append(files, doubtful...), nil
}

// compareAsText finds the lines of files whose line ends may have changed, or that .gitattributes or a
// NUL makes git call binary. The first pass cannot: it must list a file in which only line ends differ,
// and must not print images.
func (r *repository) compareAsText(ctx context.Context, commit string, files []File) error {
	args := []string{"--text", "--ignore-cr-at-eol", commit, "--"}
	for _, file := range files {
		args = append(args, ":(literal)"+file.Path)
		if file.OldPath != "" {
			args = append(args, ":(literal)"+file.OldPath)
		}
	}
	patches, err := r.patches(ctx, args...)
	if err != nil {
		return err
	}
	hunks := map[string][]*gitdiff.TextFragment{}
	for _, patch := range patches {
		hunks[patch.NewName] = patch.TextFragments
	}
	for i := range files {
		files[i].Whole = false
		files[i].setHunks(hunks[files[i].Path])
	}
	return nil
}

func (r *repository) patches(ctx context.Context, args ...string) ([]*gitdiff.File, error) {
	out, err := r.git(ctx, append([]string{
		"diff-index", "--patch", "--unified=0", "--irreversible-delete", "--find-renames", "-l10000",
		"--indent-heuristic", "--full-index", "--no-ext-diff", "--no-textconv", "--no-color",
		"--src-prefix=a/", "--dst-prefix=b/", "--ignore-submodules=untracked",
	}, args...)...)
	if err != nil {
		return nil, err
	}
	patches, _, err := gitdiff.Parse(bytes.NewReader(out))
	if err != nil {
		return nil, fmt.Errorf("cannot read git's diff: %w", err)
	}
	return patches, nil
}

func fileOf(patch *gitdiff.File) File {
	switch {
	case patch.IsDelete:
		return File{Path: patch.OldName, Deleted: true}
	case patch.IsNew:
		return File{Path: patch.NewName, Whole: true}
	}
	file := File{Path: patch.NewName, Whole: patch.IsBinary, oldBlob: patch.OldOIDPrefix}
	file.setHunks(patch.TextFragments)
	if patch.IsRename {
		file.OldPath = patch.OldName
	}
	return file
}

// setHunks takes hunks that have no context.
func (f *File) setHunks(hunks []*gitdiff.TextFragment) {
	f.Lines, f.shifts = nil, nil
	by := 0
	for _, hunk := range hunks {
		first, count := int(hunk.NewPosition), int(hunk.NewLines)
		if count > 0 {
			f.Lines = append(f.Lines, [2]int{first, first + count - 1})
		}
		by += int(hunk.OldLines) - count
		f.shifts = append(f.shifts, shift{first + max(count, 1), by}) // a deletion is placed at the line before it
	}
}

func hasCarriageReturn(patch *gitdiff.File) bool {
	return slices.ContainsFunc(patch.TextFragments, func(hunk *gitdiff.TextFragment) bool {
		endsWithCRLF := func(line gitdiff.Line) bool { return strings.HasSuffix(line.Line, "\r\n") }
		return slices.ContainsFunc(hunk.Lines, endsWithCRLF)
	})
}

func (r *repository) isText(file string) bool {
	content, err := os.ReadFile(filepath.Join(r.top, file))
	return err == nil && utf8.Valid(content)
}

// isSubmodule asks the disk, since the patch of a submodule with uncommitted edits shows no mode.
func (r *repository) isSubmodule(file string) bool {
	info, err := os.Lstat(filepath.Join(r.top, file))
	return err == nil && info.IsDir()
}

// submoduleFiles lists every file of a submodule that moved or was edited, so that the tests which reach
// it run. None has changed lines: those belong to the other repository's pull requests.
func (r *repository) submoduleFiles(ctx context.Context, folder string) []File {
	out, _ := (&repository{top: filepath.Join(r.top, folder)}).git(ctx, "ls-files", "-z") // nothing if not checked out
	var files []File
	for _, name := range splitAt(out, 0) {
		if name != "./" {
			files = append(files, File{Path: path.Join(folder, name)})
		}
	}
	return files
}
