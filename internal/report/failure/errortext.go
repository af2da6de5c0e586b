package failure

import (
	"path/filepath"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Describe returns an error's name and message, with a line for each error that it wraps.
func Describe(root string, err testrun.Error) string {
	lines := []string{headline(root, err)}
	for cause := err.Cause; cause != nil; cause = cause.Cause {
		line := strings.TrimSpace("Caused by " + headline(root, *cause) + " " + describeFields(*cause))
		if frames := projectFrames(root, cause.Stack); len(frames) > 0 {
			line += " (" + framePosition(root, frames[0]) + ")"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func headline(root string, err testrun.Error) string {
	message := errorMessage(root, err)
	if err.Name == "" || message == "" {
		return termtext.Printable(err.Name) + message
	}
	return termtext.Printable(err.Name) + ": " + message
}

func errorMessage(root string, err testrun.Error) string {
	message := strings.TrimSuffix(termtext.Message(err.Message), " // Object.is equality")
	if err.Name == "AssertionError" { // its message quotes values, which must stay as they are
		return message
	}
	return strings.ReplaceAll(message, " "+filepath.ToSlash(root)+"/", " ")
}
