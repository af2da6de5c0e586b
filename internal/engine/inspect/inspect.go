// Package inspect writes the probes that show values at a line into a copy of the source. Every line keeps its number.
package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// The limits on one run's probes.
const mostProbes, mostExpressions, mostRequestBytes = 20, 10, 1000

// Plan is what a run needs to show values.
type Plan struct {
	Probes []testrun.Probe
	// Overlay holds the text of each file with its probes written in.
	Overlay map[string]string
}

// An Opener returns the real path and the text of a file that a request names.
type Opener func(name string) (file, text string, err error)

// New plans for requests of the form `FILE:LINE EXPRESSION, …`. With readOnly it refuses an expression that does more
// than read.
func New(requests []string, open Opener, readOnly bool) (Plan, error) {
	if len(requests) > mostProbes {
		return Plan{}, fmt.Errorf("inspect has %d entries, and the limit is %d", len(requests), mostProbes)
	}
	plan, insertions := Plan{Overlay: map[string]string{}}, map[string][]insertion{}
	for number, request := range requests {
		probe, err := parse(request, readOnly)
		var text string
		if err == nil {
			probe.File, text, err = open(probe.File)
		}
		var more []insertion
		if err == nil {
			more, err = place(&probe, text, call(number, probe.Expressions))
		}
		if err != nil {
			return Plan{}, fmt.Errorf("inspect %.100q: %w", request, err)
		}
		plan.Probes, plan.Overlay[probe.File] = append(plan.Probes, probe), text
		insertions[probe.File] = append(insertions[probe.File], more...)
	}
	for file, text := range plan.Overlay {
		plan.Overlay[file] = insert(text, insertions[file])
	}
	return plan, nil
}

func parse(request string, readOnly bool) (probe testrun.Probe, err error) {
	if len(request) > mostRequestBytes {
		return probe, fmt.Errorf("it is longer than the limit of %d bytes", mostRequestBytes)
	}
	match := regexp.MustCompile(`^(.+?):([1-9]\d{0,8})(?::\d+)?\s+(\S[^\n\r\x{2028}\x{2029}]*)$`).
		FindStringSubmatch(strings.TrimSpace(request))
	if match == nil {
		return probe, errors.New("write FILE:LINE EXPRESSION, … on one line, such as src/cart.ts:12 total, items.length")
	}
	probe.File = match[1]
	probe.Line, _ = strconv.Atoi(match[2]) // The pattern admits only numbers that fit.
	if probe.Expressions, err = split(match[3]); err != nil {
		return probe, err
	}
	check := checkDoesNotWait
	if readOnly {
		check = checkOnlyReads
	}
	for _, expression := range probe.Expressions {
		if err := check(expression); err != nil {
			return probe, err
		}
	}
	return probe, nil
}

// checkDoesNotWait refuses what would not parse inside a probe, and so would keep the whole file from loading.
func checkDoesNotWait(expression string) error {
	parsed := syntax.Parse("expression.ts", "("+expression+")")
	for i := range parsed.Tokens {
		if parsed.Is(i, "await", "yield") && !parsed.Is(i-1, ".", "?.") {
			return fmt.Errorf("a value is read at once, so leave out the %s, or name a later line", parsed.Text(i))
		}
	}
	return nil
}

// split parts a list of expressions at its own commas.
func split(list string) ([]string, error) {
	parsed := syntax.Parse("list.ts", "["+list+"]")
	last := len(parsed.Tokens) - 1
	if len(parsed.Uncertain)+len(parsed.Comments) > 0 || parsed.Closer(0) != last {
		return nil, errors.New("what follows the line is not a list of expressions")
	}
	var expressions []string
	for first, i := 1, 1; i <= last; i++ {
		if i == last || (parsed.Is(i, ",") && parsed.Parent(i) == 0) {
			if span := parsed.Between(first, i-1); first < i {
				expressions = append(expressions, parsed.Source[span.From:span.To])
			}
			first = i + 1
		}
	}
	if len(expressions) == 0 || len(expressions) > mostExpressions {
		return nil, fmt.Errorf("give from 1 to %d expressions", mostExpressions)
	}
	return expressions, nil
}

// call returns the code of a probe. The function is that of setup-inspect.mjs, which a global set-up lacks.
func call(number int, expressions []string) string {
	return fmt.Sprintf("globalThis.__vitest_mcp_inspect__?.(%d,()=>(%s))", number, strings.Join(expressions, "),()=>("))
}

// insertion is text to put at an offset. One that closes something goes ahead of others at the same offset.
type insertion struct {
	at     int
	text   string
	closes bool
}

func insert(text string, insertions []insertion) string {
	order := func(in insertion) int {
		if in.closes {
			return 2 * in.at
		}
		return 2*in.at + 1
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(order(a), order(b)) })
	var out strings.Builder
	from := 0
	for _, in := range insertions {
		out.WriteString(text[from:in.at] + in.text)
		from = in.at
	}
	return out.String() + text[from:]
}
