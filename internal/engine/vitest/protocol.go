package vitest

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/carry"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// This file is the driver's protocol: a method for each request, with its parameters and its result. Paths are
// absolute, with forward slashes. The driver is part of the binary, so the two sides are always of one version.

// Options choose a config and its projects.
type Options struct {
	Config   string   `json:"config,omitempty"`
	Projects []string `json:"projects,omitempty"`
	// ListScripts asks for every script that the start loaded, as an input. It costs time, and is needed once.
	ListScripts bool `json:"listScripts"`
}

// Facts is what a started Vitest says of its config.
type Facts struct {
	Node     string   `json:"node"`
	Root     string   `json:"root"`
	Config   string   `json:"config"`
	Provider string   `json:"provider"`
	Include  []string `json:"include"`
	Exclude  []string `json:"exclude"`
	// ReportsUntested is set if a run of the whole suite lists the files that no test loads.
	ReportsUntested   bool `json:"reportsUntested"`
	ExcludeAfterRemap bool `json:"excludeAfterRemap"`
	// HasGraph is set if imports can be followed.
	HasGraph bool `json:"hasGraph"`
	// NotRecording says why this Vitest works at the plain level only.
	NotRecording string `json:"notRecording"`
	// CoversChildren is set if the processes that tests start count towards coverage.
	CoversChildren bool `json:"coversChildren"`
	// Support holds the config, set-up and global set-up files.
	Support  []string       `json:"support"`
	Projects []ProjectFacts `json:"projects"`
	// Temps are the directories that this process makes for itself.
	Temps []string `json:"temps"`
}

// ProjectFacts describes one of the config's projects.
type ProjectFacts struct {
	Name string `json:"name"`
	// Plain says why the project's test files cannot be recorded one by one.
	Plain   string `json:"plain"`
	Browser bool   `json:"browser"`
}

// News comes with every reply: what the driver has read and transformed since the last one.
type News struct {
	// Began is when work on the request began, in Unix milliseconds.
	Began int64 `json:"began"`
	// Files holds all the inputs of the transform of each file that was transformed.
	Files map[string][]inputs.Input `json:"files"`
	// Setup are further inputs of every test.
	Setup []inputs.Input `json:"setup"`
	// Untracked says why the inputs of the main process cannot be known.
	Untracked string   `json:"untracked"`
	Modules   []Module `json:"modules"`
}

// Module is a file as it is transformed for one environment of one project.
type Module struct {
	Key     string   `json:"key"`
	File    string   `json:"file"`
	Imports []string `json:"imports"` // keys
	// Code is a digest of the transformed code. Counted says whether istanbul was asked to instrument it.
	Code    string `json:"code"`
	Counted bool   `json:"counted"`
	// Sources are the other files that its source map leads to.
	Sources      []string `json:"sources"`
	Opaque       bool     `json:"opaque"`
	ReadsFiles   bool     `json:"readsFiles"`
	UsesPackages bool     `json:"usesPackages"`
	// Fault is the error of a transform that failed.
	Fault string `json:"fault"`
}

// RunKey returns the key of a module that stands for the spec's run: it imports the test file, first, and all that runs
// before it.
func RunKey(s testrun.Spec) string { return s.Project + "\x00\x00" + s.File }

// ModuleKeys returns the keys that the spec's file has in the environments that test files run in.
func ModuleKeys(s testrun.Spec) []string {
	return []string{s.Project + "\x00ssr\x00" + s.File, s.Project + "\x00client\x00" + s.File}
}

// FileOfKey returns the file of a module. That of a virtual module is no path.
func FileOfKey(key string) string {
	parts := strings.SplitN(key, "\x00", 3)
	file, _, _ := strings.Cut(parts[len(parts)-1], "?")
	return file
}

// Specs are the test files of the config, and what was read to find them.
type Specs struct {
	Specs     []testrun.Spec `json:"specs"`
	TypeSpecs []testrun.Spec `json:"typeSpecs"`
	Inputs    []inputs.Input `json:"inputs"`
}

// ListSpecs finds the test files.
func (d *Driver) ListSpecs(ctx context.Context) (*Specs, error) {
	return call[Specs](ctx, d, "listSpecs", nil)
}

