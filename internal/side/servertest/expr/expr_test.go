package expr

import (
	"encoding/json"
	"strings"
	"testing"
)

func sample(tb testing.TB) any {
	tb.Helper()
	decoder := json.NewDecoder(strings.NewReader(`{
		"content": [{"type": "text", "text": "Hello, a && b > c"}, {"type": "text", "text": " 8"}],
		"n": 8, "zero": 0, "big": 9007199254740993, "none": null, "empty": [], "face": "😀", "odd key": true,
		"rows": [{"ok": true, "tags": ["x"]}, {"ok": false, "tags": ["x", "y"]}]}`))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		tb.Fatal(err)
	}
	return value
}

var verdicts = map[string]bool{
	`content[0].text === 'Hello, a && b > c'`:          true,
	`content[0]["text"] === "Hello"`:                   false,
	`content && content.length > 0`:                    true,
	`content.length > 2`:                               false,
	`n === 8.0 && n >= 8 && n <= 8 && n > -1 && n < 9`: true,
	`n === '8'`:                          false,
	`content[1].text == 8 && n != 9`:     true,
	`big === 9007199254740992`:           false,
	`big === 9007199254740993`:           true,
	`none === null && none == undefined`: true,
	`gone !== undefined`:                 false,
	`gone?.deeper[3] === undefined`:      true,
	`gone === unquoted`:                  false,
	`gone < 1`:                           false,
	`zero`:                               false,
	`empty && !zero && !none`:            true,
	`zero && n || n`:                     true,
	`zero && (n || n)`:                   false,
	`face.length === 2`:                  true,
	`content[0].text.toLowerCase().includes('hello')`:    true,
	`content[0].text.toUpperCase().startsWith('Hello')`:  false,
	`content[1].text.trim().endsWith('8')`:               true,
	`gone.includes('undefined')`:                         false,
	`rows.every(r => r.tags.includes('x') && n === 8)`:   true,
	`rows.every(r => r.ok === true)`:                     false,
	`rows.some((r) => r.tags.some(t => t === 'y' && r))`: true,
	`empty.some(r => true)`:                              false,
	`gone.every(r => true)`:                              false,
	`Array.isArray(rows) && !Array.isArray(content[0])`:  true,
}

func TestVerdicts(t *testing.T) {
	for source, want := range verdicts {
		condition, err := Parse(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
		} else if got := condition.Check(sample(t)) == nil; got != want {
			t.Errorf("%s is %v, want %v", source, got, want)
		}
	}
}

func TestFailureNamesTheFalsePart(t *testing.T) {
	condition, err := Parse(`n === 8 && content[1].text.trim().includes('9') && zero`)
	if err != nil {
		t.Fatal(err)
	}
	want := Failure{`content[1].text.trim().includes('9')`, "content[1].text", " 8"}
	if got := condition.Check(sample(t)); got == nil || *got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		``:                             "expected a name or a value at character 1, found the end",
		`n = 8`:                        `expected an operator at character 3, found "="`,
		`é === 'open`:                  `at character 7, found "'"`,
		`(n`:                           `expected ")"`,
		`rows.map(r => r)`:             `found "map"`,
		strings.Repeat("(", 1_000_000): "limit of 1000 tokens",
	} {
		if _, err := Parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %s", source, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for source := range verdicts {
		f.Add(source)
	}
	value := sample(f)
	f.Fuzz(func(t *testing.T, source string) {
		condition, err := Parse(source)
		if err != nil {
			return
		}
		negation, err := Parse("!(" + source + ")")
		if err == nil && (condition.Check(value) == nil) == (negation.Check(value) == nil) {
			t.Errorf("%s agrees with its negation", source)
		}
	})
}
