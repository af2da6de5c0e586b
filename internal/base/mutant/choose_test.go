package mutant_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/trees"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// edited returns each edit-and-run text, with "!" before one that has no switch.
func edited(source string, mutants []mutant.Mutant) []string {
	return sets.Map(mutants, func(m mutant.Mutant) string {
		if !m.Switchable() {
			return "!" + m.Apply(source)
		}
		return m.Apply(source)
	})
}

func TestEdits(t *testing.T) {
	for _, c := range []struct {
		source string
		kind   mutant.Kind // of the mutants to compare, or all
		want   []string
	}{
		{"x = a >= b", "", []string{"x = true", "x = false", "x = a > b", "x = a < b"}},
		{"while (a !== b);", "", []string{"while (false);", "while (a === b);"}},
		{"x = (a) ? b : c", "", []string{"x = (true) ? b : c", "x = (false) ? b : c"}},
		{"x = a < 1 && (b < 2 || c)", mutant.Condition, []string{"x = true", "x = false", "x = true && (b < 2 || c)",
			"x = a < 1 && (true)", "x = a < 1 && (false || c)"}},
		{"x = a && b && c", mutant.Logic, []string{"x = a && b || c", "x = (a || b) && c"}},
		{"x = a || b || c", mutant.Logic, []string{"x = (a || b) && c", "x = a && b || c"}},
		{"x = a ?? b ?? c", "", []string{"x = (a ?? b) && c", "x = (a && b) ?? c"}},
		{"x = a | b ^ c", "", []string{"x = a & (b ^ c)", "x = a | b & c"}},
		{"x = a & b & c", "", []string{"x = a & b | c", "x = (a | b) & c"}},
		{"x = a+-b", "", []string{"x = a- -b", "x = a+ +b"}},
		{"x = a /* - */ - b % c", "", []string{"x = a /* - */ + b % c", "x = a /* - */ - b * c"}},
		{"x += a + 'b' + c", "", []string{`x += a + "" + c`}},
		{"x ??= i++", "", []string{"x &&= i++", "x ??= i--"}},
		{"x = typeof!a", "", []string{"x = typeof a"}},
		{"!function(){}()", "", []string{"(function(){}())"}},
		{"x = a\nb && c && d", mutant.Logic, []string{"x = a\nb && c || d", "x = a\n;(b || c) && d"}},
		{"x = a > i++\n(b)", mutant.Condition, []string{"x = true;\n(b)", "x = false;\n(b)"}},
		{"x = ['', `a${b}`, t`c`]", "", []string{"x = []", "x = [\"mutant\", `a${b}`, t`c`]", "x = ['', \"\", t`c`]"}},
		{"x = { 'a': [], b: {}, c: true }", "", []string{"x = {}", `x = { 'a': ["mutant"], b: {}, c: true }`,
			"x = { 'a': [], b: {}, c: false }"}},
		{"x = new Array(3)", "", []string{"x = []"}},
		{`x = /^[^a\d]+(?=b)$/`, "", []string{`x = /[^a\d]+(?=b)$/`, `x = /^[a\d]+(?=b)$/`, `x = /^[^a\D]+(?=b)$/`,
			`x = /^[^a\d](?=b)$/`, `x = /^[^a\d]+(?!b)$/`, `x = /^[^a\d]+(?=b)/`}},
		{`x = [/^/, /(?:\\d\$)/, /\p{L}/u]`, mutant.RegExp, []string{`x = [/^/, /(?:\\d\$)/, /\P{L}/u]`}},
		{"x = a?.b?.[c]?.()", "", []string{"x = a?.b?.[c]()", "x = a?.b[c]?.()", "x = a.b?.[c]?.()"}},
		{"x = (a?.b)()", "", []string{"!x = (a.b)()"}},
		{"x = a.trim().some(f)", "", []string{"x = a.trim().every(f)", "x = a.some(f)"}},
		{"f = async (a) => g(a)", "", []string{"f = async (a) => undefined"}},
		{"if (a) { b() } else c()", "", []string{"if (true) { b() } else c()", "if (false) { b() } else c()",
			"if (a) {} else c()", "if (a) { b() } else ;"}},
		{"switch (a) { case 1: case 2: b; break; default: break }", "",
			[]string{"switch (a) { case 1: case 2: default: break }"}},
		{"switch (a) { case 1: let b }", "", []string{"!switch (a) { case 1: }"}},
		{"function f() { { var a } }", "", []string{"function f() {}", "!function f() { {} }"}},
		{"{ var a }; export { a }", "", nil},
		{"class A extends B { constructor() { super(); f() } }", "",
			[]string{"class A extends B { constructor() { super(); ; } }"}},
	} {
		mutants := sets.Filter(trees.Mutants(t, "a.js", c.source), func(m mutant.Mutant) bool {
			return c.kind == "" || m.Kind == c.kind
		})
		if got := edited(c.source, mutants); !slices.Equal(got, c.want) {
			t.Errorf("%s\n got %q\nwant %q", c.source, got, c.want)
		}
	}
}

