package outline

import (
	"slices"
	"strings"
	"testing"
)

// Each line starts with its role: blank, closing (}), declaration, import or code.
const marked = `i import a, { b,
i   c } from 'x'
i import 'side-effect'
i export * as d from 'y'
i export { a }
c import('later')
d export interface Job<T> extends A<T>, B {
d   id: T
} }
d type Pick2<T> = T extends string
d   ? Map<string, Set<T>>
d   : (job: T) => void
c run()
  /* one
     two */
d export default async function* work<T>(
d   job: Job<T> = fallback(),
d ): Promise<{
d   done: boolean
d }> {
c   const held: Record<string, {
d     id: number
c   }> = ` + "`" + `
c     // text
  
}   ` + "`" + `
c   const props = define<{
d     name: string
}   }>()
c   const cast = value as {
d     id: number
}   };
c   if (a < b) {
c     call(
        // why
c       type,
}     )
c   } else if (c > (d)) {
c     x = y ? f(z) : {
c       id: 1,
}     }
}   }
} }
d function overload(a: string): string
c const View = ({ name }: {
d   name: string
d }): Element =>
c   <div>
}     {/* note */}
c     It's {name}
c     <Input
c       type="text"
}     />
}   </div>
d class Queue<T> extends Base implements A, B {
d   static async *[Symbol.iterator]() {
c     yield 1
}   }
d   delete(key: string): boolean {
c     get(key)
}   }
c   size() { return 1 }
} }`

func TestRoles(t *testing.T) {
	for name, ending := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
		lines := strings.Split(marked, "\n")
		var text strings.Builder
		for _, line := range lines {
			text.WriteString(line[2:] + ending)
		}
		o := Of(text.String())
		for i, line := range lines {
			if got := " }dic"[o.Line(i+1).Role]; got != line[0] {
				t.Errorf("%s: line %d is %q: %s", name, i+1, got, line)
			}
		}
	}
}

func TestAnchors(t *testing.T) {
	text := "const {\n  a,\n} = (await load())\nx = a\n  ? (b + 1)\n  : { c }\nf(() => {\n}, deps)\n"
	o := Of(text)
	for line, want := range map[int][2]string{2: {"a,", "await"}, 5: {"b +", "b +"}, 6: {"{ c", "{ c"}, 8: {"deps", "deps"}} {
		if got := o.Line(line); !strings.HasPrefix(text[got.Anchor:], want[0]) || !strings.HasPrefix(text[got.Decider:], want[1]) {
			t.Errorf("line %d: anchor at %.8q, decider at %.8q, want %q", line, text[got.Anchor:], text[got.Decider:], want)
		}
	}
}

func TestHinted(t *testing.T) {
	for text, want := range map[string][]string{
		"/* v8 ignore next -- @preserve */\nif (a) {\n b\n}\nelse c\nd":        {"if (a) {\n b\n}\nelse c"},
		"// istanbul ignore next: why\na\n  .b(1,\n 2)\nc":                     {"a\n  .b(1,\n 2)"},
		"/* c8 ignore next 2 */\na\nb\nc":                                      {"\na\nb\n"},
		"/* istanbul ignore if */ if (a) b; else c":                            {"b;"},
		"/* istanbul ignore else */ if (a) { b } else { c }\nd":                {"{ c }"},
		"a\n/* v8 ignore start */b/* v8 ignore stop */c":                       {"/* v8 ignore start */b"},
		"a\n/* istanbul ignore file */\nb":                                     {"a\n/* istanbul ignore file */\nb"},
		"'/* v8 ignore next */'\n// we ignore next\na // v8 ignores nothing\n": nil,
	} {
		var got []string
		for _, span := range Of(text).Hinted() {
			got = append(got, text[span.From:span.To])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q hides %q, want %q", text, got, want)
		}
	}
}

func FuzzOutline(f *testing.F) {
	f.Add(marked)
	f.Add("/* v8 ignore else */ if (a) b; else if (c) { /* v8 ignore next 9 */")
	f.Fuzz(func(t *testing.T, text string) {
		o := Of(text)
		for number := 1; number <= o.LineCount(); number++ {
			if line := o.Line(number); line.Role == Code && (o.LineAt(line.Anchor) > number || line.Decider < line.Anchor || line.Decider >= len(text)) {
				t.Fatalf("line %d: %+v", number, line)
			}
		}
		for _, span := range o.Hinted() {
			if span.From < 0 || span.To > len(text) {
				t.Fatalf("hinted %+v", span)
			}
		}
	})
}
