package export

import (
	"bufio"
	"encoding/xml"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

type readCase struct {
	Name    string `xml:"name,attr"`
	Time    string `xml:"time,attr"`
	Failure struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	} `xml:"failure"`
}

// readBack returns the only case in the XML of one test.
func readBack(t *testing.T, test testrun.Test) readCase {
	t.Helper()
	var text strings.Builder
	out := bufio.NewWriter(&text)
	JUnit(out, "/app", &testrun.Outcome{
		Files: []*testrun.FileResult{{Spec: testrun.Spec{File: "/app/a.test.ts"}, Tests: []testrun.Test{test}}},
	})
	var read struct {
		Cases []readCase `xml:"testsuite>testcase"`
	}
	if err := out.Flush(); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal([]byte(text.String()), &read); err != nil || len(read.Cases) != 1 {
		t.Fatalf("%v in %s", err, &text)
	}
	return read.Cases[0]
}

func TestAnyTextStaysText(t *testing.T) {
	for given, want := range map[string]string{
		`"/></testcase><testcase name="&amp;`: `"/></testcase><testcase name="&amp;`,
		"]]> <!-- 😀":                          "]]> <!-- 😀",
		"\x1b[31mred\x1b[39m":                 "red",
		"nul\x00 bell\a escape\x1b":           "nul␀ bell␇ escape␛",
		"\xff \uffff \u0085":                  "\ufffd \ufffd \ufffd",
	} {
		got := readBack(t, testrun.Test{Name: given, State: testrun.Fail, Errors: []testrun.Error{{Message: given}}})
		if got.Name != want || got.Failure.Message != want || !strings.Contains(got.Failure.Text, want) {
			t.Errorf("%q is read as %+v, want %q", given, got, want)
		}
	}
}

func TestTimesAreInSeconds(t *testing.T) {
	if got := readBack(t, testrun.Test{Name: "slow", State: testrun.Pass, Millis: 1234.4}); got.Time != "1.234" {
		t.Errorf("got %+v", got)
	}
}

func TestAFailureNeedsNoError(t *testing.T) {
	if got := readBack(t, testrun.Test{Name: "fails", State: testrun.Fail}); got.Failure.Message == "" {
		t.Errorf("got %+v", got)
	}
}
