// Package live keeps answers current while files are saved.
package live

import (
	"context"
	"crypto/sha256"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/watch"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/monorepo"
)

const (
	// firstGrace is how long a pass may go on after a save has overtaken it. Most end sooner, which keeps Vitest warm.
	// It grows with each pass overtaken in a row, so that a test that writes into the project does get to end.
	firstGrace = time.Second
	// mostRepeats is how many passes in a row are repeated for changes that a program of the tests' may have made.
	mostRepeats = 2
)

// Saves follows the changes to a project, and to the workspace that it is part of.
type Saves struct {
	watcher *watch.Watcher
	ignored []string
	digests map[string][sha256.Size]byte
	reach   *reach

	mu      sync.Mutex
	changed map[string]bool
}

// A Pass is the work to do again after each save.
type Pass struct {
	// Run works on the files as they are at a generation. Its context may end once a save has overtaken it.
	Run func(ctx context.Context, generation uint64) analysis.Footprint
	// Settled says that the last Run holds for a generation. written is empty, or a file that was taken for the
	// output of a program that the tests start.
	Settled func(generation uint64, written string)
}

// WatchSaves starts to follow changes, except to the ignored files and in the ignored directories. A directory that
// holds the project itself is followed all the same. The caller must call [Saves.Close].
func WatchSaves(root string, ignored ...string) (*Saves, error) {
	s := &Saves{digests: map[string][sha256.Size]byte{}, changed: map[string]bool{}}
	for _, path := range ignored {
		if resolved := fspath.Resolve(path); path != "" && !isWithin(resolved, fspath.Resolve(root)) {
			s.ignored = append(s.ignored, resolved)
		}
	}
	watcher, err := watch.New(monorepo.WorkspaceOf(root), s.note)
	s.watcher, s.reach = watcher, &reach{watcher: watcher, longPass: longPass}
	return s, err
}

// Close stops following changes.
func (s *Saves) Close() { s.watcher.Close() }

// Generation rises with each change.
func (s *Saves) Generation() uint64 { return s.watcher.Generation() }

// Touch counts as a save, so that [Saves.Repeat] runs a new pass. Any goroutine may call it.
func (s *Saves) Touch() { s.watcher.Touch() }

func (s *Saves) note(path string) bool {
	// A folder above an ignored path may have been made for it. Any other file in that folder is noted by itself.
	excuses := func(ignored string) bool { return overlap(ignored, path) }
	if isEditorScratch(filepath.Base(path)) || slices.ContainsFunc(s.ignored, excuses) {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changed[path] = true
	return true
}

func isWithin(dir, path string) bool {
	return fspath.Within(filepath.ToSlash(dir), filepath.ToSlash(path))
}

func overlap(a, b string) bool { return isWithin(a, b) || isWithin(b, a) }

func isEditorScratch(name string) bool {
	return strings.HasSuffix(name, "~") || strings.HasPrefix(name, ".#") || name == ".DS_Store" ||
		slices.Contains([]string{".swp", ".swo", ".swx"}, filepath.Ext(name))
}

// Repeat runs a pass now and after each save, until ctx ends or saves can no longer be seen.
func (s *Saves) Repeat(ctx context.Context, pass Pass) error {
	for {
		generation, written := s.untilSettled(ctx, pass)
		if ctx.Err() != nil {
			return nil //nolint:nilerr // this is how watching ends
		}
		if err := s.watcher.Err(); err != nil {
			return err
		}
		pass.Settled(generation, written)
		if !s.awaitChange(ctx, generation) {
			return nil
		}
	}
}

// untilSettled runs passes until one during which nothing changed but its own output. Without that exception, a test
// that writes a file would start itself again for ever.
func (s *Saves) untilSettled(ctx context.Context, pass Pass) (generation uint64, written string) {
	generation = s.Generation()
	s.takeChanges()
	for grace, repeats := firstGrace, 0; ctx.Err() == nil; grace = min(4*grace, time.Hour) {
		unnamed := s.watcher.Unnamed()
		s.reach.beginPass()
		footprint, ended := s.runOnce(ctx, pass, generation, grace)
		s.reach.endPass(footprint)
		if len(footprint.Written) > 0 || footprint.WritesUnseen {
			_ = s.watcher.Sync(ctx) // It fails only once ctx has ended.
		}
		before := generation
		if generation = s.Generation(); generation == before || s.watcher.Err() != nil {
			break
		}
		paths, edited := s.takeChanges()
		others, editedOthers := notWritten(paths, footprint), notWritten(edited, footprint)
		switch {
		case !ended:
		case len(paths) == 0 || len(editedOthers) > 0 || !holds(footprint):
			repeats = 0
		case s.watcher.Unnamed() != unnamed && repeats < mostRepeats: // The tests' own output may have caused an overflow.
			repeats++
		case len(others) == 0:
			return generation, ""
		case footprint.WritesUnseen && repeats == mostRepeats:
			return generation, others[0]
		case footprint.WritesUnseen:
			repeats++
		}
	}
	return generation, ""
}

// notWritten also leaves out the folders above what was written, which change with it.
func notWritten(paths []string, footprint analysis.Footprint) []string {
	return sets.Filter(paths, func(path string) bool {
		return !slices.ContainsFunc(footprint.Written, func(written string) bool { return overlap(written, path) })
	})
}

func holds(footprint analysis.Footprint) bool { return footprint.Holds == nil || footprint.Holds() }

// runOnce also reports whether the pass ran to its end.
func (s *Saves) runOnce(
	ctx context.Context,
	pass Pass,
	generation uint64,
	grace time.Duration,
) (analysis.Footprint, bool) {
	ctx, cancel := context.WithCancel(ctx)
	var guard sync.WaitGroup
	defer guard.Wait()
	defer cancel()
	deadline := time.After(grace)
	guard.Go(func() {
		if s.awaitChange(ctx, generation) {
			select {
			case <-deadline:
				cancel()
			case <-ctx.Done():
			}
		}
	})
	footprint := pass.Run(ctx, generation)
	return footprint, ctx.Err() == nil
}

func (s *Saves) awaitChange(ctx context.Context, since uint64) bool {
	for {
		select {
		case <-s.watcher.Changes():
			if s.Generation() != since {
				return true
			}
		case <-ctx.Done():
			return false
		}
	}
}

// takeChanges returns the files that changed since the last call, and those of them that are code with new content.
func (s *Saves) takeChanges() (paths, edited []string) {
	s.mu.Lock()
	paths = slices.Sorted(maps.Keys(s.changed))
	clear(s.changed)
	s.mu.Unlock()

	for _, path := range paths {
		if digest, ok := codeDigest(path); ok {
			if digest != s.digests[path] {
				edited = append(edited, path)
			}
			s.digests[path] = digest
		} else {
			delete(s.digests, path)
		}
	}
	return paths, edited
}

func codeDigest(path string) (digest [sha256.Size]byte, ok bool) {
	if !filekind.IsCode(filepath.ToSlash(path)) || !fspath.IsFile(path) {
		return digest, false
	}
	file, err := os.Open(path)
	if err != nil {
		return digest, false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return [sha256.Size]byte(hash.Sum(nil)), err == nil
}
