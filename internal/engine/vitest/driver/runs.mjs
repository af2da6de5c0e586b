// Lists and runs test files.
import { once } from 'node:events'
import { Writable } from 'node:stream'
import { setTimeout as delay } from 'node:timers/promises'
import * as adapter from './adapter.mjs'
import { filesOf, preloadProvider } from './coverage.mjs'
import { captureLogs, logsOf, onLog, onOutput } from './logs.mjs'
import { addLoadedScripts, observeListing } from './observer.mjs'
import { collectRecords, prepareRecords } from './records.mjs'
import { describeError, describeFile } from './results.mjs'
import { noteEnvironment } from './spares.mjs'
import { ownModule, state } from './state.mjs'

/** @import { Internal } from './state.mjs' */
/** @typedef {{ project: string, file: string }} Spec */
/**
 * @typedef {object} RunParams see Run in protocol.go
 * @property {Spec[]} specs
 * @property {Spec[]} [typeSpecs]
 * @property {boolean} [record]
 * @property {boolean} [coverage]
 * @property {boolean} [writeSnapshots]
 * @property {boolean} [logs]
 * @property {string} [nameFilter]
 * @property {string[]} [names]
 */

/** After this, a cancelled run is reported as far as it came, and the driver is not used again. */
const CANCEL_LIMIT_MS = 300

/** @type {(RunParams & { pattern?: RegExp, cancelled: AbortController, ended: Set<Internal>, running: Set<Internal>, coverageMap?: Internal }) | undefined} */
let current
/** The projects whose global set-up has run. @type {Set<Internal>} */
const setUp = new Set()

export async function listSpecs() {
  adapter.forgetTestFiles()
  const { found, inputs } = await observeListing(() => state.vitest.globTestSpecifications())
  const specsOf = (/** @type {boolean} */ types) => /** @type {Internal[]} */ (found)
    .filter((spec) => (spec.pool === 'typescript') === types)
    .map((spec) => ({ project: spec.project.name, file: spec.moduleId }))
  return { specs: specsOf(false), typeSpecs: specsOf(true), inputs }
}

/** The config that a project's workers get for the run under way. @param {Internal} project @param {Internal} config */
export function workerConfig(project, config) {
  if (!current) return config
  const records = current.record && !adapter.whyPlain(project)
  const recorder = { enabled: true, provider: 'custom', customProviderModule: ownModule('recorder.mjs') }
  return {
    ...config,
    bail: 0,
    testNamePattern: current.pattern ?? config.testNamePattern,
    setupFiles: [`${state.temp}/guard.js`, ...config.setupFiles],
    coverage: { ...config.coverage, ...(records ? recorder : { enabled: Boolean(current.coverage) }) },
    vitestMcp: {
      temp: state.temp,
      vitestTemps: state.vitestTemps,
      writeSnapshots: current.writeSnapshots,
      blocks: state.vitest.config.coverage.provider !== 'istanbul',
    },
  }
}

/** @param {Internal} file */
function sendResult(file) {
  if (!current || current.cancelled.signal.aborted) return
  current.ended.add(file)
  state.send({ file: { ...describeFile(file, current.pattern), ...logsOf(file) } })
}

export const reporter = {
  /** @param {Internal} module */
  onTestModuleQueued(module) {
    current?.running.add(module.task.id)
    if (current?.coverage) void preloadProvider()
  },
  /** @param {Internal} module */
  onTestModuleEnd(module) {
    current?.running.delete(module.task.id)
    sendResult(module.task)
    if (current?.record) collectRecords().catch(() => {})
  },
  /** A browser has a server of its own, which must serve the guard. @param {Internal} project */
  onBrowserInit: (project) => void project.browser.vite.config.server.fs.allow.push(state.temp),
  onUserConsoleLog: onLog,
  /** @param {Internal} coverageMap */
  onCoverage: (coverageMap) => void (current && (current.coverageMap = coverageMap)),
}

/** Takes what Vitest and its workers write past the console. @param {'stdout' | 'stderr'} stream */
export const outputSink = (stream) => new Writable({
  write(chunk, _, done) {
    onOutput(stream, chunk, current?.running.size === 1 ? [...current.running][0] : undefined)
    done()
  },
  // Vitest pipes every worker's output here, so the end of one must not end the sink.
  final: () => {},
}).on('error', () => {})

/** A pattern for a full name as reports write it. @param {string} name */
const literal = (name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(' > ', `(?: > |${adapter.nameSeparator()})`)

/**
 * A filter matches as a regular expression, as Vitest's does, and also as the plain text of a full name.
 * @param {RunParams} params
 */
function namePattern({ nameFilter, names }) {
  if (names?.length) return new RegExp(`^ ?(?:${names.map(literal).join('|')})$`)
  if (!nameFilter) return undefined
  try {
    return new RegExp(`${literal(nameFilter)}|${new RegExp(nameFilter).source}`)
  } catch {
    return new RegExp(literal(nameFilter))
  }
}

/** @param {RunParams} params */
export async function run(params) {
  const { vitest } = state
  const create = (/** @type {Spec} */ spec, /** @type {string | undefined} */ pool) => vitest.getProjectByName(spec.project).createSpecification(spec.file, undefined, pool)
  const specs = [...params.specs.map((spec) => create(spec, undefined)), ...(params.typeSpecs ?? []).map((spec) => create(spec, 'typescript'))]
  const owners = [vitest.getRootProject(), ...specs.map((spec) => spec.project)]
  const newSetups = owners.filter((project) => project.config.globalSetup.length && !setUp.has(project))
  state.needsTeardown ||= newSetups.length > 0 || owners.some(({ config }) => config.browser?.enabled)
  adapter.forgetResults()
  captureLogs(Boolean(params.logs))
  prepareRecords()
  noteEnvironment(specs[0])
  const { ended, cancelled } = current = { ...params, pattern: namePattern(params), ended: new Set(), running: new Set(), cancelled: new AbortController() }
  try {
    const finished = vitest.runTestSpecifications(specs, false).then(() => [], (/** @type {unknown} */ error) => [error])
    const thrown = await Promise.race([finished, once(cancelled.signal, 'abort').then(() => delay(CANCEL_LIMIT_MS))])
    for (const file of vitest.state.getFiles()) if (!ended.has(file) || logsOf(file).logs) sendResult(file)
    if (newSetups.length) addLoadedScripts()
    for (const project of newSetups) setUp.add(project)
    const unhandled = [...new Set([...(thrown ?? []), ...(vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : vitest.state.getUnhandledErrors())])]
    return {
      records: params.record ? await collectRecords() : undefined,
      // Stopping workers makes errors of its own, which belong to no test file.
      unhandled: unhandled.filter((error) => !cancelled.signal.aborted || error?.VITEST_TEST_PATH).map(describeError),
      coverage: filesOf(current.coverageMap),
      snapshotsWritten: params.writeSnapshots ? vitest.snapshot.summary.added : 0,
      // Vitest does not try a global set-up again once it has failed.
      spent: !thrown || (newSetups.length > 0 && unhandled.length > 0),
    }
  } finally {
    current = undefined
    process.exitCode = undefined
  }
}

export function cancel() {
  if (!current) return
  current.cancelled.abort()
  // Asked twice, as by a second Ctrl-C, Vitest stops its workers without waiting for their tests.
  for (let times = 0; times < 2; times++) state.vitest.cancelCurrentRun('keyboard-input').catch(() => {})
}
