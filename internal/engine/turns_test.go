package engine

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
)

// Each letter is a question that arrives: a capital is direct, and a small one is background work. One that has the
// turn keeps it until all have arrived, unless it is asked to yield.
func TestWhoGetsTheTurn(t *testing.T) {
	for arrivals, want := range map[string]string{
		"A":   "A",
		"AB":  "A B",
		"aB":  "a-yields B",
		"AbC": "A C b",
		"ab":  "a b",
	} {
		synctest.Test(t, func(t *testing.T) {
			var queue turns
			var order []string
			allArrived := make(chan struct{})
			for name := range strings.SplitSeq(arrivals, "") {
				go func() {
					ctx, done, _ := queue.take(t.Context(), name == strings.ToLower(name))
					defer done()
					select {
					case <-allArrived:
						order = append(order, name)
					case <-ctx.Done():
						if errors.Is(context.Cause(ctx), errYielded) {
							order = append(order, name+"-yields")
						}
					}
				}()
				synctest.Wait()
			}
			close(allArrived)
			synctest.Wait()
			if got := strings.Join(order, " "); got != want {
				t.Errorf("%s: %q, want %q", arrivals, got, want)
			}
		})
	}
}

func TestAQuestionThatGivesUpLeavesTheQueue(t *testing.T) {
	var queue turns
	_, done, _ := queue.take(t.Context(), false)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := queue.take(ended, false); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	done()
	if _, _, err := queue.take(ended, true); err != nil {
		t.Errorf("background work still waits for it: %v", err)
	}
}
