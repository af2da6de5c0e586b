package gitdiff

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

// ignored lists what git ignores here and in the submodules. Git does not enter an ignored directory.
func (r *repository) ignored(ctx context.Context) ([]string, error) {
	out, err := r.git(ctx,
		"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--exclude=node_modules", "--directory")
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, name := range splitAt(out, 0) {
		paths = append(paths, strings.TrimSuffix(name, "/"))
	}
	for _, folder := range r.submodules(ctx) {
		inside, err := (&repository{top: filepath.Join(r.top, folder)}).ignored(ctx)
		if err != nil {
			inside = []string{"."} // nothing can be told of a submodule that git cannot open
		}
		for _, name := range inside {
			paths = append(paths, path.Join(folder, name))
		}
	}
	return paths, nil
}

// submodules returns the folders of those that are checked out.
func (r *repository) submodules(ctx context.Context) (folders []string) {
	if !fspath.IsFile(filepath.Join(r.top, ".gitmodules")) {
		return nil
	}
	out, _ := r.git(ctx, "ls-files", "-z", "--stage") // the diff reports an index that cannot be read
	for _, entry := range splitAt(out, 0) {
		_, folder, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, "160000 ") && fspath.Exists(filepath.Join(r.top, folder, ".git")) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// outermost drops repeats, and paths below another: git lists a folder that has only ignored files, and those too.
func outermost(paths []string) []string {
	listed := map[string]bool{}
	for _, name := range paths {
		listed[name] = true
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(name string) bool {
		for name = path.Dir(name); name != "."; name = path.Dir(name) {
			if listed[name] {
				return true
			}
		}
		return false
	})
}
