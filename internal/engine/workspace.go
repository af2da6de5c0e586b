package engine

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
	"github.com/vitest-mcp/vitest-mcp/internal/base/ci"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/cache"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/host"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/installed"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// thisBuild tells one build of the tool from another, and so one system and architecture from another.
var thisBuild = sync.OnceValue(func() inputs.Digest {
	binary, _ := os.Executable() // The version is then all that is known.
	return inputs.Sum(buildinfo.Version(), runtime.GOOS, runtime.GOARCH).And(inputs.OfProgram(binary))
})

// workspace is one project under one config and one set of flags: its ledger, and its driver while that is warm.
type workspace struct {
	id, root, top string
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
	ledger *ledger.Stored
	host   *host.Host
	// told is what the reader of a process that stays was last told.
	told testrun.Told
}

func idOf(p analysis.Project) string {
	names := slices.Sorted(slices.Values(p.Names))
	return strings.Join(slices.Concat([]string{p.Root, p.Config}, names, []string{"--"}, p.Flags), "\x00")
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
		id: idOf(p), root: p.Root, top: p.Top(), store: store, log: log,
		ledger: ledger.Open(store, "", checkout.Checkout{}, log), host: host.New(p.Config, p.Names, p.Flags, log),
	}
}

// begin opens a turn on the ledger of this build, this Node, this Vitest and these values of the ambient variables.
func (w *workspace) begin(ctx context.Context, variables []string, options turn.Options) (*turn.Turn, error) {
	install, err := vitest.Find(w.root)
	if err != nil {
		return nil, err
	}
	place := checkout.Find(w.root, w.top, install.Dir)
	// This only says where to look for results. Whether one holds, its inputs decide.
	project := installed.NameAbove(w.root) + "\x00" + place.Portable()(w.root)
	env := inputs.NewEnvironment(place, append(os.Environ(), variables...), []byte(project))
	w.host.UseVariables(variables)
	isRoot := strconv.FormatBool(os.Geteuid() == 0) // No file's permissions stop that user.
	programs := thisBuild().And(inputs.OfProgram(install.Node))
	group := inputs.Sum(project, place.Portable()(w.id), place.OddCharacters(), install.Version, isRoot).
		And(programs).And(env.Ambient()).String()
	if group != w.ledger.Group() || place != w.ledger.Checkout {
		w.host.Stop()
		w.ledger.Save()
		w.ledger = ledger.Open(w.store, group, place, w.log)
	}
	blank := inputs.NewView(place, env, nil)
	var packDir string
	if dir, err := w.store.Prepare(); err == nil {
		blank.Hide(filepath.ToSlash(dir))
		// A pack serves the very files that it was made from, which a later CI job does not have.
		if !options.Fresh && !ci.Detect(os.Getenv) {
			packDir = filepath.ToSlash(dir)
		}
	}
	w.ledger.Load(blank)
	t := turn.Begin(ctx, turn.Project{
		Root:     w.root,
		Install:  install,
		Ledger:   w.ledger,
		Failures: ledger.OpenFailureLog(w.store, project, place),
		Log:      w.log,
		PackDir:  packDir,
		PackKey:  inputs.Sum(w.root, os.Getenv("NODE_PATH")).And(programs),
	}, w.host, blank, options)
	if t.Told = w.ledger.History.Told; options.Warm {
		t.Told = w.told
	}
	return t, nil
}

// keepTold notes what an answer has told its reader.
func (w *workspace) keepTold(told testrun.Told, warm bool) {
	if warm {
		w.told = told
	} else if !told.Equal(w.ledger.History.Told) {
		w.ledger.History.Told, w.ledger.Dirty = told, true
	}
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
