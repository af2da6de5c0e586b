package suite

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

func TestATraceGetsFewFilesAndLittleTime(t *testing.T) {
	for _, c := range []struct {
		millis []float64
		left   time.Duration
		files  string
		limit  time.Duration
	}{
		{[]float64{0, 0, 0, 0, 0}, time.Hour, "0123", 10 * time.Second},
		{[]float64{11000, 6000, 5000, 1000}, time.Hour, "13", 24 * time.Second},
		{[]float64{3000, 1000}, 8 * time.Second, "1", 4 * time.Second},
		{[]float64{0}, -time.Second, "", -time.Second / 2},
	} {
		request := TraceRequest{Millis: map[testrun.Spec]float64{}}
		for i, millis := range c.millis {
			spec := testrun.Spec{File: strconv.Itoa(i)}
			request.Specs, request.Millis[spec] = append(request.Specs, spec), millis
		}
		specs, limit := request.affordable(c.left)
		files := strings.Join(sets.Map(specs, func(spec testrun.Spec) string { return spec.File }), "")
		if files != c.files || limit != c.limit {
			t.Errorf("%v with %v left: got %q in %v, want %q in %v", c.millis, c.left, files, limit, c.files, c.limit)
		}
	}
}
