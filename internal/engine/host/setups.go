package host

import (
	"cmp"
	"context"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// setups is the state of the global set-ups in one process. They are named by their owners.
type setups struct {
	// up have run, and their teardowns have not. untold are those of them that have not heard of this question.
	up, untold []string
	// ran have run in this process at some time.
	ran []string
	// yields is nil while none is up.
	yields              *facts.Yields
	wantsReruns, failed bool
	// leaveState is set if one has changed the process in a way that its teardown does not undo.
	leaveState bool
}

// Up returns the owners of the global set-ups that are up. It holds only once the driver has been refreshed.
func (h *Host) Up() []string {
	if h.process == nil {
		return nil
	}
	return h.process.setups.up
}

// SetUp runs global set-ups, and reports whether all passed. Their files are transformed afresh, since a set-up may
// write a module and then import it.
func (h *Host) SetUp(
	ctx context.Context,
	need Need,
	owners []string,
	modules []*facts.Module,
) (passed bool, err error) {
	if err := h.Connect(ctx, need); err != nil {
		return false, err
	}
	files := sets.Map(modules, func(m *facts.Module) string { return m.File })
	if err := h.invalidate(ctx, need, files); err != nil {
		return false, err
	}
	p := h.process
	isRepeat := !slices.ContainsFunc(owners, func(owner string) bool { return !slices.Contains(p.setups.ran, owner) })
	p.setups.up, p.setups.ran = append(p.setups.up, owners...), append(p.setups.ran, owners...)
	p.setups.ran = slices.Compact(slices.Sorted(slices.Values(p.setups.ran)))
	result, err := p.SetUp(ctx, owners, !isRepeat)
	h.absorb(need)
	if result == nil {
		p.setups.failed, p.needsRestart = true, true
		return false, err
	}
	if len(result.Errors) > 0 && isRepeat && len(p.setups.up) == len(owners) {
		// The process may hold state from the last time, which it would not under `vitest run`.
		h.Stop()
		return h.SetUp(ctx, need, owners, modules)
	}
	p.setups.yields, p.setups.wantsReruns = result.Yields, result.WantsReruns
	p.setups.leaveState = p.setups.leaveState || result.Yields.Altered != "" || slices.ContainsFunc(modules, hasNodeLoad)
	need.Setup.SetValues(need.View.Env(), result.Yields, p.setups.up)
	if len(result.Errors) > 0 {
		p.setups.failed, p.needsRestart, h.failures = true, true, append(h.failures, result.Errors...)
	}
	return len(result.Errors) == 0, err
}

// hasNodeLoad reports whether Node loads a file for the module, which it runs only once in the life of a process.
func hasNodeLoad(m *facts.Module) bool { return len(m.Packages) > 0 || m.LoadsLate || m.Computed }

// Finish runs the teardowns and the closing code, and returns what has failed outside any run during this question.
// With mayStay, set-ups that asked to be told of reruns stay up, and with mustStay all do.
func (h *Host) Finish(ctx context.Context, need Need, mayStay, mustStay bool) (failures []testrun.Error, err error) {
	p := h.process
	if p != nil && p.checked != nil {
		survives := !p.needsRestart && !p.hasClosingCode && !p.memory.beyondCommands
		if stays := survives && mayStay && (mustStay || p.setups.wantsReruns); !stays {
			err = h.tearDown(ctx, need)
		}
		if p.hasClosingCode {
			err = cmp.Or(err, h.closeVitest(ctx, need))
		}
	}
	failures, h.failures = h.failures, nil
	return failures, err
}

func (h *Host) closeVitest(ctx context.Context, need Need) error {
	defer h.Stop()
	result, err := h.process.CloseVitest(ctx)
	h.absorb(need)
	if result == nil {
		h.process.memory.distrust(need.Setup, "has code that was not seen to close")
		return err
	}
	h.failOutsideTests(need, result.Errors)
	return err
}

func (h *Host) tearDown(ctx context.Context, need Need) error {
	p := h.process
	owners, failed := p.setups.up, p.setups.failed
	p.needsRestart = p.needsRestart || p.setups.leaveState
	p.setups = setups{ran: p.setups.ran}
	if len(owners) == 0 || !p.Alive() {
		return nil
	}
	if ctx.Err() != nil { // The question is over, but what the set-up started must not outlive it.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), p.TeardownTimeout())
		defer cancel()
	}
	result, err := p.TearDown(ctx)
	h.absorb(need)
	if result != nil {
		h.failures, p.needsRestart = append(h.failures, result.Errors...), p.needsRestart || result.NeedsRestart
	}
	for _, owner := range owners {
		known := need.Setup.GlobalSetups[owner]
		known.Passed = !failed && result != nil && len(result.Errors) == 0
		need.Setup.GlobalSetups[owner] = known
	}
	return err
}
