package render

import (
	"bytes"
	"encoding/json"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
)

// IndentedJSON returns a report as --format json prints it.
func IndentedJSON(report any) string {
	var out bytes.Buffer
	_ = json.Indent(&out, budget.JSON(report), "", "  ") // it fails on invalid JSON only
	return withoutC1(out.String()) + "\n"
}
