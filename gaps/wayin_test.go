package gaps_test

import (
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// gapAtMark returns the gap of a one-line source in which every function ran, and the name "miss" did not.
func gapAtMark(t *testing.T, text string) gaps.Gap {
	t.Helper()
	at, parsed := strings.Index(text, "miss"), syntax.Parse("a.tsx", text)
	if len(parsed.Uncertain) > 0 {
		t.Fatalf("%s does not parse", text)
	}
	file := &istanbul.File{Path: "a.tsx"}
	file.Statements = []istanbul.Statement{{Range: on(0, 1), Hits: 1}, {Range: on(at, at+4)}}
	for _, f := range parsed.Functions {
		body := parsed.Between(f.Body, max(parsed.End(f.Body), parsed.Closer(f.Body)))
		file.Functions = append(file.Functions, istanbul.Function{Loc: on(body.From, body.To), Hits: 1})
	}
	return gaps.Find(file, gaps.NewSource(text))[0]
}

func TestTheConditionsAroundAGap(t *testing.T) {
	for body, want := range map[string]string{
		"a(); miss()":            "",
		"if (a) { b() } miss()":  "",
		"if (a) { b(); miss() }": "`a`",
		"if (a) b(); else if (!c.d(1)) e(); else { f(); miss() }":    "not `a`, `c.d(1)`",
		"if (!a && b) c(); else { d(); miss() }":                     "not `!a && b`",
		"if (a) return; if (b) { c(); throw d } miss()":              "not `a`, not `b`",
		"if (a) return; if (b) return; if (c) return; miss()":        "not `b`, not `c`",
		"if (a) { if (b) return } if (c) d(); miss()":                "",
		"if (a) if (b) return; miss()":                               "",
		"if (a) b(); else if (c) return; miss()":                     "",
		"if (a) return; if (b) { c(); miss() }":                      "`b`",
		"for (const a of b) { if (a) continue; miss() }":             "in `for (const a of b)`, not `a`",
		"for (let i = 0; i < n; i++) { a(); miss() }":                "",
		"while (a) { b() } do { c() } while (d); miss()":             "",
		"try { a() } catch (e) { b(); miss() }":                      "in `catch (e)`",
		"try { a() } catch { b() } finally { c(); miss() }":          "",
		"a.catch(() => { b(); miss() })":                             "",
		"switch (a) { case 1: if (b) return; case 2: c(); miss() }":  "`switch (a)` takes `case 2`",
		"a ? f(() => { b(); miss() }) : c":                           "`a`",
		"a ? b ? c : d : f(() => { e(); miss() })":                   "not `a`",
		"a || (b ?? f(() => { c(); miss() }))":                       "not `a`, `b` is null or undefined",
		"f(a && b, () => { c(); miss() })":                           "",
		"return <p>{a && <b onClick={() => { c(); miss() }} />}</p>": "`a`",
	} {
		if got := strings.Join(gapAtMark(t, "export function f() { "+body+" }").When, ", "); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestTheWayIntoAPrivateFunction(t *testing.T) {
	const p = "function p(x) { g(); miss() }; "
	for _, c := range []struct{ source, via, export string }{
		{"export " + p, "", "p"},
		{p, "", "p"},
		{p + "export { p }", "", "p"},
		{p + "export default p", "", "p"},
		{p + "module.exports = { p }", "", "p"},
		{p + "export { p as q }", "p(x), exported as q", "q"},
		{p + "export const a = (x) => p(x)", "a(x)", "a"},
		{p + "exports.a = function (y) { p(y) }", "exports.a(y) → `p(y)`", "a"},
		{p + "function a(y) { if (y) p(1) }; export { a }", "a(y) → `p(1)` when `y`", "a"},
		{p + "const b = () => p(2); export function a() { b(1) }", "a() → `b(1)` → `p(2)`", "a"},
		{p + "const b = () => p(2); export const a = () => b(), c = () => p(3)", "c() → `p(3)`", "c"},
		{p + "const table = { k: p }; export const a = (k) => table[k]()", "a(k) → `table`", "a"},
		{p + "export const a = wrap(p)", "a", "a"},
		{p + "export default wrap(p)", "the default export", "p"},
		{p + "export class A { m(y) { p(y) } }", "A.m(y) → `p(y)`", "m"},
		{p + "export const a = (p) => p(1); export const b = () => ({ p: o.p(2) })", "", "p"},
		{p + "export function a() { const { p } = o; p(1) }; export type T = typeof p", "", "p"},
		{p + "function b() { c(); p(1) }; function c() { b() }", "", "p"},
		{"export class A { m() { this.#p(1) } #p(x) { g(); miss() } }", "A.m() → `#p(1)`", "m"},
		{"export class A { m() { this.p(1) } private async p(x) { g(); miss() } }", "A.m() → `p(1)`", "m"},
		{"class A { m() { g(); miss() } }; export const a = () => new A(1)", "a() → `new A(1)`", "a"},
		{"export function a(y) { const p = (x) => { g(); miss() } }", "a(y)", "a"},
		{"export function a(y) { y.map((x) => { g(); miss() }) }", "", "a"},
		{"export default function (y) { g(); miss() }", "", ""},
		{"export const t = create(() => { g(); miss() })", "t", "t"},
	} {
		gap := gapAtMark(t, c.source)
		if via := strings.Join(gap.Via, " → "); via != c.via || gap.Export != c.export {
			t.Errorf("%s: got %q and %q, want %q and %q", c.source, via, gap.Export, c.via, c.export)
		}
	}
}
