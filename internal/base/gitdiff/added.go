package gitdiff

import (
	"context"
	"path"
	"slices"
)

// stagedPaths maps each path that only the index has to true, and each that only the base has to false.
type stagedPaths map[string]bool

// staged tells what a patch cannot: that of a file which became a link looks like that of a new one.
func (r *repository) staged(ctx context.Context, commit string) (stagedPaths, error) {
	out, err := r.git(ctx,
		"diff-index", "--cached", "-z", "--name-status", "--no-renames", "--diff-filter=AD", commit, "--")
	staged := stagedPaths{}
	for entry := range slices.Chunk(splitAt(out, 0), 2) {
		staged[entry[1]] = entry[0] == "A"
	}
	return staged, err
}

func (staged stagedPaths) markAdded(files []File, untracked []string) {
	added := map[string]bool{}
	for _, name := range untracked {
		_, inBase := staged[name]
		added[name] = !inBase
	}
	for i := range files {
		file := &files[i]
		file.Added = added[file.Path]
		// The index holds a submodule as one entry, above its files.
		for name := file.Path; name != "." && !file.Added && !file.Deleted; name = path.Dir(name) {
			file.Added = staged[name]
		}
	}
}
