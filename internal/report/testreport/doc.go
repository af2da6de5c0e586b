// Package testreport turns the results of tests into answers, as data: a run, a list of test files, and the status
// and the failures of a watched suite. Package fit cuts them to a budget, and package render shows them.
package testreport
