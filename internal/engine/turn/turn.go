// Package turn is one question's use of a project: one view of its files, its ledger, and its driver if that is needed.
// The steps of a question take a [Turn], and keep their own results.
package turn

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/host"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// Progress tells how far a question has come. Total is zero if the phase has no steps.
type Progress struct {
	Phase       string
	Done, Total int
}

// Project is what outlives a question. Its paths have forward slashes.
type Project struct {
	Root     string
	Install  *vitest.Install
	Ledger   *ledger.Stored
	Failures ledger.FailureLog
	Log      *slog.Logger
	// PackDir is as in [vitest.Pack]. PackKey stands for this checkout, this Node and this build.
	PackDir string
	PackKey inputs.Digest
}

// Options say how a question wants to be treated.
type Options struct {
	// Fresh reuses nothing.
	Fresh bool
	// Warm is set if the process will ask again. KeepGlobalSetup then leaves every global set-up up.
	Warm, KeepGlobalSetup bool
	// Vouches reports whether the user vouches for the outside world of a test file.
	Vouches    func(file string) bool
	OnProgress func(Progress)
	Explaining Explaining
}

// Explaining says how a question's failures are explained. The zero value leaves them as they are.
type Explaining struct {
	// Edits finds the uncommitted lines that each failing test runs.
	Edits bool
	// Compares sets them beside those of the last answer, and Folding is then as in [testrun.Outcome].
	Compares bool
	Folding  testrun.Folding
}

// Turn is not safe for concurrent use.
type Turn struct {
	Project
	// Told is the failures of the last answer, until this turn's have been compared with them.
	Told testrun.Told
	// Began is when the turn was opened.
	Began time.Time

	ctx       context.Context
	options   Options
	host      *host.Host
	view      *inputs.View
	measuring *vitest.Selection
	// current holds the modules that are known to be up to date in the view.
	current map[facts.Key]bool
	changes changes
	runs    runs

	hasLoggedStart bool
}

// Begin opens a turn, on a ledger whose set-up holds or has been forgotten. Its views are modelled on blank. The
// caller must call [Turn.End].
func Begin(ctx context.Context, project Project, h *host.Host, blank *inputs.View, options Options) *Turn {
	t := &Turn{Project: project, ctx: ctx, options: options, host: h, current: map[facts.Key]bool{}}
	t.Began = time.Now()
	t.view = blank.Apart(project.Ledger.Stamps)
	if options.Fresh || t.Ledger.Setup.DependsOnPlace {
		h.Stop()
	}
	if options.Fresh {
		t.Ledger.Forget()
	}
	// The commands may write, so they come before the first look at any file.
	t.changes.WritesUnseen = h.Renew(ctx, t.Ledger.Setup)
	if reason := t.Ledger.Setup.StaleReason(t.view, t.changes.WritesUnseen); reason != "" {
		t.Log.Debug("the set-up runs again", "because", reason)
		t.Ledger.ForgetSetup(t.view)
	}
	t.view.UseYields(t.Ledger.Setup.Yields)
	t.runs.failedAt = project.Failures.Read(t.view)
	t.Ledger.DropFailed(t.runs.failedAt)
	return t
}

// End closes the turn. It runs the teardowns if [Turn.Finish] has not.
func (t *Turn) End() {
	_, _ = t.Finish() // The question has failed already.
	t.Ledger.Dirty = t.Ledger.Dirty || t.view.Stamped()
	t.host.EndQuestion(t.options.Warm)
}

// Context returns the question's context.
func (t *Turn) Context() context.Context { return t.ctx }

// Limit gives the steps that follow less time than the question has, until the returned function is called.
func (t *Turn) Limit(limit time.Duration) (lift func()) {
	whole := t.ctx
	limited, cancel := context.WithTimeout(whole, limit)
	t.ctx = limited
	return func() {
		cancel()
		t.ctx = whole
	}
}

// View returns the present view of the project. [Turn.LookAgain] replaces it.
func (t *Turn) View() *inputs.View { return t.view }

// Holds reports whether the inputs of a fact are as they were. If that will cost a start of Vitest, it logs why not.
func (t *Turn) Holds(fact string, seen []inputs.Seen) bool {
	changed := t.view.FirstChange(seen)
	if changed != "" && !t.hasLoggedStart && !t.host.Running() {
		t.hasLoggedStart = true
		t.Log.Debug("starting Vitest", "for", fact, "because", ledger.DescribeChange(t.Root, changed))
	}
	return changed == ""
}

