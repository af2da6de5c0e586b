// The config's reporters. Those that the project or its plugins define stay attached, since they may fail the run.
// Vitest's own, and those from a package, could write or upload the results of a partial run, and stay off.
import { isAbsolute } from 'node:path'
import { logErrorsFail } from './adapter.mjs'
import { isProjectScript, scriptsOf } from './scripts.mjs'
import { wrap } from './spy.mjs'
import { state } from './state.mjs'

/** @import { Internal } from './state.mjs' */

/** The built-in reporters that print what tests log, and so ask the config's onConsoleLog first. */
const PRINTING = ['default', 'basic', 'verbose', 'dot', 'tree', 'agent', 'minimal']
const WHOLE_RUN_HOOKS = ['onTestRunStart', 'onTestRunEnd', 'onFinished']

/** @type {string[]} */
const leftOff = []
/** @type {Internal[]} */
let attached = []
let configured = 0

/** The name by which a config refers to a reporter, unless it gives the object itself. @param {Internal} entry */
const nameOf = (entry) => [entry].flat().find((each, at) => at === 0 && typeof each === 'string')

/** @param {string} name */
const isPath = (name) => (/^\.\.?[\\/]/.test(name) || isAbsolute(name)) && !name.includes('node_modules')

/** Whether no method of a reporter was written in the project. @param {object} reporter */
function isFromPackage(reporter) {
  const methods = []
  for (let owner = reporter; owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    methods.push(...Object.values(Object.getOwnPropertyDescriptors(owner)).map(({ value }) => value))
  }
  const scripts = scriptsOf(methods.filter((each) => typeof each === 'function')).filter(Boolean)
  return scripts.length > 0 && !scripts.some(isProjectScript)
}

/** @param {Internal} entry */
function stays(entry) {
  const name = nameOf(entry)
  const isOwn = name === undefined ? !isFromPackage(entry) : isPath(name)
  if (!isOwn) leftOff.push(name ?? entry.constructor?.name ?? 'a reporter')
  return isOwn
}

/** A Vite plugin that takes reporters out of the config before Vitest loads them. @param {object} ours */
export const reporterPlugin = (ours) => ({
  name: 'vitest-mcp:reporters',
  config: {
    order: 'post',
    handler(/** @type {Internal} */ config) {
      const entries = [config.test?.reporters ?? []].flat().filter((entry) => entry !== ours)
      configured += entries.length
      config.test = { ...config.test, reporters: [ours, ...entries.filter(stays)] }
    },
  },
})

/**
 * Takes off those that a plugin has added by name. Ours goes first.
 * @param {object} ours
 * @param {() => boolean} isAsVitest whether the run's coverage is that of `vitest run --coverage`
 */
export function attachReporters(ours, isAsVitest) {
  const { vitest } = state
  /** @type {Internal[]} */
  const entries = vitest.config.reporters
  const isAttached = (/** @type {Internal} */ made, /** @type {number} */ at) =>
    made !== ours && (nameOf(entries[at]) === undefined || stays(entries[at]))
  attached = vitest.reporters.filter(isAttached)
  vitest.reporters = [ours, ...attached]
  for (const each of attached) wrap(each, 'onCoverage', (call, args) => isAsVitest() && call(args))
}

/** Calls the config's onConsoleLog, as the reporter that was taken off would have. @param {Internal} log */
export function consultConfig({ content, type, taskId }) {
  const { config, state: results } = state.vitest
  if (!config.onConsoleLog || config.silent || (configured && !leftOff.some((name) => PRINTING.includes(name)))) return
  const task = results.idMap.get(taskId)
  try {
    config.onConsoleLog(content, type, task && results.getReportedEntity(task))
  } catch (error) {
    // Vitest sends it back to the worker, which may have ended by then.
    if (logErrorsFail()) results.catchError(error, 'Unhandled Error')
  }
}

/** See Reporters in the facts package. */
export const reporterFacts = () => ({
  attached: attached.length,
  seeWholeRun: attached.some((reporter) => WHOLE_RUN_HOOKS.some((hook) => reporter[hook])),
  seeCoverage: attached.some((reporter) => reporter.onCoverage),
  leftOff: [...new Set(leftOff)].filter((name) => !PRINTING.includes(name)),
})
