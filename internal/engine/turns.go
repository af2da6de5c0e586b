package engine

import (
	"context"
	"errors"
	"sync"
)

// errYielded ends background work that a direct question is waiting for.
var errYielded = errors.New("a direct question goes first")

// turns lets one question at a time use a workspace, direct ones ahead of background work.
type turns struct {
	mu      sync.Mutex
	busy    bool
	waiting int // direct questions
	yield   context.CancelCauseFunc
	changed chan struct{}
}

// take waits for a turn. A background turn's context ends, with errYielded, when a direct question arrives.
func (t *turns) take(ctx context.Context, background bool) (_ context.Context, done func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !background {
		t.waiting++
		defer func() { t.waiting--; t.signal() }()
	}
	for t.busy || (background && t.waiting > 0) {
		if !background && t.yield != nil {
			t.yield(errYielded)
		}
		if err := t.wait(ctx); err != nil {
			return ctx, nil, err
		}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	t.busy = true
	if background {
		t.yield = cancel
	}
	return ctx, func() {
		cancel(nil)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.busy, t.yield = false, nil
		t.signal()
	}, nil
}

func (t *turns) wait(ctx context.Context) error {
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	changed := t.changed
	t.mu.Unlock()
	defer t.mu.Lock()
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *turns) signal() {
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}
