package turn

import (
	"slices"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/host"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// changes is what has happened to the project's files during a turn.
type changes struct {
	host.Trace
	// disturbed is set if something may have been written since the view was made.
	disturbed bool
	// earlier are the views that have been replaced.
	earlier []*inputs.View
	// readsUnseen is set if the answer may rest on files that no view has looked at.
	readsUnseen bool
}

// Note takes in what a test file, or the main process, has done to files.
func (t *Turn) Note(trace host.Trace) {
	c := &t.changes
	c.Written, c.Saved = append(c.Written, trace.Written...), append(c.Saved, trace.Saved...)
	c.WritesUnseen = c.WritesUnseen || trace.WritesUnseen
	c.disturbed = c.disturbed || trace.WritesUnseen || len(trace.Written) > 0
	if len(t.runs.specs) > 0 { // Before that, the set-up has changed them.
		c.Invalidated = append(c.Invalidated, trace.Invalidated...)
	}
}

// NoteUnseenReads takes in that the answer may rest on files that no view has looked at.
func (t *Turn) NoteUnseenReads() { t.changes.readsUnseen = true }

// Disturbed reports whether the set-up or a test may have written something that the view does not show.
func (t *Turn) Disturbed() bool {
	t.Note(t.host.TakeTrace())
	return t.changes.disturbed
}

// LookAgain replaces a view that is disturbed. If that needs a new driver, the global set-ups run again in it.
func (t *Turn) LookAgain() error {
	for t.Disturbed() {
		t.awaitRest()
		up := t.host.Up()
		t.changes.disturbed, t.changes.earlier = false, append(t.changes.earlier, t.view)
		t.view, t.current = t.view.Later(), map[facts.Key]bool{}
		if err := t.host.Refresh(t.ctx, t.need()); err != nil || len(t.host.Up()) == len(up) || t.runs.setupFailed {
			return err
		}
		if err := t.runSetups(up); err != nil {
			return err
		}
	}
	return nil
}

// awaitRest waits until a file that has just been written can be told from one that is written during the next run.
func (t *Turn) awaitRest() {
	if len(t.runs.specs) == 0 && len(t.changes.Written) > 0 {
		time.Sleep(inputs.Tick)
	}
}

// Wrote reports whether the set-up or a test was seen to write a file.
func (t *Turn) Wrote(file string) bool {
	return Footprint{Written: t.Written()}.Wrote(file)
}

// ChangedSinceTestsBegan reports whether a module has had to be transformed again after a test had run.
func (t *Turn) ChangedSinceTestsBegan(file string) bool {
	return slices.Contains(t.changes.Invalidated, file)
}

// Written returns the paths that the set-up or a test was seen to write.
func (t *Turn) Written() []string {
	t.Note(t.host.TakeTrace())
	return t.changes.Written
}

// Saved returns the modules and packages that someone else changed while they were being read.
func (t *Turn) Saved() []string {
	t.Note(t.host.TakeTrace())
	return sets.Filter(t.changes.Saved, func(file string) bool { return !t.Wrote(file) })
}
