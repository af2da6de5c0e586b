import type * as all from 'a' with { type: 'json' }
import from, { type as, 'b c' as d } from 'b'
export * as default from 'c'
export type { T } from 'd'

const same = <T,>(value: T) => value
const bound = async <const T extends object = {}>(
  value: T,
  { deep: [first, , ...rest] = [], [key]: other }: Options = {},
): Promise<T> =>
  value

export default function View<T>({ items, error }: Props<T>) {
  return (
    <>
      <p>Accepts image/* files, a ` and it's "fine" // here
        (a) /* still text */
      </p>
      {/* a comment */}
      {error && <p>Error: {error}</p>}
      {items.length > 0 ? <List<T> items={items} /> : <ui.Empty xlink:href="a\" />}
      <input
        // why
        title="two
          lines"
        data-id={`a${b}c${`d${e}`}`}
        icon=<b />
        {...rest}
        onInput={(event) => {
          save(event)
        }}
      />
      )
    </>
  )
}

@sealed
export abstract class Store<in out T>
  extends mixin(Base)<T>
  implements A, B<T>
{
  [key: string]: unknown
  @observed
  accessor size = 0
  declare readonly name?: string
  static #count: number
  get
  total() { return 1 }
  static {
    start()
  }
  abstract run(): void
  constructor(
    @inject(Key) private readonly key: Key,
    done = (x: number) => x,
  ) {
    super()
  }
  static async *[Symbol.asyncIterator]<U>(this: U): asserts this is U {
    yield* other
    yield
    ;/=/.test(#count in this ? new.target : import.meta.url)
  }
}

outer: for await (const [a, b] of pairs) {
  for (let i = 0, j; i < n; i++) if (a) continue outer; else if (b) break; else {}
  for (key in object);
  do i >>>= 1; while (i >= 0) /a/g.exec(text)
}
switch (a) {
  case b ? (c) : d:
  default:
    await using file = open()
}
try {
  if (a) /[/*]`/.test(b)
} catch {
} finally {
  a = b
  / c / d
  a
  ++b
}
const picked = a ? (b) : c => d
const typed = a ? (b): c => d : e
const compared = a < b || c > (d) && e<f>(g) && a?.5:1e+3 ?? 0xE+1n
const made = cache ?? new Map<string, Set<number>>()
const called = f?.<<T>() => T>(x)?.[0]!.b satisfies
  Shape
const instance = make<string>
let type = 1, async = 2, declare
type
Other = async
