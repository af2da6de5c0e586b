// Package render shows reports as text. Each format is a function of a report, and decides nothing.
package render
