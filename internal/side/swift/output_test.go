package swift

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// recordedIn is where testdata/Calc was when Swift 6.0.3 on Linux wrote testdata/*.txt. For the
// errors and crashes it had one more file, which held the fault.
const recordedIn = "/home/me/Calc"

func calc(tb testing.TB) string {
	tb.Helper()
	dir, err := filepath.Abs("testdata/Calc")
	if err != nil {
		tb.Fatal(err)
	}
	return dir
}

func recording(tb testing.TB, name string) string {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		tb.Fatal(err)
	}
	return strings.ReplaceAll(string(text), recordedIn, filepath.ToSlash(calc(tb)))
}

func resultOf(dir, text string, exitCode int) *Result {
	out := newOutput(nil)
	_, _ = io.WriteString(out, text)
	return out.result(dir, exitCode, nil)
}

func wantProblems(t *testing.T, r *Result, want ...string) {
	t.Helper()
	var got []string
	for _, p := range r.Problems {
		got = append(got, p.String())
	}
	// Swift Testing runs its tests at once, so their order varies.
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

var calcFailures = []string{
	`Tests/CalcTests/ClassicTests.swift:8: ClassicTests.testWrongSum: ` +
		`XCTAssertEqual failed: ("3") is not equal to ("4") - sum is off`,
	"Tests/CalcTests/ClassicTests.swift:9: ClassicTests.testLines: " +
		"XCTAssertEqual failed: (\"one\n  two\") is not equal to (\"one\n  three\")",
	`Tests/CalcTests/ClassicTests.swift:10: ClassicTests.testThrows: threw error "Refused()"`,
	"Tests/CalcTests/ModernTests.swift:5: \"Sums are right\": Expectation failed: (add(2, 2) → 4) == 5\n  two and two",
	"Tests/CalcTests/ModernTests.swift:6: isOdd(n:) with 1 argument n → 2: Expectation failed: (n % 2 → 0) == 1",
	"Tests/CalcTests/ModernTests.swift:8: throwing(): Caught error: Refused()",
}

var recordings = []struct {
	name     string
	exitCode int
	summary  string
	problems []string
}{
	{"passing", 0, "swift test passed", nil},
	{"nomatch", 0, "No test ran", nil},
	{"failures", 1, "Tests failed", calcFailures},
	{"parallel", 1, "Tests failed", calcFailures},
	{"badflag", 64, "swift test failed", []string{"error: Unknown option '--bogus'. Did you mean '--jobs'?"}},
	{"compile", 1, "The build failed", []string{
		"Sources/Calc/Broken.swift:3: error: cannot convert return expression of type 'String' to return type 'Int'",
		"Sources/Calc/Broken.swift:5: error: cannot find 'missing' in scope",
	}},
	{"macro", 1, "The build failed", []string{
		"Tests/CalcTests/Macro.swift:4: error: call can throw, " +
			"but it is not marked with 'try' and the error is not handled",
		"Tests/CalcTests/Macro.swift:6: error: cannot use mutating member on immutable value: '$0' is immutable",
	}},
	{"manifest", 1, "The build failed", []string{
		"Package.swift:8: error: cannot find 'oops' in scope",
		"error: 'calc': Invalid manifest",
	}},
	{"link", 1, "The build failed", []string{
		"Tests/CalcTests/Macro.swift:2: error: undefined reference to `absent'",
		"error: link command failed with exit code 1 (use -v to see invocation)",
	}},
	{"crash-xctest", 1, "A test crashed", []string{
		"Sources/Calc/Calc.swift:4: CrashTests.testEmpty: Fatal error: no values",
		"error: Exited with unexpected signal code 4",
	}},
	{"crash-testing", 1, "A test crashed", []string{
		"Tests/CalcTests/Macro.swift:3: error: Fatal error: Index out of range",
	}},
}

func TestRecordedRuns(t *testing.T) {
	for _, c := range recordings {
		t.Run(c.name, func(t *testing.T) {
			text := recording(t, c.name)
			r := resultOf(calc(t), text, c.exitCode)
			if !strings.HasPrefix(r.Summary, c.summary) || r.Success != (c.name == "passing") ||
				r.Fit(budget.Reply).Output != text {
				t.Errorf("want %q and all the output, got:\n%s", c.summary, r.Text())
			}
			wantProblems(t, r, c.problems...)
			wantProblems(t, resultOf(calc(t), strings.ReplaceAll(text, "\n", "\x1b[0m\r\n"), c.exitCode), c.problems...)
		})
	}
}

// These lines are not recorded, but follow the forms that macOS prints.
func TestFormsOfMacOS(t *testing.T) {
	wantProblems(t, resultOf(calc(t),
		"<unknown>:0: error: -[CalcTests.ClassicTests testThrows] : failed: caught error\n"+
			"Test Case '-[CalcTests.ClassicTests testThrows]' failed (0.1 seconds).\n"+
			"\U00100884  Test adds() recorded an issue at ModernTests.swift:4:2: Expectation failed\n"+
			"\U00100135  a comment\n", 1),
		"Tests/CalcTests/ClassicTests.swift:10: CalcTests.ClassicTests.testThrows: failed: caught error",
		"Tests/CalcTests/ModernTests.swift:4: adds(): Expectation failed\n  a comment")
}

func TestFilesOfOneNameAreToldApartOrLeftUnresolved(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFiles(t, dir, map[string]string{
		"Tests/A/My Tests.swift": "func a() func both()",
		"Tests/B/My Tests.swift": "func beta() func both()",
	})
	wantProblems(t, resultOf(dir, "✘ Test beta() recorded an issue at My Tests.swift:1:1: x\n"+
		"✘ Test both() recorded an issue at My Tests.swift:1:1: y\n", 1),
		"Tests/B/My Tests.swift:1: beta(): x", "My Tests.swift:1: both(): y")
}

func TestALongLogCannotPushOutTheFailures(t *testing.T) {
	var logged strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&logged, "error: logged by a test %d\n", i)
	}
	noise := strings.Repeat("[1/2] Compiling \"é\"\n", 20_000) + strings.Repeat("x", 1<<20) + "\n" + logged.String()
	r := resultOf(calc(t), noise+recording(t, "failures")+noise+"the end", 1).Fit(budget.Reply)
	if !strings.HasSuffix(r.Text(), "the end\n") || r.OmittedOutputBytes == 0 || r.Omitted == "" {
		t.Errorf("want the end of the output, and a word on the rest:\n%s", r.Text())
	}
	r.Problems = r.Problems[:len(calcFailures)]
	wantProblems(t, r, calcFailures...)
}

