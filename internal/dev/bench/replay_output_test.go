package main

import (
	"errors"
	"slices"
	"testing"
	"time"
)

func TestTheSummarySaysWhatItsMediansAreOf(t *testing.T) {
	taking := func(seconds int) asked { return asked{took: time.Duration(seconds) * time.Second} }
	got := summarize([]replayed{
		{commit: commit{id: "aaaaaaaa"}, ours: taking(9), changesDependencies: true},
		{commit: commit{id: "bbbbbbbb"}, err: errors.New("no config")},
		{commit: commit{id: "cccccccc"}, ours: taking(2), plain: new(taking(20)), differences: []string{"ours fails"}},
		{commit: commit{id: "dddddddd"}, ours: taking(1), plain: new(taking(30))},
	})
	want := []string{
		"The median commit takes 2.00 s.",
		"Compared with plain Vitest: 2 of 4 commits.",
		"Their median ratio is 20.0x.",
		"These change the dependencies, but ran with the given node_modules like the others: aaaaaaaa.",
		"bbbbbbbb: no config",
		"cccccccc: ours fails",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
