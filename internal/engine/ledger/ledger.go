// Package ledger holds all that is known of one project, and decides whether a record still holds. Each fact stands
// beside the inputs that it was derived from, and is used only while they are as they were.
package ledger

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// RecordsPerSpec is how many records of one test file are kept, so that undoing an edit needs no run.
const RecordsPerSpec = 3

// Ledger is what is kept in the cache for one checkout of a project.
type Ledger struct {
	Checkout checkout.Checkout
	portable func(string) string
	Stamps   inputs.Stamps
	Setup    *Setup

	// Records are those of passing test files, the most recently used first.
	Records map[testrun.Spec][]*Record
	// Loads and Groups are shared by the records, which name them by their digests. A group is the inputs that lie in
	// one installed package, or all the others.
	Loads  map[inputs.Digest]*facts.Load
	Groups map[inputs.Digest][]inputs.Seen
	// Outlines are values of carry.Region as JSON, by the digest of their code. An empty one says that there is none.
	Outlines map[string][]byte
	// Mutants are by source file.
	Mutants map[string]Mutants

	History History
	// ForgotAt is when the user last had the records discarded, in Unix nanoseconds. No older one is borrowed.
	ForgotAt int64
}

// Record is one run of a test file.
type Record struct {
	Result []byte // a testrun.FileResult as JSON, less its spec
	Loads  []inputs.Digest
	Groups []inputs.Digest
	// Began is the time of the run, in Unix nanoseconds, and RunSize its number of test files.
	Began   int64
	RunSize int
	// Unrepeatable says why the result cannot be reused. Such a record tells only what the test file loads.
	Unrepeatable string
	// Vouched says where it went that no probe follows, if it holds only while the user vouches for that.
	Vouched string
	// Shared is set if its worker also ran other test files. Its hits are then only a part, and cannot be moved.
	Shared bool
	// ReachesOut is set if it used a path, a port or a server that another run could be using.
	ReachesOut bool
	// Verdicts are what it made of mutants, the newest last.
	Verdicts []Verdicts
}

// New returns an empty ledger. Decoding into one leaves no map nil.
func New(c checkout.Checkout) *Ledger {
	return &Ledger{
		Checkout: c, portable: c.Portable(),
		Stamps: inputs.Stamps{}, Setup: newSetup(), Records: map[testrun.Spec][]*Record{},
		Loads: map[inputs.Digest]*facts.Load{}, Groups: map[inputs.Digest][]inputs.Seen{}, Outlines: map[string][]byte{},
		Mutants: map[string]Mutants{},
		History: History{
			Failures: map[testrun.Spec][]string{}, Millis: map[testrun.Spec]float64{},
			NotKept: map[testrun.Spec]testrun.Obstacle{},
		},
	}
}

// Forget drops all but the history.
func (l *Ledger) Forget() {
	stamps, history := l.Stamps, l.History
	clear(stamps)
	*l = *New(l.Checkout)
	l.Stamps, l.History, l.ForgotAt = stamps, history, time.Now().UnixNano()
}

// AddLoad stores a load, and returns its name, which is the same in every checkout.
func (l *Ledger) AddLoad(load *facts.Load) inputs.Digest {
	id := inputs.Sum(load.Project, load.Environment, l.portable(load.File), l.portable(string(load.Module)), load.Code,
		strconv.FormatBool(load.Counted), l.portable(string(load.Scripts)))
	l.Loads[id] = load
	return id
}

// AddGroup stores a group of inputs, and returns its name.
func (l *Ledger) AddGroup(seen []inputs.Seen) inputs.Digest {
	var id inputs.Digest
	for _, s := range seen {
		id = id.And(inputs.Sum(s.Input)).And(s.Digest)
	}
	l.Groups[id] = seen
	return id
}

// Keep makes a record the first of its spec's.
func (l *Ledger) Keep(spec testrun.Spec, r *Record) {
	l.inheritVerdicts(r, l.Records[spec])
	others := sets.Filter(l.Records[spec], func(other *Record) bool {
		isSame := slices.Equal(other.Loads, r.Loads) && slices.Equal(other.Groups, r.Groups)
		return !isSame && other.Unrepeatable == ""
	})
	l.Records[spec] = append([]*Record{r}, others[:min(len(others), RecordsPerSpec-1)]...)
}

// LoadsAny returns a function that tells whether a record has a load of which isWanted is true. The module is nil for
// a script that Node loaded, and for one that has not been transformed under the present set-up.
func (l *Ledger) LoadsAny(isWanted func(*facts.Load, *Module) bool) func(*Record) bool {
	wanted := sets.Memoize(
		func(id inputs.Digest) bool { return isWanted(l.Loads[id], l.Setup.Modules[l.Loads[id].Module]) },
	)
	return func(r *Record) bool { return slices.ContainsFunc(r.Loads, wanted) }
}

// prune drops what no record needs any more.
func (l *Ledger) prune() {
	if listing := l.Setup.Listing; listing != nil {
		listed := sets.Of(slices.Concat(listing.Specs, listing.TypeSpecs))
		keepKeys(l.Records, listed)
		keepKeys(l.History.Failures, listed)
		keepKeys(l.History.Millis, listed)
		keepKeys(l.History.Told.Files, listed)
		keepKeys(l.History.NotKept, listed)
	}
	loads, groups, codes := map[inputs.Digest]bool{}, map[inputs.Digest]bool{}, map[string]bool{}
	for _, records := range l.Records {
		for _, r := range records {
			sets.Add(loads, r.Loads)
			sets.Add(groups, r.Groups)
		}
	}
	for _, ids := range l.Setup.Preloads {
		sets.Add(groups, ids)
	}
	keepKeys(l.Loads, loads)
	keepKeys(l.Groups, groups)
	for _, load := range l.Loads {
		codes[load.Code] = true
	}
	keepKeys(l.Outlines, codes)
	maps.DeleteFunc(l.Mutants, func(file string, _ Mutants) bool { return !fspath.Exists(file) })
}

func keepKeys[K comparable, V any](m map[K]V, keep map[K]bool) {
	maps.DeleteFunc(m, func(key K, _ V) bool { return !keep[key] })
}
