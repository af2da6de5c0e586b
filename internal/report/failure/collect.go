package failure

import (
	"cmp"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// failed is a test, a file or a suite that failed, or an unhandled error.
type failed struct {
	testrun.Spec
	id, name string
	errors   []testrun.Error
}

func collect(files []*testrun.FileResult, unhandled []testrun.Error) (outsideTests, inTests []failed) {
	outside := func(spec testrun.Spec, name string, err testrun.Error) {
		outsideTests = append(outsideTests, failed{Spec: spec, name: name, errors: []testrun.Error{err}})
	}
	for _, file := range files {
		for _, err := range file.Errors {
			outside(file.Spec, fileErrorName(file, err), err)
		}
		for _, test := range file.Tests {
			if test.State == testrun.Fail {
				inTests = append(inTests, failed{file.Spec, test.ID, test.Name, ErrorsOf(test)})
			}
		}
	}
	for _, err := range unhandled {
		outside(testrun.Spec{File: err.File}, unhandledName(err), err)
	}
	return outsideTests, inTests
}

// ErrorsOf returns at least one error for a test that failed.
func ErrorsOf(test testrun.Test) []testrun.Error {
	if len(test.Errors) == 0 {
		return []testrun.Error{{Message: "failed without an error"}}
	}
	return test.Errors
}

// IsLoadError reports whether a file failed before it declared any test.
func IsLoadError(file *testrun.FileResult) bool {
	return len(file.Errors) > 0 && len(file.Tests)+len(file.FilteredOut) == 0
}

func fileErrorName(file *testrun.FileResult, err testrun.Error) string {
	switch {
	case err.Suite != "":
		return err.Suite + " (the suite failed)"
	case IsLoadError(file):
		return "(failed to load)"
	}
	return "(failed outside its tests)"
}

func unhandledName(err testrun.Error) string {
	return "(" + strings.ToLower(cmp.Or(err.Kind, "unhandled error")) + ")"
}