// Report tells the asker how far the question has come.
func (t *Turn) Report(phase string, done, total int) {
	if t.options.OnProgress != nil {
		t.options.OnProgress(Progress{phase, done, total})
	}
}

// Relative returns a file's path from the root.
func (t *Turn) Relative(file string) string {
	if rest, ok := strings.CutPrefix(file, t.Root+"/"); ok {
		return rest
	}
	return fspath.Relative(t.Root, file)
}

// IsFresh reports whether the question reuses nothing.
func (t *Turn) IsFresh() bool { return t.options.Fresh }

// IsWarm reports whether the driver stays for another question.
func (t *Turn) IsWarm() bool { return t.options.Warm }

// Explaining is as in [Options].
func (t *Turn) Explaining() Explaining { return t.options.Explaining }

// HasTransformed is false for a file that no test of this turn can have loaded through Vite.
func (t *Turn) HasTransformed(file string) bool { return t.host.HasTransformed(file) }

// Vouches is as in [Options].
func (t *Turn) Vouches(file string) bool { return t.options.Vouches(file) }

// Measure sets what the provider must measure from now on.
func (t *Turn) Measure(selection vitest.Selection) { t.measuring = &selection }

func (t *Turn) need() host.Need {
	return host.Need{
		Install: t.Install, View: t.view, Setup: t.Ledger.Setup, Measuring: t.measuring,
		Pack: func() vitest.Pack {
			key := t.PackKey.And(t.view.Digest(inputs.Install.Of(t.Root)))
			return vitest.Pack{Dir: t.PackDir, Group: "pack" + key.String()}
		},
		OnStart: func() { t.Report("starting Vitest", 0, 0) },
	}
}

// Ask makes one request of the driver, which it may first have to start.
func Ask[T any](t *Turn, request func(context.Context, *vitest.Driver) (*T, error)) (*T, host.Reply, error) {
	t.Ledger.Dirty = true
	return host.Ask(t.ctx, t.host, t.need(), func(driver *vitest.Driver) (*T, error) { return request(t.ctx, driver) })
}

// StartDriver makes sure that a driver runs.
func (t *Turn) StartDriver() error {
	t.Ledger.Dirty = true
	return t.host.Connect(t.ctx, t.need())
}

// LoadConfig makes sure that [Turn.Config] is known.
func (t *Turn) LoadConfig() error {
	if t.Config() != nil {
		return nil
	}
	if err := t.StartDriver(); err != nil {
		return err
	}
	return t.LookAgain()
}

// Config returns the config, or nil before [Turn.LoadConfig].
func (t *Turn) Config() *facts.Config { return t.Ledger.Setup.Config }

// ConfigName names the config for a reader.
func (t *Turn) ConfigName() string {
	if t.Config().File == "" {
		return "Vitest's default config"
	}
	return t.Relative(t.Config().File)
}

// ListTests returns the config's test files.
func (t *Turn) ListTests() (*ledger.Listing, error) {
	if known := t.Ledger.Setup.Listing; known != nil && t.Holds("the list of test files", known.Seen) {
		return known, nil
	}
	found, reply, err := Ask(t, func(ctx context.Context, d *vitest.Driver) (*vitest.Specs, error) {
		return d.ListSpecs(ctx)
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(found.Specs, testrun.Spec.Compare)
	slices.SortFunc(found.TypeSpecs, testrun.Spec.Compare)
	t.Ledger.Setup.Listing = &ledger.Listing{
		Specs:     found.Specs,
		TypeSpecs: found.TypeSpecs,
		Seen:      reply.Search(found.Effects),
	}
	return t.Ledger.Setup.Listing, nil
}

// ErrNoTests is said of a config, and follows its name.
var ErrNoTests = errors.New("finds no test file")

// CheckHasTests refuses a project with no test file, unless its config lets that pass.
func (t *Turn) CheckHasTests(listing *ledger.Listing) error {
	if len(listing.Specs)+len(listing.TypeSpecs) > 0 || t.Config().PassWithNoTests {
		return nil
	}
	return fmt.Errorf("%s %w in %s: add one, or check its `include`", t.ConfigName(), ErrNoTests, t.Root)
}
