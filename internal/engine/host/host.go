// Package host keeps a driver that holds nothing stale.
//
// Vite remembers how each import resolved for the life of its process, and Vitest what its config said. The host
// therefore keeps the inputs of all that its driver has read. It has the files that changed transformed again, and
// starts a new process for anything else.
package host

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// mostRestarts bounds the restarts within one question, for a set-up that changes its own imports each time.
const mostRestarts = 2

// Host has at most one driver at a time. It is not safe for concurrent use.
type Host struct {
	options vitest.Options
	env     []string
	log     *slog.Logger
	process *process

	// The rest is of the question under way.
	trace    Trace
	failures []testrun.Error
	restarts int
}

// process is a running driver.
type process struct {
	*vitest.Driver
	memory *memory
	setups setups
	// told is the set-up that it last gave what it knows.
	told *ledger.Setup
	// checked is the view in which it was last found to hold nothing stale. It is nil between questions.
	checked *inputs.View
	// measures is what it has been told to measure last, and measuresAll the whole project's selection, if ever.
	measures    *vitest.Selection
	measuresAll vitest.Selection
	pack        vitest.Pack
	// needsRestart is set once it has done something that leaves it unfit for another question.
	needsRestart bool
	// hasClosingCode is as in [vitest.News].
	hasClosingCode bool
}

// Need is what a question brings to each request.
type Need struct {
	Install *vitest.Install
	View    *inputs.View
	// Setup takes in what the driver reports.
	Setup *ledger.Setup
	// Measuring is what the provider must measure, if anything.
	Measuring *vitest.Selection
	// Pack costs a look at the installed packages, so it is asked for only once there is a driver.
	Pack    func() vitest.Pack
	OnStart func()
}

// New returns a host that has started nothing yet.
func New(config string, projects, flags []string, log *slog.Logger) *Host {
	return &Host{options: vitest.Options{Config: config, Projects: projects, Flags: flags}, log: log}
}

// UseVariables gives the driver these NAME=value pairs from now on, and stops one that was started with others.
func (h *Host) UseVariables(pairs []string) {
	if !slices.Equal(pairs, h.env) {
		h.Stop()
		h.env = pairs
	}
}

// HasTransformed reports whether there is a driver in which Vite has worked on a file.
func (h *Host) HasTransformed(file string) bool {
	return h.process != nil && h.process.memory.files[file] != nil
}

// Ask makes one request, of a driver that it first starts, restarts or brings up to date as needed. Like a request, it
// may return a result beside an error.
func Ask[T any](ctx context.Context, h *Host, need Need, request func(*vitest.Driver) (*T, error)) (*T, Reply, error) {
	if err := h.Connect(ctx, need); err != nil {
		return nil, Reply{}, err
	}
	result, err := request(h.process.Driver)
	reply := h.absorb(need)
	if need.Setup.DependsOnPlace {
		return nil, reply, ledger.ErrDependsOnPlace
	}
	return result, reply, err
}

// Renew begins a question. If commands alone make the config opaque, it runs them again, and stops the driver unless
// they print the same. It reports whether they did, and the given set-up is that driver's, and so is not opaque now.
func (h *Host) Renew(ctx context.Context, setup *ledger.Setup) bool {
	p := h.process
	if p == nil || p.memory.opaque == "" {
		return false
	}
	if repeated, err := p.RepeatCommands(ctx); err != nil || !repeated.Same {
		h.log.Debug("restarting Vitest", "because", "a command of the config's prints something else")
		h.Stop()
		return false
	}
	return p.told == setup
}

// CanRenew reports whether there is a driver whose config is opaque for its commands at most.
func (h *Host) CanRenew() bool { return h.process != nil && !h.process.memory.beyondCommands }

