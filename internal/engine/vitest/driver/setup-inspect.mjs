// A set-up file, like guard.mjs, for a run that shows values. The probes in the overlay call the function that it sets.

const FIRST_HITS = 3
/** Past this, a hit is put into words only when its test ends, so that a hot loop does not time the test out. */
const PRINTED_AT_ONCE = 1000
const MOST_PER_VALUE = 300

const globals = /** @type {any} */ (globalThis)
const worker = globals.__vitest_worker__
// A browser has no `util`.
const { inspect } = globals.process?.getBuiltinModule?.('node:util') ?? globals.__vitest_index__.chai.util
const LIMITS = { depth: 3, maxArrayLength: 20, maxStringLength: 200, breakLength: Infinity, compact: true }

/** @param {any} value */
function print(value) {
  if (globals.Element && value instanceof globals.Element) return value.outerHTML
  return value instanceof Error ? `[${value}]` : inspect(value, globals.process ? LIMITS : false)
}

/** Reads a value now, and returns a function that prints it. @param {() => unknown} read */
function take(read) {
  /** @param {() => string} text */
  const safely = (text) => {
    try {
      const whole = text().replace(/\s*\n\s*/g, ' ')
      return whole.length > MOST_PER_VALUE ? `${whole.slice(0, MOST_PER_VALUE)}…` : whole
    } catch (error) {
      return `(cannot be printed: ${error})`
    }
  }
  try {
    const value = read()
    return () => safely(() => print(value))
  } catch (error) {
    return () => safely(() => `(throws ${error})`)
  }
}

let isReading = false

/** @param {number} probe @param {(() => unknown)[]} reads */
function look(probe, reads) {
  // Vitest hands a task's meta to the main process.
  const looks = (worker.vitestMcpOwner.meta.vitestMcpLooks ??= {})
  const seen = (looks[probe] ??= { probe, hits: 0, first: [] })
  const printers = reads.map(take)
  const printed = ++seen.hits <= PRINTED_AT_ONCE ? printers.map((each) => each()) : undefined
  if (seen.hits <= FIRST_HITS) return void seen.first.push(printed)
  const get = () => printed ?? printers.map((each) => each())
  Object.defineProperty(seen, 'last', { configurable: true, enumerable: true, get })
}

Object.defineProperty(globalThis, '__vitest_mcp_inspect__', {
  configurable: true,
  value(/** @type {number} */ probe, /** @type {(() => unknown)[]} */ ...reads) {
    // An expression may itself run the line.
    if (isReading || !worker.vitestMcpOwner) return
    isReading = true
    try {
      look(probe, reads)
    } finally {
      isReading = false
    }
  },
})