func TestFitAccountsForEverything(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		char := rapid.SampledFrom([]string{"x", "é", `"`, "\t"}).Draw(t, "filler")
		filler := strings.Repeat(char, rapid.IntRange(0, 1500).Draw(t, "width"))
		count := rapid.IntRange(0, 40).Draw(t, "problems")
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "/a.swift:%d:1: error: e%s\n", i+1, filler)
		}
		whole := resultOf("/", text.String(), 1)
		whole.Command = filler
		limit := rapid.IntRange(2000, budget.Reply).Draw(t, "limit")
		r := whole.Fit(limit)
		if size := budget.JSONSize(r); size > limit || !utf8.ValidString(r.Text()) {
			t.Fatalf("%d bytes, for a limit of %d", size, limit)
		}
		if len(r.Problems)+r.OmittedProblems != count || len(r.Output)+r.OmittedOutputBytes != text.Len() ||
			count > 0 && len(r.Problems) == 0 {
			t.Fatalf("something is lost without a word: %+v", r)
		}
	})
}

func FuzzOutput(f *testing.F) {
	for _, c := range recordings {
		f.Add(recording(f, c.name), 7)
	}
	dir := calc(f)
	f.Fuzz(func(t *testing.T, text string, chunk int) {
		out := newOutput(nil)
		for part := range slices.Chunk([]byte(text), max(1, chunk)) {
			_, _ = out.Write(part)
		}
		r := out.result(dir, 1, nil).Fit(budget.Reply)
		if whole := resultOf(dir, text, 1).Fit(budget.Reply); r.Text() != whole.Text() {
			t.Errorf("the result depends on how the output is split:\n%s\n%s", r.Text(), whole.Text())
		}
		if size := budget.JSONSize(r); size > budget.Reply {
			t.Errorf("the result has %d bytes", size)
		}
	})
}