// Connect leaves the host with a driver that holds nothing stale, and that measures what the question measures.
func (h *Host) Connect(ctx context.Context, need Need) error {
	if err := h.Refresh(ctx, need); err != nil {
		return err
	}
	if h.process != nil && h.process.hasTransformedWithout(need.Measuring) {
		h.Stop()
	}
	if h.process == nil {
		if err := h.start(ctx, need); err != nil {
			return err
		}
	}
	if need.Setup.DependsOnPlace {
		return ledger.ErrDependsOnPlace
	}
	p := h.process
	if err := h.usePack(ctx, need); err != nil {
		return err
	}
	if need.Measuring == nil || p.measures == need.Measuring || !measuresBySelection(p.Config) {
		return nil
	}
	if p.measures = need.Measuring; need.Measuring.All {
		p.measuresAll = *need.Measuring
	}
	_, err := p.Measure(ctx, *need.Measuring)
	h.absorb(need)
	return err
}

// usePack leaves out the projects that are not recorded, which may load modules in ways of their own.
func (h *Host) usePack(ctx context.Context, need Need) error {
	p := h.process
	pack := need.Pack()
	if p.pack == pack {
		return nil
	}
	projects := sets.Map(recordedProjects(p.Config), func(project facts.Project) string { return project.Name })
	_, err := p.UsePack(ctx, pack, projects)
	if h.absorb(need); err == nil {
		p.pack = pack
	}
	return err
}

// measuresBySelection is false where the recorder takes all of V8's ranges, whatever the target.
func measuresBySelection(config *facts.Config) bool {
	return config.Instruments() || config.Reporters.SeeCoverage ||
		slices.ContainsFunc(config.Projects, func(p facts.Project) bool { return effects.WhyNotRecorded(config, p) != "" })
}

// hasTransformedWithout reports whether it is too late to have the whole project measured.
func (p *process) hasTransformedWithout(want *vitest.Selection) bool {
	return want != nil && want.All && measuresBySelection(p.Config) && len(p.memory.files) > 0 &&
		(!p.measuresAll.All || p.measuresAll.OwnExclude != want.OwnExclude)
}

// Refresh has a running driver forget the files that have changed, or stops it if that is not enough. It starts none.
func (h *Host) Refresh(ctx context.Context, need Need) error {
	p := h.process
	if p == nil || p.checked == need.View {
		return nil
	}
	midQuestion := p.checked != nil
	stale, reason := p.memory.stale(need.View, midQuestion)
	if !p.Alive() {
		reason = "its process has ended"
	}
	if midQuestion {
		h.trace.Invalidated = append(h.trace.Invalidated, stale...)
	}
	if reason != "" && midQuestion && h.restarts == mostRestarts && p.Alive() {
		p.memory.doubt(stale)
		p.checked, p.needsRestart = need.View, true
		return nil
	}
	if reason != "" {
		h.log.Debug("restarting Vitest", "because", reason)
		return h.stopInQuestion(ctx, need, midQuestion)
	}
	p.checked = need.View
	if !midQuestion {
		p.tell(need)
	}
	return h.invalidate(ctx, need, stale)
}

// stopInQuestion keeps the verdict of the teardowns, unless their set-ups are left from an earlier question.
func (h *Host) stopInQuestion(ctx context.Context, need Need, midQuestion bool) (err error) {
	if midQuestion {
		h.restarts++
		err = h.tearDown(ctx, need)
	}
	h.Stop()
	return err
}

func (h *Host) invalidate(ctx context.Context, need Need, files []string) error {
	if len(files) == 0 {
		return nil
	}
	_, err := h.process.Invalidate(ctx, files)
	h.absorb(need)
	for _, file := range files {
		delete(h.process.memory.files, file)
	}
	return err
}

func (h *Host) start(ctx context.Context, need Need) error {
	need.OnStart()
	// A file that was saved a moment ago is known to be at rest only if it is seen both before and after.
	for _, in := range effects.DiscoveryInputs(need.Install.Root) {
		need.View.Digest(in)
	}
	driver, err := vitest.Start(ctx, need.Install, h.env, func() vitest.Options {
		options := h.options
		options.ListScripts = need.Setup.Config == nil
		options.StandIns, options.CheckoutNames = need.View.Checkout().StandIns(), need.View.Checkout().Names()
		options.Pack, options.FirstWorker = need.Pack(), firstWorker(need.Setup.Config, need.View.Env())
		return options
	})
	if err != nil {
		return err
	}
	p := &process{Driver: driver, memory: newMemory(need.Install.Root, driver.Config, need.Setup), checked: need.View}
	h.process = p
	reply := h.absorb(need)
	p.memory.addSetup(need.Setup, reply.Settle(effects.DiscoveryInputs(need.Install.Root)))
	p.memory.addSetup(need.Setup, reply.Settle(effects.ConfigInputs(driver.Config)))
	p.tell(need)
	return nil
}

