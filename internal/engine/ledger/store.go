package ledger

import (
	"errors"
	"io/fs"
	"log/slog"
	"maps"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/cache"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Stored is a ledger with its place in the cache, which other processes may write to.
type Stored struct {
	*Ledger
	// Dirty is set while the ledger has something that the cache lacks.
	Dirty bool

	store   *cache.Store
	name    string
	version cache.Version
	log     *slog.Logger
}

// Open returns an empty ledger for the cache entry of a name. It touches no disk.
func Open(store *cache.Store, name string, log *slog.Logger) *Stored {
	return &Stored{Ledger: New(), store: store, name: name, log: log}
}

// Name returns the name of the cache entry.
func (s *Stored) Name() string { return s.name }

// Load takes the stored ledger, if another process has written it since this one last did.
func (s *Stored) Load() {
	version := s.store.Version(s.name)
	if s.Dirty || version == s.version {
		return
	}
	stored := New()
	if err := s.store.Load(s.name, stored); err == nil {
		s.Ledger = stored
	} else if !errors.Is(err, fs.ErrNotExist) {
		s.log.Debug("the cache entry is a miss", "cause", err)
	}
	s.version = version
}

// Save writes the ledger if it is dirty. A failure costs only speed.
func (s *Stored) Save() {
	if !s.Dirty {
		return
	}
	s.prune()
	if err := s.store.Save(s.name, s.Ledger); err != nil {
		s.log.Debug("the cache was not saved", "cause", err)
		return
	}
	s.Dirty, s.version = false, s.store.Version(s.name)
}

// FailureLog holds the time at which each of a project's test files was last seen to fail. It is an entry of its own,
// written at once, so that a failure overrides the passes in every ledger of the project and in every process.
type FailureLog struct {
	store *cache.Store
	name  string
}

// OpenFailureLog returns the log of the project at root.
func OpenFailureLog(store *cache.Store, root string) FailureLog {
	return FailureLog{store, inputs.Sum(root).String() + "-failures"}
}

// Read returns the times, in Unix nanoseconds.
func (f FailureLog) Read() map[testrun.Spec]int64 {
	times := map[testrun.Spec]int64{}
	_ = f.store.Load(f.name, &times) // There is none until a test has failed.
	return times
}

// Add stores further times.
func (f FailureLog) Add(times map[testrun.Spec]int64) error {
	all := f.Read()
	maps.Copy(all, times)
	return f.store.Save(f.name, all)
}
