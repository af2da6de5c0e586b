// Package engine keeps projects warm, and lets the questions about each take turns. The analysis package answers them.
package engine

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/cache"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

const (
	// mostWarm bounds the drivers, and the projects that are kept in memory. A monorepo counts as one project.
	mostWarm = 3
	// idleLimit is how long an unused driver is kept.
	idleLimit = 10 * time.Minute
	// saveDelay keeps the writing of the cache out of a quick series of questions.
	saveDelay = 500 * time.Millisecond
)

// Options configure an Engine.
type Options struct {
	// Warm is for a process that will ask again: it starts workers ahead of need, and saves the cache when idle.
	Warm bool
	Log  *slog.Logger
	// CacheDir replaces the user's cache directory.
	CacheDir string
	// Folding says when an answer gives a single line to a failure that the last answer had too.
	Folding testrun.Folding
}

// Engine answers questions about any number of projects. It is safe for concurrent use; the questions about one
// project take turns.
type Engine struct {
	options Options
	store   *cache.Store

	mu         sync.Mutex
	workspaces []*workspace // the most recently used comes last
	closing    sync.WaitGroup
}

// New returns an Engine. It starts nothing until it is asked something.
func New(options Options) *Engine {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	return &Engine{options: options, store: cache.Open(options.CacheDir)}
}

// CacheDir returns where results are kept, or "" if the user has no cache directory.
func (e *Engine) CacheDir() string { return e.store.Dir() }

// Close waits for the questions under way, saves the cache and ends every driver.
func (e *Engine) Close() {
	e.mu.Lock()
	for _, w := range e.workspaces {
		e.closing.Go(w.close)
	}
	e.workspaces = nil
	e.mu.Unlock()
	e.closing.Wait()
}

// asking is how a question wants to be treated.
type asking struct {
	fresh, background bool
	explaining        turn.Explaining
	onProgress        func(analysis.Progress)
	onFootprint       func(analysis.Footprint)
}

// forReader is how the failures of an answer are explained.
func (e *Engine) forReader() turn.Explaining {
	return turn.Explaining{Edits: true, Compares: true, Folding: e.options.Folding}
}

// ask runs work on a project once it is that question's turn. work is given the project resolved.
func (e *Engine) ask(
	ctx context.Context,
	project analysis.Project,
	how asking,
	work func(*turn.Turn, analysis.Project) error,
) error {
	project, err := project.Resolved()
	if err != nil {
		return err
	}
	if err = e.takeTurn(ctx, project, how, work); errors.Is(err, ledger.ErrDependsOnPlace) {
		err = e.takeTurn(ctx, project, how, work)
	}
	return e.explainProjects(ctx, project, err)
}

func (e *Engine) takeTurn(
	ctx context.Context,
	project analysis.Project,
	how asking,
	work func(*turn.Turn, analysis.Project) error,
) error {
	if project.Part != nil {
		e.options.Log.Debug("asking", "package", project.Part.Path)
	}
	w := e.acquire(project)
	defer e.release(w)
	turnCtx, done, err := w.turns.take(ctx, how.background)
	if err != nil {
		return vitest.Interrupted(ctx)
	}
	defer done()
	t, err := w.begin(turnCtx, project.Env, turn.Options{
		Fresh: how.fresh, Warm: e.options.Warm, KeepGlobalSetup: project.KeepGlobalSetup, OnProgress: how.onProgress,
		Vouches: project.Vouches, Explaining: how.explaining,
	})
	if err != nil {
		if how.onFootprint != nil { // Nothing tells when a missing Vitest is installed.
			how.onFootprint(analysis.Footprint{Holds: func() bool { return false }})
		}
		return err
	}
	defer func() {
		t.End()
		w.hasDriver.Store(w.host.Running())
	}()
	if err = work(t, project); err == nil {
		w.keepTold(t.Told, e.options.Warm)
	} else { // Work that is cut short has not told all that it read.
		t.NoteUnseenReads()
	}
	if how.onFootprint != nil {
		_, _ = t.Finish() // Work that succeeded has called it, and has its result.
		how.onFootprint(t.Footprint())
	}
	return err
}

func (e *Engine) acquire(project analysis.Project) *workspace {
	e.mu.Lock()
	defer e.mu.Unlock()
	var w *workspace
	if at := slices.IndexFunc(e.workspaces, func(w *workspace) bool { return w.id == idOf(project) }); at >= 0 {
		w = e.workspaces[at]
		e.workspaces = slices.Delete(e.workspaces, at, at+1)
	} else {
		w = newWorkspace(project, e.store, e.options.Log)
	}
	e.workspaces = append(e.workspaces, w)
	w.users, w.group = w.users+1, groupOf(project)
	return w
}

func (e *Engine) release(w *workspace) {
	e.mu.Lock()
	defer e.mu.Unlock()
	w.users--
	w.lastUsed = time.Now()
	e.evict()
	if e.options.Warm {
		time.AfterFunc(saveDelay, func() { e.whenIdle(w, saveDelay, w.saveInTurn) })
		if w.idle != nil {
			w.idle.Stop()
		}
		w.idle = time.AfterFunc(idleLimit, func() { e.whenIdle(w, idleLimit, nil) })
	}
}

// whenIdle runs work if w has not been used for the given time. Without work, it retires w.
func (e *Engine) whenIdle(w *workspace, idle time.Duration, work func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	at := slices.Index(e.workspaces, w)
	switch {
	case at < 0 || w.users > 0 || time.Since(w.lastUsed) < idle:
	case work != nil:
		e.closing.Go(work)
	default:
		e.retire(at)
	}
}

// evict keeps the most recently used projects and drivers, and any that is in use.
func (e *Engine) evict() {
	groups, drivers := map[string]bool{}, 0
	for at, w := range slices.Backward(slices.Clone(e.workspaces)) {
		if len(groups) < mostWarm {
			groups[w.group] = true
		}
		if w.hasDriver.Load() {
			drivers++
		}
		switch {
		case w.users > 0:
		case !groups[w.group]:
			e.retire(at)
		case drivers > mostWarm && w.hasDriver.Swap(false):
			e.closing.Go(w.stopDriver)
		}
	}
}

func (e *Engine) retire(at int) {
	e.closing.Go(e.workspaces[at].close)
	e.workspaces = slices.Delete(e.workspaces, at, at+1)
}
