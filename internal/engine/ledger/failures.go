package ledger

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/cache"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// mostWithSource bounds the failures of one checkout whose source is kept. An older one counts in every checkout.
const mostWithSource = 200

// Failure is the last time that a test file was seen to fail.
type Failure struct {
	// At is in Unix nanoseconds.
	At int64
	// Source is the project's files that it ran. In another checkout the failure counts only if they are the same there.
	Source []inputs.Seen
}

// FailureLog holds the failures of a project's test files. It has entries of its own, written at once, so that a
// failure overrides the passes in every ledger of the project and in every process.
type FailureLog struct {
	store    *cache.Store
	group    string
	checkout checkout.Checkout
}

type failures struct {
	Checkout checkout.Checkout
	BySpec   map[testrun.Spec]Failure
}

// OpenFailureLog returns a checkout's log. All checkouts of the project give the same name.
func OpenFailureLog(store *cache.Store, project string, c checkout.Checkout) FailureLog {
	return FailureLog{store, inputs.Sum("failures", project).String(), c}
}

// Version changes with each failure, in any checkout.
func (f FailureLog) Version() []cache.Entry { return f.store.List(f.group) }

// Read returns the time of each failure that counts in the view's checkout.
func (f FailureLog) Read(view *inputs.View) map[testrun.Spec]int64 {
	times := map[testrun.Spec]int64{}
	for e, log := range f.readAll() {
		mover, isOwn := view.NewMover(log.Checkout), e.Writer == writerOf(f.checkout)
		for spec, failure := range log.BySpec {
			if isOwn || view.FirstChange(mover.Seen(failure.Source)) == "" {
				spec.File = mover.Text(spec.File)
				times[spec] = max(times[spec], failure.At)
			}
		}
	}
	return times
}

// readAll lists the entries again if one is gone, since the entry that replaced it holds its failures.
func (f FailureLog) readAll() map[cache.Entry]failures {
	for listed := f.Version(); ; {
		logs := map[cache.Entry]failures{}
		for _, e := range listed {
			if log := (failures{}); f.store.Load(e, &log) == nil {
				logs[e] = log
			}
		}
		if len(logs) == len(listed) {
			return logs
		}
		before := listed
		if listed = f.Version(); slices.Equal(before, listed) {
			return logs
		}
	}
}

// Add stores further failures.
func (f FailureLog) Add(added map[testrun.Spec]Failure) error {
	all, writer := maps.Clone(added), writerOf(f.checkout)
	var replaced []cache.Entry
	for e, log := range f.readAll() {
		if e.Writer != writer {
			continue
		}
		replaced = append(replaced, e)
		for spec, failure := range log.BySpec {
			if failure.At > all[spec].At {
				all[spec] = failure
			}
		}
	}
	newestFirst := slices.SortedFunc(
		maps.Keys(all),
		func(a, b testrun.Spec) int { return cmp.Compare(all[b].At, all[a].At) },
	)
	for _, spec := range newestFirst[min(len(all), mostWithSource):] {
		all[spec] = Failure{At: all[spec].At}
	}
	_, err := f.store.Save(f.group, writer, failures{f.checkout, all}, replaced)
	return err
}

// DropFailed drops the records that a failure overrides, so that none outlives the log's entry.
func (l *Ledger) DropFailed(failedAt map[testrun.Spec]int64) {
	for spec, at := range failedAt {
		l.Records[spec] = slices.DeleteFunc(l.Records[spec], func(r *Record) bool { return r.Began <= at })
	}
}
