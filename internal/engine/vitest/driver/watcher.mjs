// Collects the effects of a thread that runs tests, or of a process or thread that a test has started.
import { threadId } from 'node:worker_threads'
import { probeChildren } from './probe-children.mjs'
import { installProbes } from './probes.mjs'
import { callSites, packagesOf } from './spy.mjs'
import { slash, state } from './state.mjs'

/** @import { Effect, Report } from './probes.mjs' */

/** On `process`, which all contexts of a vm pool share. */
const KEY = Symbol.for('vitest-mcp.watcher')
/** The effects that are rare enough to be worth a stack trace. */
const TRACED = /^(process|command|thread|connect|addon|database|write|create|clock|envnames)$/
const STACK_DEPTH = 16

export class Watcher {
  /** @type {Map<string, Effect>} */
  effects = new Map()
  /** Set while Vitest is still getting the worker ready, so that an effect may be its own. */
  early = false
  /** Whether it was there before the test environment was loaded. */
  sawEnvironment = false
  global = globalThis
  saves = 0

  /** @type {Report} */
  report = (kind, target, by, lookup) => {
    const { early } = this
    if (early && kind !== 'read') by ??= packagesOf(callSites(STACK_DEPTH))
    const key = `${kind}\0${target}\0${by ?? ''}\0${lookup?.importer ?? ''}`
    if (this.effects.has(key)) return
    by ??= TRACED.test(kind) ? packagesOf(callSites(STACK_DEPTH)) : undefined
    const effect = { kind, target: slash(target), by, early, ...lookup }
    this.effects.set(key, effect)
    this.onEffect?.(effect)
  }

  /**
   * @param {string} log the file to which the processes and threads that this one starts add their effects
   * @param {(effect: Effect) => void} [onEffect]
   */
  constructor(log, onEffect) {
    this.log = log
    this.onEffect = onEffect
    this.checkProbes = installProbes(this.report, () => probeChildren(this.report, log))
  }
}

/** The watcher of a thread that runs tests. The first call sets the probes. @returns {Watcher} */
export function workerWatcher() {
  if (!(KEY in process)) {
    Object.defineProperty(process, KEY, { value: new Watcher(`${state.temp}/children/${process.pid}-${threadId}`) })
  }
  return /** @type {any} */ (process)[KEY]
}
