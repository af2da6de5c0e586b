package report

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
)

// CheckUp is the answer to "is this project set up right?".
type CheckUp struct {
	Success bool    `json:"success"`
	Checks  []Check `json:"checks"`
}

// Check is one thing that was looked at. Fault is empty, or ends with the fix.
type Check struct {
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
	Fault  string `json:"fault,omitempty"`
}

// Add records a check, which passed if fault is nil.
func (c *CheckUp) Add(name, detail string, fault error) {
	check := Check{Name: name, Detail: termtext.Printable(detail)}
	if fault != nil {
		check.Fault = termtext.Message(fault.Error())
	}
	c.Checks = append(c.Checks, check)
	c.Success = !slices.ContainsFunc(c.Checks, func(check Check) bool { return check.Fault != "" })
}
