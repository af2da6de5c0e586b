package clients

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed instructions.md
var instructions string

const (
	blockStart = "<!-- vitest-mcp:start -->"
	blockEnd   = "<!-- vitest-mcp:end -->"
)

// addInstructions appends the block to a Markdown file, or renews it between its markers.
func addInstructions(e *Edit) error {
	text, newline := string(e.before), lineBreak(e.before)
	before, rest, started := strings.Cut(text, blockStart)
	_, after, ended := strings.Cut(rest, blockEnd)
	if started && !ended {
		return fmt.Errorf("%s has %s with no %s after it; add the one or remove the other",
			e.Path, blockStart, blockEnd)
	}
	if !started {
		for before != "" && !strings.HasSuffix(before, newline+newline) {
			before += newline
		}
		after = newline
	}
	block := strings.ReplaceAll(blockStart+"\n"+instructions+blockEnd, "\n", newline)
	e.Subject, e.Content, e.after = "the instructions", strings.TrimSpace(instructions), []byte(before+block+after)
	return nil
}
