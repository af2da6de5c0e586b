package report

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report/advice"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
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
	// Doubtful are test files that were run in case they loaded the target, did not load it, and failed. They are
	// named, and never fail the answer, so Outcome does not hold them.
	Doubtful []*testrun.FileResult
	// TypeTestsLeftOut counts the type test files that were not run, since they add no coverage to a target.
	TypeTestsLeftOut int
	// Reaching holds, for each source file, the test files that loaded it.
	Reaching map[string][]Reach
	// AllTests is every test file of the project, from which its naming convention is learnt.
	AllTests []string
	// Rules are the thresholds that apply to this question.
	Rules []thresholds.Rule
	// Packages are those of a monorepo that had a file or a test in the answer, each with its own thresholds.
	// UntestedPackages are the folders of those that have code and no tests. For a change, they hold Unmeasured.
	Packages         []Package
	UntestedPackages []string
	// DefaultExcluded are the files under the target that the default excludes left out.
	DefaultExcluded []string
	// Change is set for a question about the changed lines.
	Change *gitdiff.Change
	// OfChange is set on the whole project's measurement, if a change was asked about with it. It gives the patch.
	OfChange *Measurement
	// Unmeasured are changed source files that nothing has tried to measure, sorted.
	Unmeasured []string
	// Unreported are sound files that Vitest leaves out: the config cannot transform them, or it reads their paths
	// as URLs.
	Unreported []string
	// Earlier is the coverage to compare with, if any.
	Earlier *Earlier
	// PatchLimits are the thresholds for changed lines.
	PatchLimits map[istanbul.Metric]float64
	// WithoutGaps saves reading the sources, for a report that shows counts only.
	WithoutGaps bool
	// Command is the command that asks Vitest itself the same question.
	Command string
	Elapsed time.Duration
}

// Changed returns the measurement that has the Change, if the question is about one.
func (m *Measurement) Changed() *Measurement { return cmp.Or(m.OfChange, m) }

// Reach is a test file that loaded a source file.
type Reach = advice.Reach

// Suite is what the engine knows of a suite that is being watched.
type Suite = testreport.Suite

// Earlier is coverage from before a change.
type Earlier struct {
	Files []*istanbul.File
	// Change leads from the source that Files were made from to today's. It may be nil.
	Change *gitdiff.Change
	// FailOnDecrease makes each of its totals a threshold.
	FailOnDecrease bool
}

const maxSourceBytes = 64 << 20

func (m *Measurement) source(path string) (*gaps.Source, error) {
	// Coverage that was read from a file can name any path, such as .env, whose text would end up in a comment.
	if m.Outcome == nil && !filekind.IsCode(path) && (m.Change == nil || m.Change.Find(path) == nil) {
		return nil, fs.ErrNotExist
	}
	text, err := textfile.Read(filepath.Join(m.Root, filepath.FromSlash(path)), maxSourceBytes)
	if err != nil {
		return nil, err
	}
	return gaps.NewSource(string(text)), nil
}

func (m *Measurement) hasSource(path string) bool {
	_, err := m.source(path)
	return err == nil
}
