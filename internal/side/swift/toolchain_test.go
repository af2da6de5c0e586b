//go:build swift

package swift

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// TestToolchain needs Swift 6 on PATH: go test -tags swift ./internal/side/swift
func TestToolchain(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/Calc")); err != nil {
		t.Fatal(err)
	}
	run := func(ctx context.Context, onLine func(string), args ...string) *Result {
		t.Helper()
		r, err := Run(ctx, Request{Dir: dir, Args: args, Allow: allowAll, OnLine: onLine})
		if err != nil {
			t.Fatal(err)
		}
		return r
	}

	wantProblems(t, run(t.Context(), nil), calcFailures...)
	for filter, success := range map[string]bool{"testAdds": true, "adds": true, "nothing": false} {
		if r := run(t.Context(), nil, "--parallel", "--filter", filter); r.Success != success || r.ExitCode != 0 {
			t.Errorf("with the filter %s:\n%s", filter, r.Text())
		}
	}

	testenv.WriteFiles(t, dir, map[string]string{"Sources/Calc/Broken.swift": "\nfunc lost() { missing() }\n"})
	wantProblems(t, run(t.Context(), nil), "Sources/Calc/Broken.swift:2: error: cannot find 'missing' in scope")

	testenv.WriteFiles(t, dir, map[string]string{
		"Sources/Calc/Broken.swift": "",
		"Tests/CalcTests/Hang.swift": "import XCTest\n" +
			"final class Hang: XCTestCase { func testHangs() { sleep(600) } }\n",
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	r := run(ctx, func(line string) {
		if strings.Contains(line, "testHangs") {
			cancel()
		}
	}, "--filter", "Hang")
	if r.Summary != "Cancelled." {
		t.Errorf("the test's start did not stream:\n%s", r.Text())
	}
}
