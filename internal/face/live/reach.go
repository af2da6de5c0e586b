package live

import (
	"slices"
	"sync"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/watch"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
)

// longPass is how long a pass runs before saves count everywhere, since the one that mends a test that hangs may be in
// a folder that no earlier pass has read. To do so at once would slow every pass in a large project.
const longPass = 5 * time.Second

// reach keeps a watcher's interest where the latest answer rests. A pass tells that only when it ends, so what was
// saved there since it began, and went unseen, counts then.
type reach struct {
	watcher  *watch.Watcher
	longPass time.Duration

	mu      sync.Mutex
	read    []string
	began   time.Time   // of the latest pass
	overdue *time.Timer // nil between passes
}

func (r *reach) beginPass() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.began, r.overdue = time.Now(), time.AfterFunc(r.longPass, r.widen)
}

// widen makes saves count everywhere, from the beginning of the pass that is under way until its end.
func (r *reach) widen() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.overdue != nil {
		r.watcher.Follow(watch.Interest{Read: r.read}, r.began)
	}
}

func (r *reach) endPass(footprint analysis.Footprint) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.overdue.Stop()
	r.overdue = nil
	interest := watch.Interest{Read: footprint.Read, Listed: footprint.Listed, Complete: true}
	if !footprint.Complete {
		// A pass that fails may have read little, and the save that mends it is likely where the last one read.
		read := slices.Concat(r.read, footprint.Read)
		slices.Sort(read)
		interest = watch.Interest{Read: slices.Compact(read)}
	}
	r.read = interest.Read
	r.watcher.Follow(interest, r.began)
}
