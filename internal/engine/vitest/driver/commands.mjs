// Remembers the programs that the config and its plugins ran to their end, so that a warm driver can run them again. If
// they print the same, a new start would have made the same config.
import childProcess from 'node:child_process'
import { SYNCHRONOUS } from './probe-children.mjs'
import { wrap } from './spy.mjs'

/** Each runs its command again, and says whether it came to the same. @type {(() => boolean)[]} */
const repeats = []

/** All that a caller can learn from a result or an error, but for the process id. @param {any} outcome */
function describe(outcome) {
  const isOutput = typeof outcome !== 'object' || outcome === null || Buffer.isBuffer(outcome)
  const { status, signal, stdout, stderr, code, error } = isOutput ? /** @type {any} */ ({ stdout: outcome }) : outcome
  return JSON.stringify([status, signal, stdout, stderr, code, error?.code])
}

/** @param {() => unknown} run */
function attempt(run) {
  try {
    return { outcome: run(), threw: false }
  } catch (error) {
    return { outcome: error, threw: true }
  }
}

/** @param {() => boolean} isOfConfig whether the main process is doing nothing more particular */
export function rememberCommands(isOfConfig) {
  for (const name of SYNCHRONOUS) {
    wrap(childProcess, name, (call, args) => {
      if (!isOfConfig()) return call(args)
      const { outcome, threw } = attempt(() => call(args))
      const first = describe(outcome)
      repeats.push(() => describe(attempt(() => call(args)).outcome) === first)
      if (threw) throw outcome
      return outcome
    })
  }
}

export const repeatCommands = () => ({ same: repeats.every((repeat) => repeat()) })
