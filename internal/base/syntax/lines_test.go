package syntax_test

import (
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

// Each line starts with its role: blank, closing (}), declaration, import or code.
const markedScript = `i import a, { b,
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
d   name?: string
} }`

var marked = map[string]string{
	"script.tsx": markedScript,
	"text.jsx": `c a = <p>
c   image/* and a ` + "`" + `
c   // text
c   )
} </p>
c b()
  /** ` + "`" + ` */`,
	"jsx-in-a.ts":   "c a = <p>it's /*</p>\nc b()\n  // */",
	"types-in-a.js": "d type A = B\nc f<A>()\n  // why",
	"unclosed.js":   "  // why\nc a()\nc /* b()\n  \nc c()",
	"broken.ts": `d type A = B
  // why
c function f() {
c   // uncertain
c   a b
c }
c // uncertain
c type C = D`,
	"A.vue": `  <!-- <script> -->
c <script setup lang="ts" generic="T extends A<B>">
i import a from 'a'
d type C = D
c const b = <T>c
} </script>
c <template>
c   <p
c     v-if="a > b"
}   >
c     image/* it's {{
c       a < b
}     }}
}   </p>
} </template>
c <style>
  /* why */
c p { color: red;
} }
} </style>`,
	"A.svelte": `c <script>
  // why
} </script>
c {#each items as { a }, i (a)}
c   <p class="a {b ? "}" : '/*'}" onclick={() => {
      // why
c     run()
}   }}>
c     it's /*
c {:else}
} {/each}
c {a b
c   // uncertain
} }
  <!-- */ -->`,
	"A.astro": `} ---
i import B from './B.astro'
d interface Props { a: string }
} ---
c {a && (
c   <p class=b>it's<br>/*
    <!-- why -->
}   </p>
c   <B />
} )}
  <!-- */ -->`,
}

func TestRoles(t *testing.T) {
	for name, lines := range marked {
		for _, ending := range []string{"\n", "\r\n", "\r"} {
			var text, want []string
			for line := range strings.SplitSeq(lines, "\n") {
				want, text = append(want, line[:1]), append(text, line[2:])
			}
			source := strings.Join(text, ending)
			for i, got := range roles(syntax.Parse(name, source), source) {
				if string(got) != want[i] {
					t.Errorf("%s with %q: line %d is %q, want %q: %s", name, ending, i+1, got, want[i], text[i])
				}
			}
		}
	}
}

func TestAnchors(t *testing.T) {
	text := "const {\n  a,\n} = (await load())\nx = a\n  ? (b + 1)\n  : { c }\nf(() => {\n}, deps)\n"
	lines := syntax.Parse("a.js", text).Lines()
	for line, want := range map[int][2]string{
		2: {"a,", "await"}, 5: {"b +", "b +"}, 6: {"{ c", "{ c"}, 8: {"deps", "deps"},
	} {
		anchor, decider := text[lines.Line(line).Anchor:], text[lines.Line(line).Decider:]
		if !strings.HasPrefix(anchor, want[0]) || !strings.HasPrefix(decider, want[1]) {
			t.Errorf("line %d: anchor at %.8q, decider at %.8q, want %q", line, anchor, decider, want)
		}
	}
}
