package gitdiff

import (
	"bytes"
	"context"
	"fmt"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
)

// readBefore gives each edited source file the text that it had at the merge base.
func (r *repository) readBefore(ctx context.Context, files []File) error {
	var edited []*File
	var names []byte
	for i := range files {
		if file := &files[i]; file.Hunks() > 0 && filekind.IsCode(file.Path) {
			edited, names = append(edited, file), fmt.Appendln(names, file.oldBlob)
		}
	}
	if len(edited) == 0 {
		return nil
	}
	out, err := r.gitWithInput(ctx, names, "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return err
	}
	rest := bytes.NewBuffer(out)
	for _, file := range edited {
		var size int
		if _, err := fmt.Fscanln(rest, &size); err != nil {
			return fmt.Errorf("git cannot read %s as it was at the base; check the clone with `git fsck`", file.Path)
		}
		file.Before = string(rest.Next(size))
		rest.Next(len("\n"))
	}
	return nil
}
