package main

import (
	"context"
	"strings"
	"testing"
)

// keysAfter returns keys whose last pass ended with an answer, and what they have done and said since.
func keysAfter(answer error) (*watchKeys, *strings.Builder) {
	log := new(strings.Builder)
	k := &watchKeys{
		out: log, hears: func() bool { return true },
		again: func() { log.WriteString("(again)") }, quit: func() { log.WriteString("(quit)") },
	}
	k.settle(func() error { return answer })
	log.Reset()
	return k, log
}

func nextRerun(ctx context.Context, k *watchKeys) (next rerun) {
	k.pass(ctx, func(_ context.Context, tests rerun) { next = tests })
	return next
}

func TestKeysBetweenRuns(t *testing.T) {
	for _, test := range []struct {
		keys   string
		answer error
		does   string
		next   rerun
	}{
		{"aAr\n", nil, "(again)", rerunAll},
		{"f", exitTestsFailed, "(again)", rerunFailed},
		{"f", exitNoAnswer, "(again)", rerunFailed},
		{"f", nil, "No test has failed", rerunAffected},
		{"f", exitThresholdMissed, "No test has failed", rerunAffected},
		{"hupt", nil, "rerun all tests", rerunAffected},
		{"qQ", nil, "(quit)", rerunAffected},
		{"c x1\xc3", nil, "", rerunAffected},
	} {
		for _, key := range []byte(test.keys) {
			k, log := keysAfter(test.answer)
			k.press(key)
			did, next := log.String(), nextRerun(t.Context(), k)
			if !strings.Contains(did, test.does) || (test.does == "") != (did == "") || next != test.next {
				t.Errorf("%q after %v: did %q, and reruns %d", key, test.answer, did, next)
			}
			if nextRerun(t.Context(), k) != rerunAffected {
				t.Errorf("%q holds for a second pass", key)
			}
		}
	}
}

func TestAKeyDuringARunOnlyStopsIt(t *testing.T) {
	for key, stops := range map[byte]bool{'a': true, 'f': true, 'h': true, ' ': true, 'x': false} {
		k, log := keysAfter(exitTestsFailed)
		k.pass(t.Context(), func(ctx context.Context, _ rerun) {
			if k.press(key); (ctx.Err() != nil) != stops || log.Len() > 0 {
				t.Errorf("%q: got %v and %q", key, ctx.Err(), log)
			}
		})
		answered := false
		k.settle(func() error {
			answered = true
			return nil
		})
		if answered == stops || strings.Contains(log.String(), "was stopped") != stops || k.hasFailed != stops {
			t.Errorf("%q: answered: %v, and said %q", key, answered, log)
		}
	}
}

func TestRerunningAllOutlastsASave(t *testing.T) {
	k, _ := keysAfter(nil)
	k.press('a')
	overtaken, cancel := context.WithCancel(t.Context())
	cancel()
	if nextRerun(overtaken, k) != rerunAll || nextRerun(t.Context(), k) != rerunAll {
		t.Error("the tests that were cut short would be answered from the cache")
	}
}
