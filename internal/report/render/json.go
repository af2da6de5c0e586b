package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
)

// IndentedJSON returns a report as --format json prints it.
func IndentedJSON(report any) string {
	var out bytes.Buffer
	_ = json.Indent(&out, budget.JSON(report), "", "  ") // it fails on invalid JSON only
	return withoutC1(out.String()) + "\n"
}

// withoutC1 escapes the control characters that JSON lets through, and that some terminals obey.
func withoutC1(text string) string {
	var pairs []string
	for r := rune(0x7f); r <= 0x9f; r++ {
		if strings.ContainsRune(text, r) {
			pairs = append(pairs, string(r), fmt.Sprintf(`\u%04x`, r))
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
