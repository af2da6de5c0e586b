package failure

import "github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"

// An Explainer puts single errors into words. It reads each source file once.
type Explainer struct {
	root    string
	sources sourceLines
}

// NewExplainer returns an Explainer for the project at root.
func NewExplainer(root string) Explainer { return Explainer{root, sourceLines{}} }

// Explain returns an error as a cause that names no test.
func (e Explainer) Explain(err testrun.Error) Cause {
	cause := Cause{Error: Describe(e.root, err), Fields: describeFields(err), Diff: compactDiff(err), Old: err.Old}
	cause.Edits, cause.EditsOmitted = describeEdits(e.root, err.Edits)
	if frames := projectFrames(e.root, err.Stack); len(frames) > 0 {
		cause.Stack, cause.Code = describeFrames(e.root, frames), e.sources.around(frames[0])
	}
	return cause
}
