package mcpserver

import (
	"context"
	"slices"
	"sync"

	"github.com/vitest-mcp/vitest-mcp/internal/face/live"
	"github.com/vitest-mcp/vitest-mcp/internal/face/project"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

// mostWatched bounds the suites that rerun after each save. The engine keeps as many projects warm.
const mostWatched = 3

// watchedSuites are the suites that the status tools were last asked about. A question about one root must not end
// the run of another, or a caller who asks about two in turn would never see either complete.
type watchedSuites struct {
	run      live.Runner
	cacheDir string

	mu      sync.Mutex
	recent  []watchedSuite // the most recent last
	closing sync.WaitGroup
}

type watchedSuite struct {
	root  string
	suite *live.Suite
}

// of returns a project's suite, and starts to watch it if need be.
func (w *watchedSuites) of(p project.Project) *live.Suite {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drop(func(old watchedSuite) bool { return old.suite.Stopped() })
	asked := watchedSuite{root: p.Root}
	if i := slices.IndexFunc(w.recent, func(old watchedSuite) bool { return old.root == p.Root }); i >= 0 {
		asked = w.recent[i]
		w.recent = slices.Delete(w.recent, i, i+1)
	} else {
		asked.suite = live.Watch(p.Selection(), w.run, timeLimit(p.Settings), w.cacheDir)
	}
	w.recent = append(w.recent, asked)
	if oldest := w.recent[0]; len(w.recent) > mostWatched {
		w.drop(func(old watchedSuite) bool { return old == oldest })
	}
	return asked.suite
}

// currentSuite returns what is known of a project's suite. A call that has a timeout of its own spends it on waiting
// for every result.
func (s *Server) currentSuite(ctx context.Context, c *call, p project.Project) testreport.Suite {
	if c.request.GetArguments()["timeout"] != nil {
		return s.suites.of(p).Await(ctx)
	}
	return s.suites.of(p).Current(ctx)
}

// keepOnly stops watching every other project.
func (w *watchedSuites) keepOnly(root string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drop(func(old watchedSuite) bool { return old.root != root })
}

func (w *watchedSuites) drop(unwanted func(watchedSuite) bool) {
	var kept []watchedSuite
	for _, old := range w.recent {
		if unwanted(old) {
			w.closing.Go(old.suite.Close)
		} else {
			kept = append(kept, old)
		}
	}
	w.recent = kept
}

func (w *watchedSuites) close() {
	w.keepOnly("")
	w.closing.Wait()
}
