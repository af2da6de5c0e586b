package watch

import (
	"context"
	"os"
	"sync"
	"testing"
	"time"
)

func (tr project) sync() {
	tr.t.Helper()
	ctx, cancel := context.WithTimeout(tr.t.Context(), 20*time.Second)
	defer cancel()
	if err := tr.Sync(ctx); err != nil {
		tr.t.Error(err)
	}
}

func TestSyncCountsEveryEarlierChange(t *testing.T) {
	tr := watchProject(t, "src/a.js")
	for save := range 200 {
		before := tr.Generation()
		tr.write("src/a.js")
		tr.sync()
		if tr.Generation() == before {
			t.Fatalf("save %d does not count yet", save)
		}
	}
}

func TestSyncIsNoChangeAndLeavesNothing(t *testing.T) {
	root := t.TempDir()
	t.Setenv("TMPDIR", root)
	w, err := New(root, func(string) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(project{Watcher: w, t: t}.sync)
	}
	calls.Wait()
	if left, err := os.ReadDir(root); err != nil || len(left) > 0 || w.Generation() != 0 {
		t.Errorf("left %v (%v), at generation %d", left, err, w.Generation())
	}
}
