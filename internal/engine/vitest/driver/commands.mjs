// Remembers the programs that the config and its plugins ran to their end, so that a warm driver can run them again. If
// they print the same, a new start would have made the same config.
import childProcess from 'node:child_process'
import { startsGit, SYNCHRONOUS } from './probe-children.mjs'
import { callSites, packagesOf, spy, wrap } from './spy.mjs'

const STACK_DEPTH = 6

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

/**
 * Keeps what a running program prints, without reading it, and returns its repeat.
 * @param {import('node:child_process').ChildProcess} child
 * @param {any} options those that it was started with
 * @param {typeof childProcess.spawnSync} spawnSync
 */
function overhear(child, { file, args, cwd, envPairs }, spawnSync) {
  const printed = [child.stdout, child.stderr].map((stream) => {
    /** @type {Buffer[]} */
    const chunks = []
    spy(stream, 'push', ([chunk]) => chunk && chunks.push(Buffer.from(chunk)))
    return stream && chunks
  })
  let hadInput = false
  for (const name of ['write', 'end']) spy(child.stdin, name, ([chunk]) => (hadInput ||= Boolean(chunk?.length)))
  const env = Object.fromEntries(envPairs.map((/** @type {string} */ pair) => pair.split(/=(.*)/s, 2)))
  return () => {
    if (hadInput || child.exitCode === null || !printed[0]) return false
    const { status, stdout, stderr } = spawnSync(file, args.slice(1), { cwd, env, maxBuffer: Infinity })
    const isSame = (/** @type {Buffer[] | null} */ chunks, /** @type {Buffer} */ now) =>
      !chunks || Buffer.concat(chunks).equals(now)
    return status === child.exitCode && isSame(printed[0], stdout) && isSame(printed[1], stderr)
  }
}

/** @param {() => boolean} isOfConfig whether the main process is doing nothing more particular */
export function rememberCommands(isOfConfig) {
  const { spawnSync } = childProcess
  wrap(childProcess.ChildProcess.prototype, 'spawn', (call, args, child) => {
    const result = call(args)
    if (isOfConfig() && startsGit(args[0])) repeats.push(overhear(child, args[0], spawnSync))
    return result
  })
  for (const name of SYNCHRONOUS) {
    wrap(childProcess, name, (call, args) => {
      // On Windows, Rollup has another Node describe the system, which also prints the time.
      if (!isOfConfig() || packagesOf(callSites(STACK_DEPTH))[0] === 'rollup') return call(args)
      const { outcome, threw } = attempt(() => call(args))
      const first = describe(outcome)
      repeats.push(() => describe(attempt(() => call(args)).outcome) === first)
      if (threw) throw outcome
      return outcome
    })
  }
}

export const repeatCommands = () => ({ same: repeats.every((repeat) => repeat()) })
