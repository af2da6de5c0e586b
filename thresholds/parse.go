package thresholds

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Parse reads limits as a command line gives them: "lines=80", "branches=-3", "lines=80%,functions=100".
// A number with no metric sets each of the bare metrics. A later value for a metric replaces an earlier one.
// With no values the result is nil.
func Parse(values []string, bare ...istanbul.Metric) (map[istanbul.Metric]float64, error) {
	if len(values) == 0 {
		return nil, nil
	}
	limits := map[istanbul.Metric]float64{}
	for value := range strings.SplitSeq(strings.Join(values, ","), ",") {
		metrics, number := bare, value
		if name, rest, named := strings.Cut(value, "="); named {
			metrics, number = []istanbul.Metric{istanbul.Metric(strings.ToLower(strings.TrimSpace(name)))}, rest
			if !slices.Contains(istanbul.Metrics(), metrics[0]) {
				return nil, fmt.Errorf("the threshold %q names no metric; use lines, statements, functions or branches",
					value)
			}
		}
		limit, err := parseLimit(strings.TrimSpace(number))
		if err != nil {
			return nil, fmt.Errorf("the threshold %q %w; "+
				"give a percentage, as in lines=80, or the most that may be uncovered, as in lines=-10", value, err)
		}
		if len(metrics) == 0 {
			return nil, fmt.Errorf("the threshold %q names no metric; write lines=%v", value, limit)
		}
		for _, metric := range metrics {
			limits[metric] = limit
		}
	}
	return limits, nil
}

func parseLimit(text string) (float64, error) {
	number, isPercentage := strings.CutSuffix(text, "%")
	limit, err := strconv.ParseFloat(number, 64)
	switch {
	case err != nil || math.IsNaN(limit) || math.IsInf(limit, 0):
		return 0, errors.New("is not a number")
	case limit > 100:
		return 0, errors.New("is above 100%")
	case limit < 0 && isPercentage:
		return 0, errors.New("is below 0%")
	case math.Signbit(limit) && limit == 0:
		return 0, errors.New("is -0, which Vitest reads as 0% (for nothing uncovered, use 100)")
	}
	return limit, nil
}
