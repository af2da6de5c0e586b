package mutation_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/recorded"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/report/export"
	"github.com/vitest-mcp/vitest-mcp/internal/report/htmlreport"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

func written(r *mutation.Report, write func(*bufio.Writer, *mutation.Report)) string {
	var text strings.Builder
	out := bufio.NewWriter(&text)
	write(out, r)
	_ = out.Flush() // a Builder never fails
	return text.String()
}

func TestFormats(t *testing.T) {
	r := mutation.New(measured(mutated(t, "src/price.ts", price, "cents > 100", `"mutant"`)))
	for _, format := range []render.Format{render.Summary, render.Detailed, render.JSON} {
		recorded.Golden(t, string(format)+".golden", render.Mutants(r, format, render.Style{}))
	}
	recorded.Golden(t, "markdown.golden", render.MutantsMarkdown(r))
}

func TestAReplyFitsAndKeepsTheMostTelling(t *testing.T) {
	source := strings.Repeat("x = 'some text'\n", 50) + "function last() { x = 1 }"
	for count, limit := range map[int]int{1: 3000, 30: budget.Reply} {
		var files []mutation.Mutated
		for i := range count {
			files = append(files, mutated(t, fmt.Sprintf("src/%02d.ts", i), source, `""`, "{}"))
		}
		text, structured := render.MutantsReply(mutation.New(measured(files...)), 100)
		shown := 0
		for _, file := range structured.Files {
			shown += len(file.Unchecked)
		}
		for form, reply := range map[string]string{"text": text, "JSON": string(budget.JSON(structured))} {
			if len(reply) > limit-100 || len(reply) < limit*3/4 || !strings.Contains(reply, "its whole body") ||
				!strings.Contains(reply, "Left out: ") {
				t.Errorf("the %s for %d files has %d bytes:\n%s", form, count, len(reply), reply)
			}
		}
		if want := fmt.Sprintf("Left out: %d places.", 51*count-shown); !strings.HasPrefix(structured.Omitted, want) {
			t.Errorf("got %q, want %q", structured.Omitted, want)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	r := mutation.New(measured(mutated(t, "src/<b>|,.ts", "x = '<img src=x> | 100%'", `""`)))
	r.Limit(0)
	for format, c := range map[string][2]string{
		"markdown": {render.MutantsMarkdown(r),
			"| `src/<b>\\|,.ts:1` | `'<img src=x> \\| 100%'` could be `\"\"` and no test would fail | `test/all.test.ts` |"},
		"github": {render.MutantsAnnotations(r, render.Checkout{Prefix: "app"}),
			"::error title=Too many unchecked places::1 place that no test checks; the limit is 0.\n" +
				"::warning file=app/src/<b>|%2C.ts,line=1,endLine=1,title=Not checked by tests::`'<img src=x> | 100%25'`"},
		"html": {written(r, htmlreport.WriteMutants),
			`<p class="gap"><samp>&#39;&lt;img src=x&gt; | 100%&#39;</samp> could be`},
	} {
		if !strings.Contains(c[0], c[1]) || format == "html" && strings.Contains(c[0], "src/<b>") {
			t.Errorf("the %s lacks %s:\n%s", format, c[1], c[0])
		}
	}
}

// everyStatus has a file with a byte order mark and wide characters, and a survivor that is not confirmed.
func everyStatus(t *testing.T) *mutation.Report {
	t.Helper()
	file := mutated(t, "src/price.ts", price, "cents > 100")
	file.Verdicts[0].Status, file.Verdicts[8].Status = mutant.TimedOut, mutant.Survived
	file.Verdicts[6], file.Verdicts[7] = mutant.Verdict{Status: mutant.NeverRan}, mutant.Verdict{Reason: "no reason"}
	return mutation.New(measured(mutated(t, "src/odd.js", "\ufeffx = '😀' < a\r\nx = 'é' < b"), file))
}

func TestStrykersPositionsGiveTheEditedText(t *testing.T) {
	r := everyStatus(t)
	type position struct{ Line, Column int }
	var got struct {
		Files map[string]struct {
			Source  string
			Mutants []struct {
				Replacement string
				Location    struct{ Start, End position }
			}
		}
	}
	if err := json.Unmarshal([]byte(written(r, export.Stryker)), &got); err != nil {
		t.Fatal(err)
	}
	for _, want := range r.Files {
		file := got.Files[want.Path]
		before := func(p position) string {
			lines := strings.SplitAfter(file.Source, "\n")
			return strings.Join(lines[:p.Line-1], "") + string(utf16.Decode(utf16.Encode([]rune(lines[p.Line-1]))[:p.Column-1]))
		}
		for i, m := range want.Mutated.Mutants {
			theirs := file.Mutants[i]
			text := before(theirs.Location.Start) + theirs.Replacement + file.Source[len(before(theirs.Location.End)):]
			if text != m.Apply(want.Mutated.Source) {
				t.Errorf("got %q, want %q", text, m.Apply(want.Mutated.Source))
			}
		}
	}
}

func TestStrykersFormatMeetsItsSchema(t *testing.T) {
	text := written(everyStatus(t), export.Stryker)
	for _, status := range []string{"Killed", "Survived", "NoCoverage", "Timeout", "Pending"} {
		if !strings.Contains(text, `"status":"`+status+`"`) {
			t.Errorf("no mutant is %s in %s", status, text)
		}
	}
	const name = "mutation-testing-report-schema"
	readers := testenv.Must(t, func() (string, error) { return testenv.Install("readers") })
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(readers, "node_modules", name, "src", name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		t.Error(err)
	}
}
