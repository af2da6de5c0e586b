package main

import (
	"testing"
	"time"
)

func TestMedian(t *testing.T) {
	for want, times := range map[time.Duration][]time.Duration{7: {7}, 2: {90, 1, 2}, 3: {4, 90, 1, 2}} {
		if got := median(times); got != want {
			t.Errorf("median(%v) = %v, want %v", times, got, want)
		}
	}
}