func TestWhatIsLeftOut(t *testing.T) {
	// Each row is a source, and then what its mutants replace.
	for _, row := range [][]string{
		{"'use strict'; import a from 'a'; export { b as 'c' } from 'b'; export * from 'c'"},
		{"type A = 'a' | -1; interface B { c: true }; enum D { E = 1 + 2 }; let f: 'f'"},
		{"declare const a = 'a'; declare module 'b' {}; @c({ d: 'd' }) class E {}"},
		{"namespace A { export const b = 'b' as const }", "'b'"},
		{"x = import(`./${a}`); x = require('b'); x = import.meta.glob('c', { eager: true })"},
		{"vi.mock('a', () => ({ b: 1 })); x = new URL('c', import.meta.url); x = new URL('d')", "'d'"},
		{"if (import.meta.vitest) { a('b') }"},
		{"console.log('a'); this.logger.warn(b + c); if (d > 1) { log.debug('e') }"},
		{"x = Math.log('a'); x = catalog.info('b')", "'a'", "'b'"},
		{"x = new TypeError(a ? 'b' : `c${d}` + 'e'); x = Symbol('f')", "a", "a"},
		{"x = new HTTPException(400, { message: 'a' }); x = new Reply('b')", "'b'"},
		{"x = new ApiError({ code: 'a', message: 'b' })", "{ code: 'a', message: 'b' }", "'a'"},
		{"class A extends Error { constructor() { super('a') } }"},
		{"x = <a b='c' d={'e'}>f</a>", "'e'"},
		{"/* v8 ignore next */\nx = 'a'\nx = 'b'", "'b'"},
		{"/* istanbul ignore else */ if (a) x = 'b'; else x = 'c'", "a", "a", "'b'"},
		{"// Stryker disable next-line all: why\nx = 'a'\nx = 'b'", "'b'"},
		{"x = a.sort()\n// Stryker disable next-line all\n.trim()", "a.sort()"},
		{"// Stryker disable StringLiteral, Regex\nx = ['a', /b+/]", "['a', /b+/]"},
		{"// Stryker disable all\nx = 'a'\n// Stryker restore all\nx = 'b'", "'b'"},
	} {
		source, want := row[0], row[1:]
		got := sets.Map(trees.Mutants(t, "a.tsx", source), func(m mutant.Mutant) string { return m.Original })
		if !slices.Equal(got, want) {
			t.Errorf("%s\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestComponents(t *testing.T) {
	for _, c := range []struct {
		file, source string
		want         []string
	}{
		{"a.vue", `<template><p :a="1 + 2">é</p></template>
			<script>export const a = 'a'</script>
			<script setup lang="ts" generic="T extends A<B>">
			const size = 'big', b = <T>c
			defineProps({ d: { default: size, validator: (e) => e } })
			defineEmits(['f'])
			defineExpose(g)
			</script><script type="application/json">["h"]</script>`,
			[]string{"'a'", "!'big'", "!{ d: { default: size, validator: (e) => e } }",
				"!{ default: size, validator: (e) => e }", "e", "!['f']", "!'f'"}},
		{"a.svelte", `<script>let a = $state('a'); $: b = a - 1</script>
			<svelte:head><script>c = 'c'</script></svelte:head><p>{a - 2}</p>`, []string{"'a'", "!a - 1"}},
		{"a.css", "a { b: 'c' }", nil},
	} {
		got := sets.Map(trees.Mutants(t, c.file, c.source), func(m mutant.Mutant) string {
			return map[bool]string{false: "!"}[m.Switchable()] + c.source[m.From:m.To]
		})
		if !slices.Equal(got, c.want) {
			t.Errorf("%s\n got %q\nwant %q", c.file, got, c.want)
		}
	}
}

func TestAFileAsPeopleSaveItHasTheSameMutants(t *testing.T) {
	const clean = "f('😀é', a - b)\nfunction g() {\n  return '😀' < c\n}\n"
	saved := "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")
	want, got := trees.Mutants(t, "a.ts", clean), trees.Mutants(t, "a.ts", saved)
	minus := istanbul.Range{Start: istanbul.Position{Line: 1, Column: 9}, End: istanbul.Position{Line: 1, Column: 14}}
	if len(got) != len(want) || want[2].Range != minus {
		t.Fatalf("got %d mutants, want %d; the third is at %v, want %v", len(got), len(want), want[2].Range, minus)
	}
	for i, m := range got {
		text := strings.ReplaceAll(strings.TrimPrefix(m.Apply(saved), "\ufeff"), "\r", "")
		if m.ID != want[i].ID || m.Range != want[i].Range || text != want[i].Apply(clean) {
			t.Errorf("got %+v\nwant %+v", m, want[i])
		}
	}
}

func TestAnIdentityLastsAsLongAsItsFunction(t *testing.T) {
	ids := func(source string) []string {
		return sets.Map(trees.Mutants(t, "a.js", source), func(m mutant.Mutant) string { return m.ID })
	}
	before := ids("x = f(() => 1, () => 1)\nfunction g() { return a - b }")
	after := ids("\n\nfunction g() { return a - b + 1 }\nx = f(() => 1, () => 1)")
	kept := sets.Filter(after, func(id string) bool { return slices.Contains(before, id) })
	if len(sets.Of(before)) != 4 || !slices.Equal(kept, before[:2]) {
		t.Errorf("before %q, after %q: want four, of which the callbacks' two are kept", before, after)
	}
}

func TestACommentGivesNoMutantTheIdentityOfAnother(t *testing.T) {
	const source = "x = { f() { return [true, 'a', 'b'] } }\ny = { f() { return [true, 'a', 'b'] } }"
	offsets := map[string]int{}
	for _, m := range trees.Mutants(t, "a.js", source) {
		offsets[m.ID] = m.From
	}
	for _, comment := range []string{"// Stryker disable BooleanLiteral\n", "// Stryker disable next-line all\n"} {
		for _, m := range trees.Mutants(t, "a.js", comment+source) {
			if at, found := offsets[m.ID]; !found || at != m.From-len(comment) {
				t.Errorf("after %q, the mutant of %s on line %d has another ID", comment, m.Original, m.Start.Line)
			}
		}
	}
}

func TestFunctions(t *testing.T) {
	const source = `export function a(this: A, b = 1, { c }: C, ...d: D[]) { return e.map((f) => '1') }
		const g: G = ((h?: H) => '2') as G
		class I { constructor(private j: J) { k = '3' } #l = () => '4' }
		m.n = function () { return { o() { return '5' } } }
		export default () => '6'
		p = '7'`
	var got []string
	for _, m := range trees.Mutants(t, "a.ts", source) {
		if m.Kind == mutant.String {
			got = append(got, m.Function.Entry+" "+m.Function.Signature)
		}
	}
	want := []string{"a a(b, {…}, ...d)", "g g(h)", "constructor constructor(j)", "#l #l()", "n o()",
		"default default()", " "}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestBadInput(t *testing.T) {
	const source = "x = 1\nx = (é,,"
	for want, given := range map[string][]mutant.Tree{
		"a.ts:2 does not parse: Unexpected token":       trees.Recorded(t, mutant.Scripts("a.ts", source)),
		"a.ts: the syntax tree does not fit the source": {{Words: []string{""}, Nodes: []int32{0, 0, 0, 0, -1, 0, 99}}},
	} {
		if _, err := mutant.Choose("a.ts", source, given); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestMutantsCanBeStored(t *testing.T) {
	want := trees.Mutants(t, "a.js", "function f() { if (a && b) c() }")
	var got []mutant.Mutant
	text, err := json.Marshal(want)
	if err == nil {
		err = json.Unmarshal(text, &got)
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v: got %+v\nwant %+v", err, got, want)
	}
}
