package analysis

import (
	"maps"
	"slices"
	"strconv"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// entriesPerSpec is how many results of one test file are kept, so that undoing an edit needs no run.
const entriesPerSpec = 3

// ledger is all that is known of one project, and what is kept in the cache. Each fact stands beside the inputs that
// it was derived from, and is used only while they are as they were. Setup holds the inputs of every fact.
type ledger struct {
	Setup  map[inputs.Input]inputs.Digest
	Facts  *vitest.Facts
	Stamps inputs.Stamps

	Specs *specListing
	// Admissions holds the config's view of the source files, with its own exclude and without.
	Admissions map[bool]*admission
	Modules    map[string]*module
	// Outlines are carry.Regions as JSON, by the digest of their code. An empty one says that there is none.
	Outlines map[string][]byte

	// Entries are the results of passing test files, the most recently used first.
	Entries map[testrun.Spec][]*entry
	// Loads and Groups are shared by the entries, which name them by their digests.
	Loads  map[inputs.Digest]*vitest.Load
	Groups map[inputs.Digest][]inputs.Seen
	// Conversions hold the coverage of each source file, the most recently made first.
	Conversions map[string][]*conversion

	History history
}

// history outlives a change to the set-up, since no answer depends on it.
type history struct {
	// Failures are the tests that failed when their file last ran. A file that failed as a whole has no names.
	Failures map[testrun.Spec][]string
	Millis   map[testrun.Spec]float64
	// Untracked says why nothing of the latest run was kept.
	Untracked string
}

type specListing struct {
	Specs, TypeSpecs []testrun.Spec
	Seen             []inputs.Seen
}

type admission struct {
	Rules    []vitest.Rule
	Verdicts map[string]vitest.Verdict
	// Globbed are the files that Vitest reports even if no test loads them, if Searched.
	Searched bool
	Globbed  []string
	Seen     []inputs.Seen
}

type module struct {
	vitest.Module
	// OtherCode is the digest of the code with Counted the other way, if that is known.
	OtherCode string
	Seen      []inputs.Seen
}

// entry is one run of a test file.
type entry struct {
	Result []byte // a testrun.FileResult as JSON, without logs
	Loads  []inputs.Digest
	Groups []inputs.Digest
}

type conversion struct {
	// Key is a digest of the hits that were converted.
	Key   inputs.Digest
	Files []byte // a list of istanbul.File as JSON
	Fault string
	Seen  []inputs.Seen
}

// newLedger returns an empty ledger. Decoding into one leaves no map nil.
func newLedger() *ledger {
	return &ledger{
		Setup: map[inputs.Input]inputs.Digest{}, Stamps: inputs.Stamps{}, Admissions: map[bool]*admission{},
		Modules: map[string]*module{}, Outlines: map[string][]byte{}, Entries: map[testrun.Spec][]*entry{},
		Loads: map[inputs.Digest]*vitest.Load{}, Groups: map[inputs.Digest][]inputs.Seen{}, Conversions: map[string][]*conversion{},
		History: history{Failures: map[testrun.Spec][]string{}, Millis: map[testrun.Spec]float64{}},
	}
}

// forget drops all but the history.
func (l *ledger) forget() {
	stamps, history := l.Stamps, l.History
	clear(stamps)
	*l = *newLedger()
	l.Stamps, l.History = stamps, history
}

func (l *ledger) addLoad(load *vitest.Load) inputs.Digest {
	id := inputs.Sum(load.Project, load.Environment, load.File, load.Module, load.Code, strconv.FormatBool(load.Counted), string(load.Scripts))
	l.Loads[id] = load
	return id
}

func (l *ledger) addGroup(seen []inputs.Seen) inputs.Digest {
	var id inputs.Digest
	for _, s := range seen {
		id = id.And(inputs.Sum(s.Input)).And(s.Digest)
	}
	l.Groups[id] = seen
	return id
}

// promote makes e the first of a spec's entries.
func (l *ledger) promote(spec testrun.Spec, e *entry) {
	others := slices.DeleteFunc(slices.Clone(l.Entries[spec]), func(other *entry) bool {
		return slices.Equal(other.Loads, e.Loads) && slices.Equal(other.Groups, e.Groups)
	})
	l.Entries[spec] = append([]*entry{e}, others[:min(len(others), entriesPerSpec-1)]...)
}

// prune drops what no entry needs any more.
func (l *ledger) prune() {
	if l.Specs != nil {
		listed := setOf(slices.Concat(l.Specs.Specs, l.Specs.TypeSpecs))
		keepKeys(l.Entries, listed)
		keepKeys(l.History.Failures, listed)
		keepKeys(l.History.Millis, listed)
	}
	loads, groups, codes := map[inputs.Digest]bool{}, map[inputs.Digest]bool{}, map[string]bool{}
	for _, entries := range l.Entries {
		for _, e := range entries {
			addAll(loads, e.Loads)
			addAll(groups, e.Groups)
		}
	}
	keepKeys(l.Loads, loads)
	keepKeys(l.Groups, groups)
	for _, load := range l.Loads {
		codes[load.Code] = true
	}
	keepKeys(l.Outlines, codes)
}

func keepKeys[K comparable, V any](m map[K]V, keep map[K]bool) {
	maps.DeleteFunc(m, func(key K, _ V) bool { return !keep[key] })
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	addAll(set, items)
	return set
}

func addAll[T comparable](set map[T]bool, items []T) {
	for _, item := range items {
		set[item] = true
	}
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
