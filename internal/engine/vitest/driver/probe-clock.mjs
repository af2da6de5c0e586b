// Reports reads of the real date, with the package that made them.
import { callSites, packagesOf, PROJECT, spy } from './spy.mjs'

/** @import { Report } from './probes.mjs' */

/** To find who reads costs a stack trace. After this many reads, the project is taken to be among the readers. */
const MOST_TRACED = 50_000
const STACK_DEPTH = 9

/** @param {Report} report @param {() => void} read */
function probeFormats(report, read) {
  const { prototype } = Intl.DateTimeFormat
  const readIfUndated = (/** @type {any[]} */ [date]) => date === undefined && read()
  spy(prototype, 'formatToParts', readIfUndated)
  const { get } = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(prototype, 'format'))
  Object.defineProperty(prototype, 'format', {
    get() {
      const bound = { format: get?.call(this) }
      spy(bound, 'format', readIfUndated)
      return bound.format
    },
  })
  const now = /** @type {any} */ (globalThis).Temporal?.Now
  for (const name of Object.getOwnPropertyNames(now ?? {})) spy(now, name, () => report('clock', ''))
}

/**
 * @param {Report} report
 * @returns {() => void} reports a read if the probe has been taken away
 */
export function probeClock(report) {
  let traced = 0
  const read = () => {
    if (++traced > MOST_TRACED) return report('clock', '', [PROJECT])
    const sites = callSites(STACK_DEPTH)
    // Fake timers start from the real date, and hand it to the test.
    const caller = sites[0]?.getFunctionName() ?? ''
    if (caller.endsWith('useFakeTimers')) return report('clock', '', [PROJECT])
    // So does a function like lodash's `now`, to whoever calls it.
    const readers = packagesOf(sites)
    const [through] = /(^|\.)now$/.test(caller) && readers[0]?.startsWith('lodash') ? packagesOf(sites.slice(1)) : []
    report('clock', '', through ? [through] : readers.slice(0, 1))
  }
  const RealDate = Date
  /** @type {DateConstructor} */
  const watched = new Proxy(RealDate, {
    apply: () => (read(), RealDate()),
    construct(_, args, newTarget) {
      if (!args.length) read()
      return Reflect.construct(RealDate, args, newTarget === watched ? RealDate : newTarget)
    },
  })
  spy(RealDate, 'now', read)
  // oxlint-disable-next-line no-extend-native -- A date's constructor must stay equal to the global.
  RealDate.prototype.constructor = globalThis.Date = watched
  probeFormats(report, read)
  return () => void (globalThis.Date === RealDate && report('clock', '', [PROJECT]))
}
