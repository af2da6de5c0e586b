package testreport

import (
	"fmt"
	"slices"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
)

// Suite is what is known, at one moment, of a suite that is being watched.
// It holds no result that a later save could have changed.
type Suite struct {
	Root      string
	Files     []*testrun.FileResult
	Unhandled []testrun.Error
	// Pending has the files whose results are still to come.
	Pending []testrun.Spec
	// Done is set once nothing is left to find or to run.
	Done bool
	// Err is why the suite cannot be run.
	Err     error
	Updated time.Time
	// Written names a file that changes in every run, and is therefore taken for the output of a program that a test
	// starts.
	Written string
	// Vouched is as in [testrun.Outcome].
	Vouched int
}

// The values of [Standing.Status].
const (
	Discovering = "discovering"
	Complete    = "complete"
	Broken      = "error"
)

// Standing says how far the results of a watched suite can be relied on.
type Standing struct {
	Status string `json:"status"`
	// Message is the error, or what is still to come.
	Message      string `json:"message,omitempty"`
	PendingFiles int    `json:"pendingFiles,omitempty"`
	LastUpdate   string `json:"lastUpdate"`
}

const messageBytes = 2000

func (s Suite) standing() Standing {
	standing := Standing{
		Status:       Complete,
		PendingFiles: len(s.Pending),
		LastUpdate:   s.Updated.UTC().Format("2006-01-02T15:04:05.000Z"),
	}
	files := sortedFiles(s.Files)
	unloaded := slices.IndexFunc(files, failure.IsLoadError)
	switch {
	case s.Err != nil:
		standing.Status, standing.Message = Broken, termtext.Message(s.Err.Error())
	case !s.Done && len(s.Pending) > 0:
		standing.Status = Discovering
		standing.Message = fmt.Sprintf("Results are still to come for %s, such as %s; ask again shortly.",
			english.Plural(len(s.Pending), "test file"), fspath.Relative(s.Root, s.Pending[0].File))
	case !s.Done:
		standing.Status, standing.Message = Discovering, "Finding the tests to run; ask again shortly."
	case unloaded >= 0:
		standing.Status = Broken
		standing.Message = fspath.Relative(s.Root, files[unloaded].File) + " failed to load: " +
			failure.Describe(s.Root, files[unloaded].Errors[0])
	case s.Written != "":
		standing.Message = fspath.Relative(s.Root, s.Written) +
			" changed while the tests ran, and is taken for their own output. If you edited it, save it again."
	case s.Vouched > 0:
		standing.Message = "Reused " + english.Plural(s.Vouched, "test file") + " that you vouch for."
	}
	standing.Message = budget.Cut(standing.Message, messageBytes)
	return standing
}