// Sources are the files that Vitest reports even if no test loads them, and what was read to find them.
type Sources struct {
	Files  []string       `json:"files"`
	Inputs []inputs.Input `json:"inputs"`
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

// Admission holds the config's thresholds, and a verdict for each file that was asked about.
type Admission struct {
	Rules    []Rule    `json:"rules"`
	Verdicts []Verdict `json:"verdicts"`
}

// Rule is one set of thresholds. Scope is a glob key, or empty.
type Rule struct {
	Scope   string                      `json:"scope"`
	PerFile bool                        `json:"perFile"`
	Limits  map[istanbul.Metric]float64 `json:"limits"`
}

// Verdict is what Vitest's own matchers say of a file.
type Verdict struct {
	Admitted bool     `json:"admitted"`
	Globs    []string `json:"globs"` // the threshold keys that match it
}

// Admit asks the config about files.
func (d *Driver) Admit(ctx context.Context, files Selection) (*Admission, error) {
	return call[Admission](ctx, d, "admit", files)
}

// Measure adds to the files that the provider measures. With istanbul, All must come before any transform.
func (d *Driver) Measure(ctx context.Context, files Selection) error {
	_, err := call[struct{}](ctx, d, "measure", files)
	return err
}

// Invalidate makes Vitest transform files again.
func (d *Driver) Invalidate(ctx context.Context, files []string) error {
	_, err := call[struct{}](ctx, d, "invalidate", Selection{Files: files})
	return err
}

type moduleParams struct {
	Keys    []string `json:"keys"`
	Compile bool     `json:"compile"`
}

// Describe transforms modules. They arrive as News.
func (d *Driver) Describe(ctx context.Context, keys []string) error {
	_, err := call[struct{}](ctx, d, "describeModules", moduleParams{Keys: keys})
	return err
}

// Outline returns an carry.Region for each module that has one, by the digest of its code. With compile, code that
// V8 would refuse has none.
func (d *Driver) Outline(ctx context.Context, keys []string, compile bool) (map[string]jsontext.Value, error) {
	outlines, err := call[map[string]jsontext.Value](ctx, d, "outlineModules", moduleParams{keys, compile})
	if err != nil {
		return nil, err
	}
	return *outlines, nil
}

// Run asks for specs to be run, in the order given.
type Run struct {
	Specs     []testrun.Spec `json:"specs"`
	TypeSpecs []testrun.Spec `json:"typeSpecs"`
	// Record asks for a Record of each spec whose project allows it. Coverage has the provider measure the others.
	Record         bool `json:"record"`
	Coverage       bool `json:"coverage"`
	WriteSnapshots bool `json:"writeSnapshots"`
	Logs           bool `json:"logs"`
	// NameFilter is a pattern, or part of a name. Names are full names.
	NameFilter string   `json:"nameFilter"`
	Names      []string `json:"names"`
}

// Ran is the result of a Run.
type Ran struct {
	// Files lacks the specs that a cancellation cut off.
	Files   map[testrun.Spec]*testrun.FileResult `json:"-"`
	Records struct {
		Loads []Load   `json:"loads"`
		Tests []Record `json:"tests"`
	} `json:"records"`
	Unhandled []testrun.Error `json:"unhandled"`
	// Coverage is that of the specs that were not recorded.
	Coverage         []*istanbul.File `json:"coverage"`
	SnapshotsWritten int              `json:"snapshotsWritten"`
	// Spent is set if the driver is unfit for another run: a cancelled one has not stopped, or a global set-up failed.
	Spent bool `json:"spent"`
}

// Record is what one spec loaded and read.
type Record struct {
	testrun.Spec
	Loads  []int          `json:"loads"` // indexes into the run's loads
	Inputs []inputs.Input `json:"inputs"`
	// Untracked says why it may have other inputs too.
	Untracked string `json:"untracked"`
}

// Load is a module that a spec loaded, and the hits that it made there.
type Load struct {
	Project     string `json:"project"`
	Environment string `json:"environment"`
	File        string `json:"file"`
	// Module, Code and Counted are as in Module. They are empty for a script that Node loaded by itself.
	Module  string `json:"module"`
	Code    string `json:"code"`
	Counted bool   `json:"counted"`
	// Covers is set if the hits are the provider's own. The others only tell which functions ran.
	Covers bool `json:"covers"`
	// Scripts is a list of Script, one for each time that the module was evaluated.
	Scripts jsontext.Value `json:"scripts"`
}

// Script is the hits of one evaluation of a module.
type Script struct {
	Name   string       `json:"name"`
	URL    string       `json:"url,omitempty"`
	Offset int          `json:"offset"`
	Units  []carry.Unit `json:"units"`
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
	Files  jsontext.Value `json:"files"`
	Fault  string         `json:"fault"`
	Inputs []inputs.Input `json:"inputs"`
}

// Convert has the provider merge hits and map them to the source, as it does at the end of a run.
func (d *Driver) Convert(ctx context.Context, jobs []Job) ([]Converted, error) {
	converted, err := call[[]Converted](ctx, d, "convert", map[string]any{"jobs": jobs})
	if err != nil {
		return nil, err
	}
	return *converted, nil
}

// PrepareSpares starts workers for the next run. It does not wait for them.
func (d *Driver) PrepareSpares() { d.send("prepareSpares", nil) }

// Outcome returns the results of the run.
func (r *Ran) Outcome() *testrun.Outcome {
	return &testrun.Outcome{Files: slices.Collect(maps.Values(r.Files)), Unhandled: r.Unhandled, Ran: len(r.Files), SnapshotsWritten: r.SnapshotsWritten}
}
