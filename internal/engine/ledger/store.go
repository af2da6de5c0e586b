package ledger

import (
	"iter"
	"log/slog"
	"maps"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/cache"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/installed"
)

// Stored is a checkout's ledger with its place in the cache. Its group there holds the ledgers of the project's other
// checkouts, and other processes may write to it.
type Stored struct {
	*Ledger
	// Dirty is set while the ledger has something that the cache lacks.
	Dirty bool

	store *cache.Store
	group string
	log   *slog.Logger
	// replaces is the entry that the ledger was read from or written to, if the next write makes it needless.
	replaces []cache.Entry
	// source is the entry that the ledger started from, whoever wrote it.
	source cache.Entry
	// others are the other entries that have been read, as they are in this checkout.
	others map[cache.Entry]*Ledger
	// WantedBy is [installed.Wanted] for a file as it was seen. It reads each once.
	WantedBy func(inputs.Seen) []string
}

// Open returns an empty ledger for a checkout. It touches no disk.
func Open(store *cache.Store, group string, c checkout.Checkout, log *slog.Logger) *Stored {
	return &Stored{
		Ledger: New(c), store: store, group: group, log: log, others: map[cache.Entry]*Ledger{},
		WantedBy: sets.Memoize(func(file inputs.Seen) []string { return installed.Wanted(file.Input.Path()) }),
	}
}

// Group returns the name of the group in the cache.
func (s *Stored) Group() string { return s.group }

func writerOf(c checkout.Checkout) string { return inputs.Sum(c.Root).String() }

// Load takes the checkout's newest ledger, if another process has written that. A checkout that has none starts from
// the newest of another. The view, which may lack stamps, looks at this checkout.
func (s *Stored) Load(view *inputs.View) {
	if s.Dirty {
		return
	}
	entries, writer := s.store.List(s.group), writerOf(s.Checkout)
	own := sets.Filter(entries, func(e cache.Entry) bool { return e.Writer == writer })
	if s.source != (cache.Entry{}) {
		entries = nil
	}
	for _, e := range slices.Concat(own, entries) {
		if e == s.source {
			return
		}
		if stored := s.read(e); stored != nil {
			s.source, s.replaces = e, nil
			if e.Writer == writer || !fspath.Exists(stored.Checkout.Root) {
				s.replaces = []cache.Entry{e}
			}
			if s.Dirty = stored.Checkout != s.Checkout; s.Dirty {
				s.log.Debug("starting from the results of another checkout", "at", stored.Checkout.Root)
				stored.moveTo(view)
			}
			s.Ledger = stored
			return
		}
	}
}

func (s *Stored) read(e cache.Entry) *Ledger {
	stored := New(checkout.Checkout{})
	if err := s.store.Load(e, stored); err != nil {
		s.log.Debug("the cache entry is a miss", "cause", err)
		return nil
	}
	stored.portable = s.portable
	return stored
}

// Others yields the records of the group's other ledgers, the newest first, as they are in the view's checkout. It
// reads no more bytes than given.
func (s *Stored) Others(view *inputs.View, mostBytes int64) iter.Seq[*Ledger] {
	return func(yield func(*Ledger) bool) {
		entries := s.store.List(s.group)
		maps.DeleteFunc(s.others, func(e cache.Entry, _ *Ledger) bool { return !slices.Contains(entries, e) })
		for _, e := range entries {
			if e == s.source {
				continue
			}
			other, wasRead := s.others[e]
			if !wasRead {
				if mostBytes -= s.store.Size(e); mostBytes < 0 {
					return
				}
				if other = s.read(e); other != nil {
					other.Setup = newSetup()
					other.moveTo(view)
				}
				s.others[e] = other
			}
			if other != nil && !yield(other) {
				return
			}
		}
	}
}

// Save writes the ledger if it is dirty. A failure costs only speed.
func (s *Stored) Save() {
	if !s.Dirty {
		return
	}
	s.prune()
	e, err := s.store.Save(s.group, writerOf(s.Checkout), s.Ledger, s.replaces)
	if err != nil {
		s.log.Debug("the cache was not saved", "cause", err)
		return
	}
	s.Dirty, s.source, s.replaces = false, e, []cache.Entry{e}
}