// firstWorker guesses the test environment of the first fork worker from the last config, if there is one. A module
// that Node preloads would run in a worker that is never used, so then none is wanted.
func firstWorker(last *facts.Config, env *inputs.Environment) string {
	if (facts.Project{NodeFlags: env.Value("NODE_OPTIONS")}).Preloads() {
		return ""
	}
	if last == nil {
		return "node"
	}
	if projects := recordedProjects(last); len(projects) > 0 && projects[0].Pool == "forks" {
		return cmp.Or(projects[0].Environment, "node")
	}
	return ""
}

func recordedProjects(config *facts.Config) []facts.Project {
	return sets.Filter(config.Projects, func(p facts.Project) bool { return effects.WhyNotRecorded(config, p) == "" })
}

// tell gives the question's set-up what the process knows. The set-up may be new, or be another process's.
func (p *process) tell(need Need) {
	need.Setup.SetConfig(need.View.Env(), p.Config, p.Yields)
	if p.setups.yields != nil {
		need.Setup.SetValues(need.View.Env(), p.setups.yields, p.setups.up)
	}
	p.told = need.Setup
	p.memory.copyTo(need.Setup)
}

func (h *Host) absorb(need Need) (reply Reply) {
	reply = Reply{view: need.View, after: need.View, memory: h.process.memory}
	for _, news := range h.process.TakeNews() {
		reply = h.process.memory.absorb(news, need.View, need.Setup, &h.trace)
		h.process.hasClosingCode = news.HasClosingCode
		h.failOutsideTests(need, news.Failures)
	}
	return reply
}

// failOutsideTests takes in failures that no record or global set-up stands for. Only a new start shows them again.
func (h *Host) failOutsideTests(need Need, failures []testrun.Error) {
	if len(failures) > 0 {
		h.failures = append(h.failures, failures...)
		h.process.memory.distrust(need.Setup, "failed the run")
	}
}

// Run runs specs. The global set-ups that they need must be up.
func (h *Host) Run(
	ctx context.Context,
	need Need,
	run vitest.Run,
	onFile func(*testrun.FileResult),
) (*vitest.Ran, Reply, error) {
	return Ask(ctx, h, need, func(driver *vitest.Driver) (*vitest.Ran, error) {
		p := h.process
		run.RerunFor, p.setups.untold = p.setups.untold, nil
		inBrowser := slices.ContainsFunc(run.Specs, func(s testrun.Spec) bool { return p.Config.Project(s.Project).Browser })
		ran, err := driver.Run(ctx, run, onFile)
		// A reporter of the project's may be written for one run.
		p.needsRestart = p.needsRestart || p.Config.Reporters.Attached > 0
		p.needsRestart = p.needsRestart || inBrowser || run.Types || ran == nil || ran.NeedsRestart
		if ran != nil && ran.Yields != nil {
			p.setups.yields = ran.Yields
			need.Setup.SetValues(need.View.Env(), ran.Yields, p.setups.up)
		}
		return ran, err
	})
}

// TakeTrace returns what the main process has done to files since the last call.
func (h *Host) TakeTrace() Trace {
	trace := h.trace
	h.trace = Trace{}
	return trace
}

// EndQuestion stops a driver that cannot serve another question. With warm, it readies any other for the next run.
func (h *Host) EndQuestion(warm bool) {
	h.trace, h.failures, h.restarts = Trace{}, nil, 0
	p := h.process
	switch {
	case p == nil:
		return
	case p.needsRestart || p.memory.beyondCommands || !p.Alive():
		h.Stop()
		return
	case warm:
		p.PrepareSpares()
	}
	p.checked, p.setups.untold = nil, p.setups.up
}

// Running reports whether there is a driver.
func (h *Host) Running() bool { return h.process != nil }

// Stop ends the driver, if there is one.
func (h *Host) Stop() {
	if h.process != nil {
		h.process.Close()
		h.process = nil
	}
}
