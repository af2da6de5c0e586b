package report

import (
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// Measurement is what the engine, or the report command, found. Paths are relative to Root, with forward slashes,
// except inside values of package testrun.
type Measurement struct {
	Root string // absolute
	// Targets is empty for the whole project.
	Targets []string
	// Config is the config file that Vitest used, if any.
	Config        string
	Provider      string
	VitestVersion string
	// Files are sorted by path.
	Files []*istanbul.File
	// Outcome is nil when the coverage was read from a file.
	Outcome *testrun.Outcome
	// Doubtful are test files that failed, but ran only in doubt and did not load the target. They are named, and
	// never fail the answer, so Outcome does not hold them.
	Doubtful []*testrun.FileResult
	// TypeTestsLeftOut counts the type test files that were not run, since they add no coverage to a target.
	TypeTestsLeftOut int
	// Reaching holds, for each source file, the test files that loaded it.
	Reaching map[string][]Reach
	// AllTests is every test file of the project, from which its naming convention is learnt.
	AllTests []string
	// Rules are the thresholds that apply to this question.
	Rules []thresholds.Rule
	// DefaultExcluded are the files under the target that the default excludes left out.
	DefaultExcluded []string
	// Change is set for a question about the changed lines.
	Change *gitdiff.Change
	// Unmeasured are changed source files that Files lacks, sorted. The engine measures all, and so has none.
	Unmeasured []string
	// Earlier is the coverage to compare with, if any.
	Earlier *Earlier
	// PatchLimits are the thresholds for changed lines.
	PatchLimits map[istanbul.Metric]float64
	// WithoutGaps saves reading the sources, for a report that shows counts only.
	WithoutGaps bool
	// Command is the plain Vitest command for the same question.
	Command string
	Elapsed time.Duration
}

// Reach is a test file that loaded a source file.
type Reach struct {
	Test string
	// Direct is set if the test file imports the source itself.
	Direct bool
	// Coverage holds this test file's own hits, or nil if they are not known.
	Coverage *istanbul.File
}
