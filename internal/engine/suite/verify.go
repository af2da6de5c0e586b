package suite

import (
	"math"
	"math/rand/v2"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// drawForVerifying moves a share of the reusable results to Verified, so that their test files run. A question draws
// once, however often it chooses its test files.
func (r *Results) drawForVerifying(reused map[testrun.Spec]*Result, percent float64) {
	if r.drawn == nil {
		reusable := sets.Filter(choose.Specs(r.Candidates), func(spec testrun.Spec) bool {
			return reused[spec] != nil && reused[spec].Record.Unrepeatable == ""
		})
		r.drawn = sets.Of(draw(reusable, percent))
	}
	// Test files that share workers, or that a reporter must see at once, run all together.
	together := map[string]bool{}
	for spec, result := range reused {
		together[spec.Project] = together[spec.Project] || (r.drawn[spec] && result.Record.Shared)
	}
	for spec, result := range reused {
		if r.drawn[spec] || together[spec.Project] || (r.AllOrNone && len(r.drawn) > 0) {
			r.Verified[spec] = result
			delete(reused, spec)
		}
	}
}

// draw returns a share of the specs, rounded up, by chance.
func draw(specs []testrun.Spec, percent float64) []testrun.Spec {
	rand.Shuffle(len(specs), func(i, j int) { specs[i], specs[j] = specs[j], specs[i] })
	return specs[:min(len(specs), int(math.Ceil(float64(len(specs))*percent/100)))]
}
