// Package report turns what was measured into the answer about coverage, as data. It also holds the doctor's answer.
// An answer leaves nothing out: package fit cuts it to a budget, and package render shows it.
package report
