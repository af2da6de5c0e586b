package analysis

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"sync"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/cache"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// ambient are the variables that Node, Vite or Vitest act on by themselves. Each set of values has its own ledger.
var ambient = []inputs.Input{
	inputs.Env.Of("CI"), inputs.Env.Of("TZ"), inputs.Env.Of("LANG"), inputs.Env.Of("LANGUAGE"), inputs.Env.Of("TMPDIR"),
	inputs.Env.Of("NO_COLOR"), inputs.Env.Of("FORCE_COLOR"), inputs.Env.Of("UPDATE_SNAPSHOT"), inputs.Env.Of("BASE_URL"),
	inputs.EnvPrefix.Of("LC_"), inputs.EnvPrefix.Of("NODE_"), inputs.EnvPrefix.Of("VITE"),
}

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
	setting setting
	store   *cache.Store
	log     *slog.Logger
	warm    bool

	// These belong to the Engine.
	users    int
	lastUsed time.Time
	idle     *time.Timer

	// The rest belongs to whoever has the turn.
	turns turns
	env   *inputs.Environment
	name  string // of the ledger in the store
	// apart gives this environment a ledger of its own, so that a terminal and a server do not undo each other's.
	apart   bool
	ledger  *ledger
	version cache.Version
	dirty   bool
	host    *host
	session *session
}

func newWorkspace(e *Engine, setting setting) *workspace {
	return &workspace{setting: setting, store: e.store, log: e.options.Log, warm: e.options.Warm}
}

// begin opens a session on a ledger whose set-up still holds.
func (w *workspace) begin(ctx context.Context, how asking) (*session, error) {
	install, err := vitest.Find(w.setting.root)
	if err != nil {
		return nil, err
	}
	if w.load(install); !w.apart && w.isOfAnotherEnvironment() {
		w.apart = true
		w.load(install)
	}
	s := newSession(ctx, w, install, how)
	w.session = s
	changed := firstChange(s.view, w.ledger.Setup)
	if how.fresh || changed != "" {
		w.log.Debug("nothing is reused", "fresh", how.fresh, "changed", changed)
		w.forget()
	}
	if len(w.ledger.Setup) == 0 {
		for _, in := range w.baseInputs() {
			w.ledger.Setup[in] = s.view.Digest(in)
		}
	}
	return s, nil
}

// isOfAnotherEnvironment reports whether today's ledger was made with other values of the variables that the config reads.
func (w *workspace) isOfAnotherEnvironment() bool {
	view, today := inputs.NewView(w.setting.root, w.env, nil), inputs.Date.Of("")
	for in, digest := range w.ledger.Setup {
		if in.IsVariable() && view.Digest(in) != digest {
			return view.Digest(today) == w.ledger.Setup[today]
		}
	}
	return false
}

func firstChange(view *inputs.View, seen map[inputs.Input]inputs.Digest) inputs.Input {
	for in, digest := range seen {
		if view.Digest(in) != digest {
			return in
		}
	}
	return ""
}

// baseInputs are those that decide which config Vitest finds. It looks in the directories above the root too.
func (w *workspace) baseInputs() []inputs.Input {
	list := []inputs.Input{inputs.Date.Of(""), inputs.Scope.Of(w.setting.root)}
	for _, dir := range inputs.Ancestors(w.setting.root) {
		for _, stem := range []string{"vitest.config", "vite.config", "vitest.workspace", "vitest.projects", "postcss.config", ".postcssrc"} {
			list = append(list, inputs.Stem.Of(path.Join(dir, stem)))
		}
	}
	return list
}

// load takes the stored ledger, if another process has written it since this one last did.
func (w *workspace) load(install *vitest.Install) {
	if w.env == nil {
		w.env = inputs.NewEnvironment(os.Environ(), w.store.Key())
	}
	node, _ := realPath(install.Node) // A Node that cannot be resolved does not start either.
	variables := ambient
	if w.apart {
		variables = []inputs.Input{inputs.EnvPrefix.Of("")}
	}
	name := inputs.Sum(thisBuild(), w.setting.id(), node, install.Dir, install.Version).And(w.env.Digest(variables...)).String()
	if name != w.name {
		w.closeHost()
		w.name, w.ledger, w.version, w.dirty = name, newLedger(), cache.Version{}, false
	}
	version := w.store.Version(name)
	if w.dirty || version == w.version {
		return
	}
	stored := newLedger()
	if err := w.store.Load(name, stored); err == nil {
		w.ledger = stored
	} else if !errors.Is(err, fs.ErrNotExist) {
		w.log.Debug("the cache entry is a miss", "cause", err)
	}
	w.version = version
}

func (w *workspace) forget() {
	w.closeHost()
	w.ledger.forget()
	w.dirty = true
}

func (w *workspace) save() {
	if !w.dirty {
		return
	}
	w.ledger.prune()
	if err := w.store.Save(w.name, w.ledger); err != nil {
		w.log.Debug("the cache was not saved", "cause", err)
		return
	}
	w.dirty, w.version = false, w.store.Version(w.name)
}

func (w *workspace) closeHost() {
	if w.host != nil {
		w.host.Close()
		w.host = nil
	}
}

func (w *workspace) inTurn(background bool, work func()) {
	_, done, _ := w.turns.take(context.Background(), background) // It fails only if the context ends.
	defer done()
	work()
}

func (w *workspace) saveInTurn() { w.inTurn(true, w.save) }

func (w *workspace) close() {
	w.inTurn(false, func() {
		var closing sync.WaitGroup
		closing.Go(w.closeHost)
		w.save()
		closing.Wait()
	})
}
