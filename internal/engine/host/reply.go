package host

import (
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// Reply tells the state of what was read while the driver answered one request.
type Reply struct {
	view, after *inputs.View
	began       time.Time
	memory      *memory
}

// Settle returns the digests of inputs that were read for the request: see [inputs.View.Settle].
func (r Reply) Settle(list []inputs.Input) []inputs.Seen {
	return r.view.Settle(list, r.began, r.after)
}

// Excuse is [inputs.View.Excuse] for what was rewritten during the request.
func (r Reply) Excuse(files []string) { r.view.Excuse(files) }

// Search returns the inputs of a search for files.
func (r Reply) Search(list []effects.Effect) []inputs.Seen {
	return r.Settle(r.memory.judge.Search(list))
}

// InputsOf returns the inputs of a file as the provider read it, transformed or not.
func (r Reply) InputsOf(file string) []inputs.Seen {
	if seen, transformed := r.memory.files[file]; transformed {
		return r.Settle(sets.Map(seen, func(s inputs.Seen) inputs.Input { return s.Input }))
	}
	return r.Settle(r.memory.judge.Transform(file, nil).Inputs)
}

// TransformIsSettled reports whether it is known what the driver's transform of a file was made from.
func (r Reply) TransformIsSettled(file string) bool {
	return inputs.Unsettled(r.memory.files[file]) == ""
}

// Place says where the driver runs.
func (r Reply) Place() effects.Place { return r.memory.place }

// Pin makes a change to a worker's inputs restart the driver, where it could not read them again: Vite remembers how
// an import resolved, and a spare worker holds the packages that it has loaded.
func (r Reply) Pin(list []inputs.Seen) {
	for _, seen := range list {
		dir, _ := inputs.PackageOf(seen.Input.Path())
		if _, known := r.memory.pinned[seen.Input]; !known && (dir != "" || seen.Input.DecidesImports()) {
			r.memory.pinned[seen.Input] = seen.Digest
		}
	}
}
