package mcpserver

import (
	"sync"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/face/live"
	"github.com/vitest-mcp/vitest-mcp/internal/face/project"
)

// watchedSuite is the one suite that the status tools report on: that of the project in use.
type watchedSuite struct {
	run live.Runner

	mu      sync.Mutex
	root    string
	suite   *live.Suite
	closing sync.WaitGroup
}

// of returns a project's suite, and starts to watch it if need be.
func (w *watchedSuite) of(p project.Project) *live.Suite { return w.moveTo(p, true) }

// moveTo stops watching any other project. It returns p's suite, which is nil if it is not watched and start is unset.
func (w *watchedSuite) moveTo(p project.Project, start bool) *live.Suite {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.suite != nil && (w.root != p.Root || w.suite.Stopped()) {
		w.closing.Go(w.suite.Close)
		w.suite = nil
	}
	if w.suite == nil && start {
		w.root, w.suite = p.Root, live.Watch(analysis.Project{Root: p.Root}, w.run, timeLimit(p.Settings))
	}
	return w.suite
}

func (w *watchedSuite) close() {
	w.moveTo(project.Project{}, false)
	w.closing.Wait()
}
