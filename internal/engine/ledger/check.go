package ledger

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/carry"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Test names may hold halves of surrogate pairs.
var lenient = jsontext.AllowInvalidUTF8(true)

// SetResult stores a test file's result in its record, without its output.
func (r *Record) SetResult(result *testrun.FileResult) (err error) {
	stored := *result
	stored.Spec, stored.Logs, stored.LogsDropped = testrun.Spec{}, nil, 0
	r.Result, err = json.Marshal(&stored, lenient)
	return err
}

// FileResult returns the stored result.
func (r *Record) FileResult(spec testrun.Spec) (*testrun.FileResult, error) {
	result := &testrun.FileResult{}
	err := json.Unmarshal(r.Result, result, lenient)
	result.Spec = spec
	return result, err
}

// Present is the state of the world that records are checked against.
type Present struct {
	Root string
	// FirstChange returns an input that is no longer as it was seen, or "".
	FirstChange func([]inputs.Seen) inputs.Input
	// FailedAt holds the time at which each test file was last seen to fail, in Unix nanoseconds.
	FailedAt map[testrun.Spec]int64
	// Vouches tells the test files whose outside world the user vouches for.
	Vouches func(file string) bool
	// NeedsCounters, unless nil, tells the files that a record must have had instrumented.
	NeedsCounters func(file string) bool
}

// Checker decides whether records hold, in two steps: [Checker.StaleReason] needs no driver, and [Checker.Carry] needs
// the modules up to date.
type Checker struct {
	ledger      *Ledger
	now         Present
	groupChange func(inputs.Digest) inputs.Input
	// moved returns the load that the same run would give now, or zero.
	moved func(inputs.Digest) inputs.Digest
	edit  func([2]string) *carry.Edit
}

// NewChecker returns a checker for one state of the world.
func (l *Ledger) NewChecker(now Present) *Checker {
	c := &Checker{ledger: l, now: now}
	c.groupChange = sets.Memoize(func(id inputs.Digest) inputs.Input { return now.FirstChange(l.Groups[id]) })
	c.moved, c.edit = sets.Memoize(c.move), sets.Memoize(c.compare)
	return c
}

// StaleReason says why a record does not hold, other than for the code of its modules.
func (c *Checker) StaleReason(spec testrun.Spec, r *Record) string {
	if c.now.FailedAt[spec] >= r.Began {
		return "it has failed since it last passed"
	}
	if r.Vouched != "" && !c.now.Vouches(spec.File) {
		return "it " + r.Vouched
	}
	for _, id := range r.Groups {
		if changed := c.groupChange(id); changed != "" {
			return DescribeChange(c.now.Root, changed)
		}
	}
	if c.now.NeedsCounters == nil {
		return ""
	}
	for _, id := range r.Loads {
		if load := c.ledger.Loads[id]; load.Module != "" && !load.Counted && c.now.NeedsCounters(load.File) {
			return fspath.Relative(c.now.Root, load.File) + " was not instrumented when it last ran"
		}
	}
	return ""
}

// DescribeChange words a change to an input.
func DescribeChange(root string, in inputs.Input) string {
	if name := in.Dependency(); name != "" {
		return "the package " + name + " was installed, removed or replaced"
	}
	switch kind, name := in.Split(); kind {
	case inputs.Packages:
		return "a script that it loads imports a computed name, and other packages are installed now"
	case inputs.Location:
		return "it may depend on the name of the checkout's directory"
	case inputs.File:
		return fspath.Relative(root, name) + " changed"
	case inputs.Absent:
		return name + " is left from an earlier run"
	case inputs.Env:
		return "the variable " + name + " changed"
	case inputs.EnvNames:
		return "it lists the environment, which has other variables now"
	case inputs.Yield:
		return name + " changed"
	case inputs.Clock:
		return "it reads the date"
	case inputs.Refusal:
		return "it connects to " + name + ", where something listens now"
	case inputs.Machine, inputs.Network:
		return "it asks about the machine, which is another now"
	default:
		return fmt.Sprintf("%s changed (%s)", fspath.Relative(root, name), kind)
	}
}

func (c *Checker) loadsOf(records []*Record) []*facts.Load {
	ids := map[inputs.Digest]bool{}
	for _, r := range records {
		sets.Add(ids, r.Loads)
	}
	var loads []*facts.Load
	for id := range ids {
		if load := c.ledger.Loads[id]; load.Module != "" {
			loads = append(loads, load)
		}
	}
	return loads
}

// Modules returns the modules that the records loaded.
func (c *Checker) Modules(records []*Record) []facts.Key {
	return sets.Map(c.loadsOf(records), func(load *facts.Load) facts.Key { return load.Module })
}

// EditedModules returns those of them whose new code must be outlined, for hits to be carried over to it.
func (c *Checker) EditedModules(records []*Record) []facts.Key {
	edited := map[facts.Key]bool{}
	for _, load := range c.loadsOf(records) {
		m := c.ledger.Setup.Modules[load.Module]
		if !m.HasCode(load.Code) && m.Counted == load.Counted && len(c.ledger.Outlines[load.Code]) > 0 {
			edited[load.Module] = true
		}
	}
	return slices.Collect(maps.Keys(edited))
}

// Carry returns the record as it stands for the code of now, or why the test file has to run.
func (c *Checker) Carry(old *Record) (*Record, string) {
	loads := make([]inputs.Digest, len(old.Loads))
	for i, id := range old.Loads {
		if loads[i] = c.moved(id); loads[i] == 0 || (old.Shared && loads[i] != id) {
			return nil, "code that it ran in " + fspath.Relative(c.now.Root, c.ledger.Loads[id].File) + " changed"
		}
	}
	if slices.Equal(loads, old.Loads) {
		return old, ""
	}
	carried := *old
	carried.Loads = loads
	return &carried, ""
}

func (c *Checker) move(id inputs.Digest) inputs.Digest {
	load := *c.ledger.Loads[id]
	// A script that Node loaded by itself is among the record's inputs.
	if load.Module == "" {
		return id
	}
	m := c.ledger.Setup.Modules[load.Module]
	// If the file changed while it was transformed, its code may be that of before.
	if slices.Contains(m.Seen, inputs.Seen{Input: inputs.File.Of(m.File)}) {
		return 0
	}
	if m.HasCode(load.Code) {
		return id
	}
	edit := c.edit([2]string{load.Code, m.Code})
	var scripts []facts.Script
	if edit == nil || m.Counted != load.Counted || json.Unmarshal(load.Scripts, &scripts, lenient) != nil {
		return 0
	}
	for i := range scripts {
		units, ok := edit.Carry(scripts[i].Units)
		if !ok {
			return 0
		}
		scripts[i].Units = units
	}
	moved, err := json.Marshal(scripts, lenient)
	if err != nil {
		return 0
	}
	load.Code, load.Scripts = m.Code, moved
	return c.ledger.AddLoad(&load)
}

func (c *Checker) compare(codes [2]string) *carry.Edit {
	var regions [2]carry.Region
	for i, code := range codes {
		if json.Unmarshal(c.ledger.Outlines[code], &regions[i]) != nil {
			return nil
		}
	}
	edit, _ := carry.Compare(&regions[0], &regions[1])
	return edit
}
