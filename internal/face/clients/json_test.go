package clients

import (
	"testing"
)

var insertions = map[string]string{
	"":                                  "{\n  \"s\": {\n    \"v\": 1\n  }\n}\n",
	`{"s": {}}`:                         "{\"s\": {\n  \"v\": 1\n}}",
	`{"s": 0, "s": {"v": 0 /* old */}}`: `{"s": 0, "s": {"v": 1 /* old */}}`,
	"{\r\n\t\"s\": {\r\n\t\t\"a\": 0 // why\r\n\t}\r\n}": "{\r\n\t\"s\": {\r\n\t\t\"a\": 0, // why\r\n" +
		"\t\t\"v\": 1\r\n\t}\r\n}",
	"{\n    \"a\": 0,\n    // \"s\": {}\n} // at the end": "{\n    \"a\": 0,\n    // \"s\": {}\n    \"s\": {\n" +
		"        \"v\": 1\n    },\n} // at the end",
}

func TestSetFollowsTheStyleOfTheFile(t *testing.T) {
	for before, want := range insertions {
		doc, err := parseJSON("mcp.json", []byte(before))
		if err == nil {
			err = doc.set(1, "s", "v")
		}
		if err != nil || string(doc.text) != want {
			t.Errorf("%q\nbecame %q, %v\nwant   %q", before, doc.text, err, want)
		}
	}
}

func TestAReplacedListKeepsItsComments(t *testing.T) {
	doc, err := parseJSON("mcp.json", []byte("{\n  \"a\": [\"//x\", // one\n    /* two */ \"y\"]\n}"))
	if err == nil {
		err = doc.set([]string{"y"}, "a")
	}
	want := "{\n  \"a\": [\n    // one\n    /* two */\n    \"y\"\n  ]\n}"
	if err != nil || string(doc.text) != want {
		t.Errorf("got %q, %v", doc.text, err)
	}
}

func TestRemoveKeepsTheRest(t *testing.T) {
	for before, want := range map[string]string{
		`{"x": [1], "a": 0}`:                      `{"a": 0}`,
		`{"a": 0, "x": [1]}`:                      `{"a": 0}`,
		`{"a": 0, "x": [1],}`:                     `{"a": 0,}`,
		"{\n \"a\": 0,\n \"x\": 1,\n \"b\": 0\n}": "{\n \"a\": 0,\n \"b\": 0\n}",
		"{\"a\": 0, // why\n\"x\": 1}":            "{\"a\": 0 // why\n}",
	} {
		doc, err := parseJSON("mcp.json", []byte(before))
		if err == nil {
			err = doc.remove("x")
		}
		if err != nil || string(doc.text) != want {
			t.Errorf("%q\nbecame %q, %v\nwant   %q", before, doc.text, err, want)
		}
	}
}
