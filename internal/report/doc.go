// Package report holds the answers that the command line and the MCP server give, as data. Package render shows them.
package report
