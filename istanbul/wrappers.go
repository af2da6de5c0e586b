package istanbul

import (
	"iter"
	"strings"
)

// files yields the files of a report, wherever they are: at the top, in the "data" of a CoverageMap that was written
// as it is in memory, or in the "coverageMap" of the test results that Jest and Vitest write as JSON.
func (d *decoder) files() iter.Seq[*File] {
	return func(yield func(*File) bool) { d.filesIn(yield) }
}

// filesIn reports whether to go on.
func (d *decoder) filesIn(yield func(*File) bool) bool {
	var isResults, hasCoverage bool
	for name := range d.members() {
		key := string(name)
		isResults = isResults || isKeyOfResults(key)
		switch isWrapper := key == "coverageMap" || key == "data" && !isResults; {
		case isWrapper && d.json.PeekKind() == '{' && d.json.StackDepth() <= maxWrappers:
			if hasCoverage = true; !d.filesIn(yield) {
				return false
			}
		case isResults:
			d.skip()
		default:
			if file := d.file(key); d.err != nil || !yield(file) {
				return false
			}
		}
	}
	if d.err == nil && isResults && !hasCoverage {
		d.err = otherKind("a JSON report of test results without a coverageMap")
	}
	return d.err == nil
}

// maxWrappers allows for a "data" in a "coverageMap".
const maxWrappers = 2

// isKeyOfResults matches the keys that test results start with, as they are written or once they are sorted.
func isKeyOfResults(key string) bool {
	isCount := strings.HasPrefix(key, "num") && (strings.HasSuffix(key, "Tests") || strings.HasSuffix(key, "TestSuites"))
	return isCount || key == "coverageMap" || key == "success" || key == "testResults"
}
