// The istanbul provider's counters: which files have them, and their hits keyed by position in the code
// before it is instrumented, so that Go can move them as it moves V8's ranges.
import { portable } from './portable.mjs'
import { getOrMake } from './state.mjs'

/** @import { Internal } from './state.mjs' */
/**
 * A function's ranges or a counter: see Unit in the carry package.
 * @typedef {{ kind: string, name?: string, spans: number[] }} Unit
 */
/**
 * @typedef {object} Counters
 * @property {string} text the code that was instrumented, made portable
 * @property {Internal} data istanbul's maps for it, with no hits
 * @property {{ kind: 's' | 'f' | 'b', index: string, start: number, end: number, mark: string }[]} places
 * @property {string} layout
 */

/** By plugin container, then by module id. @type {WeakMap<object, Map<string, Counters>>} */
const captured = new WeakMap()
/** @type {(file: string) => boolean} */
let counts = () => false

/** Whether a file is instrumented when it is transformed. @param {string} file */
export const isCounted = (file) => counts(file)

/** @param {object} container @param {string} id */
export const countersOf = (container, id) => captured.get(container)?.get(id)

/**
 * Keeps the maps of every module that the provider instruments.
 * @param {Internal} provider
 * @param {(file: string) => boolean} measures
 */
export function captureCounters(provider, measures) {
  counts = measures
  const { instrumenter, onFileTransform } = provider
  const { instrumentSync } = instrumenter
  /** @type {{ text: string, data: Internal }[]} */
  const results = []
  // Vitest 4 instruments each module twice. The first result is the one that runs.
  instrumenter.instrumentSync = (/** @type {any[]} */ ...args) => {
    const code = instrumentSync.apply(instrumenter, args)
    results.push({ text: args[0], data: instrumenter.lastFileCoverage() })
    return code
  }
  provider.onFileTransform = (
    /** @type {string} */ code,
    /** @type {string} */ id,
    /** @type {Internal} */ context,
  ) => {
    results.length = 0
    const result = onFileTransform.call(provider, code, id, context)
    const [made] = results
    if (made?.data && context.environment && !id.includes('?cache=')) {
      getOrMake(captured, context.environment.pluginContainer, () => new Map()).set(
        id,
        locate(made.text, JSON.parse(JSON.stringify(made.data))),
      )
    }
    return result
  }
}

/** @param {string} text @param {Internal} data @returns {Counters} */
function locate(text, data) {
  const lineStarts = [
    0,
    ...Array.from(text.matchAll(/\r\n|[\n\r\u2028\u2029]/g), (match) => match.index + match[0].length),
  ]
  const stored = portable(text)
  const offset = (/** @type {Internal} */ { line, column }) => stored.store(lineStarts[line - 1] + column)
  /** @param {'s' | 'f' | 'b'} kind @param {Record<string, Internal>} map */
  const placesOf = (kind, map) =>
    Object.entries(map).map(([index, item]) => {
      const { start, end } = item.loc ?? item
      const arms = item.locations?.map((/** @type {Internal} */ arm) => (arm.start.line ? 1 : 0)) ?? ''
      return { kind, index, start: offset(start), end: offset(end), mark: `${kind}${arms}` }
    })
  const places = [...placesOf('s', data.statementMap), ...placesOf('f', data.fnMap), ...placesOf('b', data.branchMap)]
  const layout = places.map(({ start, end, mark }) => `${mark}@${start}-${end}`).join()
  return { text: stored.text, data, places, layout }
}

/**
 * Which counters a syntax node has. An ignore hint changes that, and so the node's shape.
 * @param {Counters} counters
 */
export function counterMarks({ places }) {
  /** @type {Map<string, string>} */
  const marks = new Map()
  for (const { kind, start, end, mark } of places) {
    const key = `${kind === 'f'}${start}-${end}`
    marks.set(key, (marks.get(key) ?? '') + mark)
  }
  return (/** @type {Internal} */ node, /** @type {boolean} */ isBody) =>
    marks.get(`${isBody}${node.start}-${node.end}`) ?? ''
}

/** @param {Counters} counters @param {Internal} hits a worker's `s`, `f` and `b` @returns {Unit[]} */
export function unitsOf({ places }, hits) {
  return places.map(({ kind, index, start, end }) => ({
    kind,
    spans: [hits[kind][index]].flat().flatMap((count) => [start, end, count]),
  }))
}

/**
 * istanbul's data for a module, with the hits of `units`. A counter that has no unit was never reached.
 * @param {Counters} counters @param {Unit[]} units @param {number} times
 */
export function dataOf({ data, places }, units, times) {
  const copy = structuredClone(data)
  /** @type {Map<string, Counters['places']>} */
  const byPlace = new Map()
  for (const place of places) getOrMake(byPlace, `${place.kind}${place.start}-${place.end}`, () => []).push(place)
  for (const { kind, spans } of units) {
    const place = byPlace.get(`${kind}${spans[0]}-${spans[1]}`)?.shift()
    if (!place) throw new Error(`recorded hits do not fit the counters of ${data.path}`)
    const hits = spans.filter((_, at) => at % 3 === 2).map((count) => count * times)
    copy[kind][place.index] = kind === 'b' ? hits : hits[0]
  }
  return copy
}
