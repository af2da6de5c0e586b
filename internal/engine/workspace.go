package engine

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/cache"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/host"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// thisBuild tells one build of the tool from another, since development builds share a version.
var thisBuild = sync.OnceValue(func() string {
	build := buildinfo.Version()
	if binary, err := os.Executable(); err == nil {
		if info, err := os.Stat(binary); err == nil {
			build += fmt.Sprint(" ", info.Size())
			if !buildinfo.IsRelease() {
				build += fmt.Sprint(" ", info.ModTime().UnixNano())
			}
		}
	}
	return build
})

// workspace is one project under one config: its ledger, and its driver while that is warm.
type workspace struct {
	id, root string
	// hasDriver is as the latest turn left it.
	hasDriver atomic.Bool
	store     *cache.Store
	log       *slog.Logger

	// These belong to the Engine.
	group    string
	users    int
	lastUsed time.Time
	idle     *time.Timer

	// The rest belongs to whoever has the turn.
	turns  turns
	env    *inputs.Environment
	ledger *ledger.Stored
	host   *host.Host
}

func idOf(p analysis.Project) string {
	return strings.Join(append([]string{p.Root, p.Config}, slices.Sorted(slices.Values(p.Names))...), "\x00")
}

// groupOf is the same for the packages of one monorepo, which are kept in memory together.
func groupOf(p analysis.Project) string {
	if p.Part != nil {
		return p.Part.Top
	}
	return idOf(p)
}

func newWorkspace(p analysis.Project, store *cache.Store, log *slog.Logger) *workspace {
	return &workspace{
		id: idOf(p), root: p.Root, store: store, log: log,
		ledger: ledger.Open(store, "", log), host: host.New(p.Config, p.Names, log),
	}
}

// begin opens a turn on the ledger of this build, this Node, this Vitest and these values of the ambient variables.
func (w *workspace) begin(ctx context.Context, options turn.Options) (*turn.Turn, error) {
	install, err := vitest.Find(w.root)
	if err != nil {
		return nil, err
	}
	if w.env == nil {
		w.env = inputs.NewEnvironment(os.Environ(), w.store.Key())
	}
	node, _ := fspath.Real(install.Node) // A Node that cannot be resolved does not start either.
	name := inputs.Sum(thisBuild(), w.id, node, install.Dir, install.Version).And(w.env.Ambient()).String()
	if name != w.ledger.Name() {
		w.host.Stop()
		w.ledger = ledger.Open(w.store, name, w.log)
	}
	w.ledger.Load()
	project := turn.Project{
		Root: w.root, Install: install, Ledger: w.ledger, Failures: ledger.OpenFailureLog(w.store, w.root), Log: w.log,
	}
	return turn.Begin(ctx, project, w.host, w.env, options), nil
}

func (w *workspace) inTurn(background bool, work func()) {
	_, done, _ := w.turns.take(context.Background(), background) // It fails only if the context ends.
	defer done()
	work()
}

func (w *workspace) saveInTurn() { w.inTurn(true, func() { w.ledger.Save() }) }

func (w *workspace) stopDriver() {
	w.inTurn(false, func() {
		w.host.Stop()
		w.hasDriver.Store(false)
	})
}

func (w *workspace) close() {
	w.inTurn(false, func() {
		var closing sync.WaitGroup
		closing.Go(w.host.Stop)
		w.ledger.Save()
		closing.Wait()
	})
}
