package failure

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

const editsShown = 5

// Edit is an uncommitted line that a failing test ran. One that was added has no Was, and where code was only removed
// there is no Code.
type Edit struct {
	At   string `json:"at"`
	Code string `json:"code,omitempty"`
	Was  string `json:"was,omitempty"`
}

func describeEdits(root string, all []testrun.Edit) (edits []Edit, omitted int) {
	for _, edit := range all[:min(len(all), editsShown)] {
		differsAt := 0
		for differsAt < min(len(edit.Code), len(edit.Was)) && edit.Code[differsAt] == edit.Was[differsAt] {
			differsAt++
		}
		quote := func(code string) string { return termtext.Printable(budget.Around(code, differsAt, budget.CodeLine)) }
		edits = append(edits, Edit{
			At: fmt.Sprintf("%s:%d", fspath.Relative(root, edit.File), edit.Line), Code: quote(edit.Code), Was: quote(edit.Was),
		})
	}
	return edits, len(all) - len(edits)
}

// describeFields prints an error's own fields as an object.
func describeFields(err testrun.Error) string {
	const mostPerField, most = 120, 500
	var fields []string
	for _, field := range err.Fields {
		fields = append(fields, budget.Cut(termtext.Printable(field.Name+": "+field.Value), mostPerField))
	}
	if fields == nil {
		return ""
	}
	return "{ " + budget.Cut(strings.Join(fields, ", "), most) + " }"
}
