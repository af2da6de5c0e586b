// Package report turns what was measured into the answers that the command line and the MCP server give, as data.
// An answer leaves nothing out: package fit cuts it to a budget, and package render shows it.
package report
