package live

import (
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
)

func TestOnlyPerishableResultsAge(t *testing.T) {
	for _, c := range []struct {
		perishable bool
		age        time.Duration
		want       bool
	}{{false, time.Hour, true}, {true, time.Second, true}, {true, 2 * time.Minute, false}} {
		if got := isFresh(analysis.Footprint{Perishable: c.perishable}, c.age); got != c.want {
			t.Errorf("%+v: %t", c, got)
		}
	}
}
