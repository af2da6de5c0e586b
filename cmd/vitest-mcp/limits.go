package main

import (
	"fmt"
	"maps"

	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// patchLimits returns the thresholds for changed lines: the settings', with those of --patch-threshold over them.
func patchLimits(options settings.Settings, flags []string) (map[istanbul.Metric]float64, error) {
	limits, err := thresholds.Parse(flags, istanbul.Lines)
	if err != nil {
		return nil, fmt.Errorf("--patch-threshold: %w", err)
	}
	for _, metric := range []istanbul.Metric{istanbul.Statements, istanbul.Functions} {
		if limit, set := limits[metric]; set {
			return nil, fmt.Errorf("--patch-threshold: a change is measured in lines and branches, not %s; "+
				"write lines=%v or branches=%[2]v", metric, limit)
		}
	}
	return overlay(options.PatchThresholds, limits), nil
}

func overlay(fromSettings map[string]float64, fromFlags map[istanbul.Metric]float64) map[istanbul.Metric]float64 {
	limits := map[istanbul.Metric]float64{}
	for metric, limit := range fromSettings {
		limits[istanbul.Metric(metric)] = limit
	}
	maps.Copy(limits, fromFlags)
	return limits
}
