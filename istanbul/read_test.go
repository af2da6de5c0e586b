package istanbul_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/recorded"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

const small = `{"é \u00e9.js":{"statementMap":{"10":{"start":{"line":3,"column":-1},"end":{"line":3,"column":-1}},
"2":{"start":{"line":1,"column":4},"end":{"line":2,"column":null}}},"s":{"2":1e3,"10":0},"all":false,
"fnMap":{},"f":{},"meta":{"seen":[{"a":[]}]},"b":{"0":[2,-1]},"branchMap":{"0":{"type":"if",
"loc":{"start":{"line":1,"column":4},"end":{"line":2,"column":1}},
"locations":[{"start":{"line":1,"column":4},"end":{"line":2,"column":1}},{"start":{},"end":{}}]}}}}`

func readAll(text string) (files []*istanbul.File, err error) {
	err = istanbul.Read(strings.NewReader(text), func(file *istanbul.File) error {
		files = append(files, file)
		return nil
	})
	return files, err
}

func at(line, column, endLine, endColumn int) istanbul.Range {
	return istanbul.Range{
		Start: istanbul.Position{Line: line, Column: column}, End: istanbul.Position{Line: endLine, Column: endColumn},
	}
}

func TestReadHandsOutCleanValues(t *testing.T) {
	want := []*istanbul.File{{
		Path: "é é.js",
		Statements: []istanbul.Statement{
			{Range: at(1, 4, 2, istanbul.EndOfLine), Hits: 1000}, {Range: at(3, 0, 3, istanbul.EndOfLine)},
		},
		Functions: []istanbul.Function{},
		Branches: []istanbul.Branch{
			{
				Type: istanbul.If, Loc: at(1, 4, 2, 1),
				Arms: []istanbul.Arm{{Range: at(1, 4, 2, 1), Hits: 2}, {Hits: -1}},
			},
		},
	}}
	for _, text := range []string{small, "\ufeff" + strings.ReplaceAll(small, "\n", "\r\n") + "\r\n"} {
		if got, err := readAll(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestReadLooksInsideWrappers(t *testing.T) {
	want, _ := readAll(small)
	name, file, _ := strings.Cut(small[1:len(small)-1], ":")
	wrappedFile := "{" + name + `:{"data":` + file + "}}"
	for _, text := range []string{
		`{"data":` + small + `}`,
		wrappedFile,
		`{"numFailedTestSuites":0,"snapshot":{"added":0},"testResults":[{}],"coverageMap":` + small + `}`,
		`{"coverageMap":` + wrappedFile + `,"numFailedTests":0,"startTime":1,"success":true}`,
		`{"success":true,"coverageMap":{"data":` + wrappedFile + `}}`,
	} {
		if got, err := readAll(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestReadNamesWhatItCannotRead(t *testing.T) {
	const statement = `{"start":{"line":1},"end":{"line":1}}`
	for text, want := range map[string]string{
		"":                                     "the file is empty",
		"TN:\nSF:src/a.ts\n":                   "an lcov report",
		`<?xml version="1.0"?><coverage>`:      "a Cobertura XML report",
		`<coverage clover="3.2.0">`:            "a Clover XML report",
		"\x1f\x8b\x08":                         "a gzip archive",
		"\xff\xfe{\x00":                        "UTF-16",
		`[["1"]]`:                              "blob report",
		"% Coverage report from v8":            "some other kind of file",
		`{"total":{"lines":{"total":3}}}`:      "a coverage-summary.json",
		`{"numTotalTestSuites":1}`:             "test results",
		`{"success":true,"coverageMap":null}`:  "without a coverageMap",
		`{"data":[]}`:                          `"data" holds no statementMap`,
		`{"data":{"id":1}}`:                    `"id" holds no statementMap`,
		strings.Repeat(`{"data":`, 99):         "nested more than 64 levels",
		`{"result":[]}`:                        "raw V8 coverage",
		`{"name":"app"}`:                       `"name" holds no statementMap`,
		`{}{}`:                                 "more text follows",
		`{"a":{"statementMap":{},,}}`:          "damaged at byte 24",
		`{"a":{"statementMap":[]}}`:            `"/a/statementMap": expected an object`,
		`{"a":{"s":{"0":1.5}}}`:                `"/a/s/0": expected a whole number`,
		`{"a":{"s":{"first":1}}}`:              "expected a number as the key",
		`{"a":{"statementMap":{"0":{}}}}`:      "a statement has no line",
		`{"a":{"x":` + strings.Repeat("[", 99): "nested more than 64 levels",

		`{"a":{"statementMap":{"0":` + statement + `},"s":{"1":1}}}`: "1 statement locations do not match",
		`{"a":{"statementMap":{"0":{"start":{"line":9999999999}}}}}`: "no file has a line 9999999999",
	} {
		if _, err := readAll(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestEveryCutIsCalledTruncated(t *testing.T) {
	for size := 1; size < len(small); size++ {
		if _, err := readAll(small[:size]); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Errorf("%q: got %v", small[:size], err)
		}
	}
}

func TestReadPassesErrorsOn(t *testing.T) {
	failure := errors.New("disk on fire")
	fail := func(*istanbul.File) error { return failure }
	if err := istanbul.Read(strings.NewReader(small), fail); !errors.Is(err, failure) {
		t.Errorf("from the callback: got %v", err)
	}
	if err := istanbul.Read(iotest.ErrReader(failure), nil); !errors.Is(err, failure) {
		t.Errorf("from the reader: got %v", err)
	}
}

func assertRoundTrip(t rapid.TB, file *istanbul.File) {
	t.Helper()
	data, _ := file.MarshalJSON()
	var again istanbul.File
	if err := again.UnmarshalJSON(data); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	if second, _ := again.MarshalJSON(); string(second) != string(data) || again.Summary() != file.Summary() {
		t.Fatalf("%s\nbecame\n%s", data, second)
	}
}

func TestJSONRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { assertRoundTrip(t, anyFile().Draw(t, "file")) })
	for _, run := range recorded.Runs {
		for _, file := range recorded.Files(t, run) {
			assertRoundTrip(t, file)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(small)
	f.Add(`{"a":{"statementMap":{},"fnMap":{"0":{"name":"f","decl":{},"loc":{}}},"f":{"0":1}}}`)
	f.Add(`{"coverageMap":{"a":{"data":{"statementMap":{},"inputSourceMap":{"version":3}}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		files, _ := readAll(text)
		for _, file := range files {
			assertRoundTrip(t, istanbul.MergeAligned(file, files[0]))
		}
	})
}
