package vitest

import (
	"context"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// This file and run.go are the driver's protocol: a method for each request, with its parameters and its result. Paths
// are absolute, with forward slashes. The driver is part of the binary, so the two sides are always of one version.

// Options choose a config and its projects.
type Options struct {
	Config   string   `json:"config,omitempty"`
	Projects []string `json:"projects,omitempty"`
	// Flags are Vitest's own: see [CheckFlags].
	Flags []string `json:"flags"`
	// ListScripts asks for every script that the start loaded, as an effect. It costs time, and is needed once.
	ListScripts bool `json:"listScripts"`
	Pack        Pack `json:"pack"`
	// FirstWorker is the test environment of a spare worker that starts beside Vitest. Without it, none does.
	FirstWorker string `json:"firstWorker"`
	// StandIns and CheckoutNames are those of the [checkout.Checkout].
	StandIns      [][2]string `json:"standIns"`
	CheckoutNames []string    `json:"checkoutNames"`
}

// Started is the result of a start.
type Started struct {
	Config *facts.Config `json:"config"`
	Yields *facts.Yields `json:"yields"`
}

// News comes with every reply: what the main process has done since the last one.
type News struct {
	// Began is when that began, in Unix milliseconds.
	Began int64 `json:"began"`
	// OfStart is set in the reply to a start.
	OfStart bool `json:"ofStart"`
	// Files holds all the effects of the transform of each file that was worked on.
	Files map[string][]effects.Effect `json:"files"`
	// Config holds the new effects of the config and its plugins, and GlobalSetups those of each owner's set-up.
	Config       []effects.Effect            `json:"config"`
	GlobalSetups map[string][]effects.Effect `json:"globalSetups"`
	// Restored are the files that were written or removed, and that now hold what they held before.
	Restored []string `json:"restored"`
	// RanInMain are the files that Vite has transformed for the main process, such as a global set-up.
	RanInMain []string       `json:"ranInMain"`
	Modules   []facts.Module `json:"modules"`
	// Failures holds an exit code that was set outside any run or global set-up, as by a plugin.
	Failures []testrun.Error `json:"failures"`
	// HasClosingCode is set if the project has code of its own that runs when Vitest closes.
	HasClosingCode bool `json:"hasClosingCode"`
}

// Rewritten returns the files that were written with the content that they had.
func (n *News) Rewritten() []string {
	lists := slices.AppendSeq([][]effects.Effect{n.Config}, maps.Values(n.Files))
	return effects.Rewritten(slices.Concat(slices.AppendSeq(lists, maps.Values(n.GlobalSetups))...))
}

// Specs are the test files of the config, and the effects of the search.
type Specs struct {
	Specs     []testrun.Spec   `json:"specs"`
	TypeSpecs []testrun.Spec   `json:"typeSpecs"`
	Effects   []effects.Effect `json:"effects"`
}

// ListSpecs finds the test files.
func (d *Driver) ListSpecs(ctx context.Context) (*Specs, error) {
	return call[Specs](ctx, d, "listSpecs", nil)
}

// Sources are the files that Vitest reports even if no test loads them, and the effects of the search.
type Sources struct {
	Files   []string         `json:"files"`
	Effects []effects.Effect `json:"effects"`
}

// Selection is a set of files. With OwnExclude, the config's coverage.exclude does not apply to it.
type Selection struct {
	Files []string `json:"files"`
	// All adds every file that the config admits.
	All        bool `json:"all"`
	OwnExclude bool `json:"ownExclude"`
}

// ListSources searches for what coverage.include matches.
func (d *Driver) ListSources(ctx context.Context, ownExclude bool) (*Sources, error) {
	return call[Sources](ctx, d, "listSources", Selection{OwnExclude: ownExclude})
}

// Admissions holds the config's thresholds, and what it says of each file that was asked about.
type Admissions struct {
	Rules []facts.Rule      `json:"rules"`
	Files []facts.Admission `json:"verdicts"`
}

// Admit asks the config about files.
func (d *Driver) Admit(ctx context.Context, files Selection) (*Admissions, error) {
	return call[Admissions](ctx, d, "admit", files)
}

// Done is the result of a request that has none.
type Done struct{}

// Measure adds to the files that the provider measures. With istanbul, All must come before any transform.
func (d *Driver) Measure(ctx context.Context, files Selection) (*Done, error) {
	return call[Done](ctx, d, "measure", files)
}

// Invalidate makes Vitest transform files again.
func (d *Driver) Invalidate(ctx context.Context, files []string) (*Done, error) {
	return call[Done](ctx, d, "invalidate", Selection{Files: files})
}

// Repeated is the result of running the config's commands again.
type Repeated struct {
	Same bool `json:"same"`
}

// RepeatCommands runs again each program that the config or a plugin has run to its end.
func (d *Driver) RepeatCommands(ctx context.Context) (*Repeated, error) {
	return call[Repeated](ctx, d, "repeatCommands", nil)
}

type moduleParams struct {
	Keys    []facts.Key `json:"keys"`
	Compile bool        `json:"compile"`
}

// Describe transforms modules. They arrive as News.
func (d *Driver) Describe(ctx context.Context, keys []facts.Key) (*Done, error) {
	return call[Done](ctx, d, "describeModules", moduleParams{Keys: keys})
}

// Outlines are values of carry.Region, by the digest of their code.
type Outlines map[string]jsontext.Value

// Outline returns the outline of each module that has one. With compile, code that V8 would refuse has none.
func (d *Driver) Outline(ctx context.Context, keys []facts.Key, compile bool) (*Outlines, error) {
	return call[Outlines](ctx, d, "outlineModules", moduleParams{keys, compile})
}

// SetUp is the result of running global set-ups.
type SetUp struct {
	Errors []testrun.Error `json:"errors"`
	Yields *facts.Yields   `json:"yields"`
	// WantsReruns is set if every set-up that is up has registered onTestsRerun.
	WantsReruns bool `json:"wantsReruns"`
}

// SetUp runs the global set-ups of the owners, in order, until one fails.
func (d *Driver) SetUp(ctx context.Context, owners []string, listScripts bool) (*SetUp, error) {
	d.hasSetUp = true
	return call[SetUp](ctx, d, "setUp", map[string]any{"owners": owners, "listScripts": listScripts})
}

// TornDown is the result of running the teardowns. Errors holds only those that fail a run of this Vitest.
type TornDown struct {
	Errors       []testrun.Error `json:"errors"`
	NeedsRestart bool            `json:"needsRestart"`
}

// TearDown runs the teardown of every global set-up that is up.
func (d *Driver) TearDown(ctx context.Context) (*TornDown, error) {
	return call[TornDown](ctx, d, "tearDown", nil)
}

// CloseVitest runs the project's closing code. No request may follow.
func (d *Driver) CloseVitest(ctx context.Context) (*TornDown, error) {
	return call[TornDown](ctx, d, "close", nil)
}

// Job asks for the coverage of one file. Without parts, it is a file that no test loaded.
type Job struct {
	File  string `json:"file"`
	Parts []Part `json:"parts"`
}

// Part is the hits that some specs, Times in number, each made.
type Part struct {
	Project     string         `json:"project"`
	Environment string         `json:"environment"`
	Scripts     jsontext.Value `json:"scripts"`
	Times       int            `json:"times"`
}

// Converted is the result of a Job.
type Converted struct {
	// Files is a list of istanbul.File: the job's, or those that its source map leads to.
	Files jsontext.Value `json:"files"`
	Fault string         `json:"fault"`
	// With a Fault, Parses is set if the file is sound as it is written, and Fatal if the provider threw.
	Parses bool `json:"parses"`
	Fatal  bool `json:"fatal"`
}

// Convert has the provider merge hits and map them to the source, as it does at the end of a run.
func (d *Driver) Convert(ctx context.Context, jobs []Job) (*[]Converted, error) {
	return call[[]Converted](ctx, d, "convert", map[string]any{"jobs": jobs})
}

// Pack says where workers keep what they find out about installed modules: see pack.mjs.
type Pack struct {
	// Dir holds the cache's entries. Without it the pack lasts as long as the driver.
	Dir   string `json:"dir"`
	Group string `json:"group"`
}

// UsePack has the later workers of some projects use a pack.
func (d *Driver) UsePack(ctx context.Context, pack Pack, projects []string) (*Done, error) {
	return call[Done](ctx, d, "usePack", map[string]any{"dir": pack.Dir, "group": pack.Group, "projects": projects})
}

// WantSpares has workers started on idle cores, for up to count test files that may run in this question.
func (d *Driver) WantSpares(count int) { d.send("wantSpares", map[string]int{"count": count}) }

// PrepareSpares has a few workers wait for the next question, and stops the rest.
func (d *Driver) PrepareSpares() { d.send("prepareSpares", nil) }
