package inspect

import (
	"errors"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

func plan(text string, readOnly bool, requests ...string) (Plan, error) {
	return New(requests, func(name string) (string, string, error) {
		if name == "gone.ts" {
			return "", "", errors.New("no such file")
		}
		return name, text, nil
	}, readOnly)
}

func TestWhereAProbeGoes(t *testing.T) {
	// In the wanted text, @ stands for the probe.
	for _, c := range []struct{ request, text, want string }{
		{"a.ts:2 x", "f()\ng(x)\n", "f()\n;@;g(x)\n"},
		{"a.ts:2 x", "f()\r\ng(x)", "f()\r\n;@;g(x)"},
		{"a.ts:1 y", "const x = f(y)\n", ";@;const x = f(y)\n"},
		{"a.ts:1 x.y", "export const w = 1, { x } = f()\n", "export const w = 1, { x } = f();@;\n"},
		{"a.ts:1 x, y", "const x = 1; let y = 2; f()\n", "const x = 1; let y = 2;;@; f()\n"},
		{"a.ts:2 x", "rows:\nwhile (x) continue rows", ";@;rows:\nwhile (x) continue rows"},
		{"a.ts:1 y.x", "const x = f()\n", ";@;const x = f()\n"},
		{"a.ts:2 x", "if (x)\n  return 1\nelse g()", "if (x)\n  {@;return 1}\nelse g()"},
		{"a.ts:2 x", "if (x) {\n} else if (y) {\n}", "if (x) {\n} else {@;if (y) {\n}}"},
		{"a.ts:2 x", "if (x) {\n} else {\n}", "if (x) {\n} else {@;\n}"},
		{"a.ts:2 x", "if (a) f()\ng()", "if (a) f()\n;@;g()"},
		{"a.ts:2 e", "try {\n} catch (e) {\n}", "try {\n} catch (e) {@;\n}"},
		{"a.ts:1 x", "for (const x of xs) f(x)", "for (const x of xs) {@;f(x)}"},
		{"a.ts:1 xs", "for (const x of xs) {\n}", ";@;for (const x of xs) {\n}"},
		{"a.ts:1 y", "export function f(x: number): void {\n}", "export function f(x: number): void {@;\n}"},
		{"a.ts:2 x", "function f(\n  x: number,\n) {\n}", "function f(\n  x: number,\n) {@;\n}"},
		{"a.ts:2 this.n", "class A {\n  get(x) {\n  }\n}", "class A {\n  get(x) {@;\n  }\n}"},
		{"a.ts:1 c", "export const tax = (c: number) => c * 2\n", "export const tax = (c: number) => (@,c * 2)\n"},
		{"a.ts:1 xs", "f(xs.map((x) => { g(x) }))", ";@;f(xs.map((x) => { g(x) }))"},
		{"a.ts:2 x", "f((x) => ({\n  y: x,\n}))", "f((x) => (@,({\n  y: x,\n})))"},
		{"a.ts:3 x", "g()\nf({\n  y: x,\n})", "g()\n;@;f({\n  y: x,\n})"},
		{"a.ts:2 x", "switch (x) {\ncase 1:\ncase 2:\n  f()\n}", "switch (x) {\ncase 1:\ncase 2:\n  ;@;f()\n}"},
		{"a.tsx:2 p", "const A = (p) =>\n  <b>{p.n}</b>\n", "const A = (p) =>\n  (@,<b>{p.n}</b>)\n"},
		{"é a.vue:2:5 x", "<script setup>\nf(x)\n</script>", "<script setup>\n;@;f(x)\n</script>"},
	} {
		got, err := plan(c.text, true, c.request)
		if err != nil {
			t.Errorf("%s in %q: %v", c.request, c.text, err)
			continue
		}
		probe := got.Probes[0]
		text := got.Overlay[probe.File]
		if want := strings.Replace(c.want, "@", call(0, probe.Expressions), 1); text != want {
			t.Errorf("%s:\n got %q\nwant %q", c.request, text, want)
		}
		if uncertain := syntax.Parse(probe.File, text).Uncertain; uncertain != nil {
			t.Errorf("%s: %q does not parse", c.request, text)
		}
	}
}

func TestProbesOfOneFileNest(t *testing.T) {
	got, err := plan("if (a)\n  f((x) =>\n    x + 1)\n", true, "a.ts:3 x", "a.ts:2 a")
	want := "if (a)\n  {" + call(1, []string{"a"}) + ";f((x) =>\n    (" + call(0, []string{"x"}) + ",x + 1))}\n"
	if err != nil || got.Overlay["a.ts"] != want {
		t.Errorf("got %q, %v", got.Overlay["a.ts"], err)
	}
}

func TestRefusals(t *testing.T) {
	const text = "// note\ninterface A {\n  x: 1\n}\nf()\n"
	for request, want := range map[string]string{
		"a.ts":                               "write FILE:LINE",
		"a.ts:5":                             "write FILE:LINE",
		"a.ts:0 x":                           "write FILE:LINE",
		"a.ts:5 x\ny":                        "on one line",
		"a.ts:5 x +":                         "not a list of expressions",
		"a.ts:5 x], [y":                      "not a list of expressions",
		"a.ts:5 x /* y */":                   "not a list of expressions",
		"a.ts:5 1 + await x":                 "leave out the await",
		"a.ts:5 ,":                           "from 1 to 10",
		"gone.ts:1 x":                        "no such file",
		"a.ts:1 x":                           "holds no code",
		"a.ts:3 x":                           "holds no code",
		"a.ts:99 x":                          "no line 99",
		"a.ts:5 " + strings.Repeat("x", 999): "limit of 1000 bytes",
	} {
		if _, err := plan(text, false, request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", request, err, want)
		}
	}
}

func TestOnlyWhatReadsIsAdmittedOverMCP(t *testing.T) {
	for _, reads := range []string{
		"a", "a.b?.c[0]?.['x']", "this.#n", "a > (b + 1)", "!a && -b || ~c ?? d", "typeof a === 'f(x)'", "'k' in a",
		"a instanceof B", "a ? b : c", "import.meta.env.MODE", "größe / 2 ** 1.5", "a.new.delete", "a <= 0x1f", "index",
	} {
		if _, err := plan("f()", true, "a.ts:1 "+reads); err != nil {
			t.Errorf("%s: %v", reads, err)
		}
	}
	for _, acts := range []string{
		"f()", "a.f(1)", "a?.()", "(a)(b)", "a[0](1)", "a!()", "f<T>(x)", "f`x`", "`${a}`", "a = 1", "a += 1", "a ||= 1",
		"a >>= 1", "a++", "--a", "new A", "new [A][0]", "delete a.b", "delete [a][0]", "await [a]", "import('x')",
		"() => 1", "[...a]", "/x/", "'</script>'", "class {}",
	} {
		if _, err := plan("f()", true, "a.ts:1 x, "+acts); err == nil {
			t.Errorf("%s is admitted", acts)
		}
	}
	if got, err := plan("f()", false, "a.ts:1 f(1, 2), [3, 4]"); err != nil || len(got.Probes[0].Expressions) != 2 {
		t.Errorf("the command line got %+v, %v", got, err)
	}
}
