// Lists and runs test files.
import { once } from 'node:events'
import { Writable } from 'node:stream'
import { setTimeout as delay } from 'node:timers/promises'
import * as adapter from './adapter.mjs'
import { isBuiltInEnvironment } from './adapter-modules.mjs'
import { filesOf, preloadProvider } from './coverage.mjs'
import { exited, takeExitCode, thrownBy } from './exit.mjs'
import { captureLogs, forgetOutput, logsOf, onLog, onOutput } from './logs.mjs'
import { environmentOf } from './modules.mjs'
import { observeSearch } from './observer.mjs'
import { overlaidFiles, withOverlay } from './overlay.mjs'
import { prepareRecords, readRecords, takeRecords } from './records.mjs'
import { consultConfig } from './reporters.mjs'
import { describeError, describeFile } from './results.mjs'
import { announceRerun } from './setups.mjs'
import { expectWorkers, limitSpares, noteWatchedKinds, onWorkerLoading } from './spares.mjs'
import { ownModule, state } from './state.mjs'
import { changedVariables, currentYields } from './yields.mjs'

/** @import { Internal } from './state.mjs' */
/** @typedef {{ project: string, file: string }} Spec */
/**
 * @typedef {object} RunParams see Run in run.go
 * @property {Spec[]} specs
 * @property {boolean} [types]
 * @property {string[]} recorded
 * @property {boolean} [hits]
 * @property {boolean} [listsPreloaded]
 * @property {string[]} listedKinds
 * @property {string[]} rerunFor
 * @property {boolean} [allCores]
 * @property {boolean} [coverage]
 * @property {boolean} [asVitest]
 * @property {boolean} [writeSnapshots]
 * @property {boolean} [updateSnapshots]
 * @property {boolean} [logs]
 * @property {string} [nameFilter]
 * @property {string[]} [names]
 * @property {Record<string, object>} only
 * @property {Record<string, string>} overlay
 * @property {boolean} [inspects]
 * @property {string[]} traced
 */

/** After this, a cancelled run is reported as far as it came, and the driver is not used again. */
const CANCEL_LIMIT_MS = 300

/**
 * @typedef {object} Progress
 * @property {RegExp} [pattern]
 * @property {AbortController} cancelled
 * @property {Set<Internal>} ended
 * @property {Set<Internal>} running
 * @property {Internal} [coverageMap]
 */
/** @type {(RunParams & Progress) | undefined} */
let current

export const isAsVitest = () => Boolean(current?.asVitest)

export async function listSpecs() {
  adapter.forgetTestFiles()
  const { found, effects } = await observeSearch(() => state.vitest.globTestSpecifications())
  const specsOf = (/** @type {boolean} */ types) =>
    /** @type {Internal[]} */ (found)
      .filter((spec) => (spec.pool === 'typescript') === types)
      .map((spec) => ({ project: spec.project.name, file: spec.moduleId }))
  return { specs: specsOf(false), typeSpecs: specsOf(true), effects }
}

/** The config that a project's workers get for the run under way. @param {Internal} project @param {Internal} config */
export function workerConfig(project, config) {
  if (!current) return config
  const records = current.recorded.includes(project.name)
  // With istanbul's counters doing the counting, V8 need only tell which functions ran.
  const hits = state.vitest.config.coverage.provider === 'istanbul' ? 'functions' : 'blocks'
  const recorder = { enabled: true, provider: 'custom', customProviderModule: ownModule('recorder.mjs') }
  const selects = Object.keys(current.only).length > 0
  const ours = ['guard', selects && 'setup-select', current.inspects && 'setup-inspect'].filter(Boolean)
  return {
    ...config,
    bail: 0,
    testNamePattern: current.pattern ?? config.testNamePattern,
    includeTaskLocation: config.includeTaskLocation || selects || current.traced.length > 0,
    setupFiles: [...ours.map((name) => `${state.temp}/${name}.js`), ...config.setupFiles],
    snapshotOptions: { ...config.snapshotOptions, ...(current.updateSnapshots && { updateSnapshot: 'all' }) },
    coverage: { ...config.coverage, ...(records ? recorder : { enabled: Boolean(current.coverage) }) },
    vitestMcp: {
      temp: state.temp,
      writeSnapshots: current.writeSnapshots,
      hits: current.hits ? hits : '',
      lists: current.listsPreloaded,
      listed: current.listedKinds,
      only: current.only,
      traced: current.traced,
    },
  }
}

/** @param {Internal} file */
function sendResult(file) {
  if (!current || current.cancelled.signal.aborted) return
  current.ended.add(file)
  state.send({ file: { ...describeFile(file, current.pattern), ...logsOf(file), overlaid: overlaidFiles() } })
}

/** Call this when a worker needs nothing of this process for a while: while it starts, or once it has its modules. */
function useIdleTime() {
  if (current?.coverage) void preloadProvider()
}

export const reporter = {
  /** @param {Internal} module */
  onTestModuleQueued: (module) => void current?.running.add(module.task.id),
  onTestModuleCollected: useIdleTime,
  /** @param {Internal} module */
  onTestModuleEnd(module) {
    current?.running.delete(module.task.id)
    sendResult(module.task)
    readRecords().catch(() => {})
  },
  /**
   * Ours is the first reporter, so the code of a run that failed is Vitest's own.
   * @param {unknown} _ @param {unknown[]} errors @param {string} outcome
   */
  onTestRunEnd(_, errors, outcome) {
    if (outcome !== 'passed' || errors.length) process.exitCode = undefined
  },
  /** A browser has a server of its own, which must serve the guard. @param {Internal} project */
  onBrowserInit: (project) => void project.browser.vite.config.server.fs.allow.push(state.temp),
  /** @param {Internal} log */
  onUserConsoleLog(log) {
    onLog(log)
    consultConfig(log)
  },
  /** @param {Internal} coverageMap */
  onCoverage: (coverageMap) => void (current && (current.coverageMap = coverageMap)),
}

/** Takes what Vitest and its workers write past the console. @param {'stdout' | 'stderr'} stream */
export const outputSink = (stream) =>
  new Writable({
    write(chunk, _, done) {
      onOutput(stream, chunk, current?.running.size === 1 ? [...current.running][0] : undefined)
      done()
    },
    // Vitest pipes every worker's output here, so the end of one must not end the sink.
    final: () => {},
  }).on('error', () => {})

/** A pattern for a full name as reports write it. @param {string} name */
const literal = (name) =>
  name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(' > ', `(?: > |${adapter.nameSeparator()})`)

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

/** See early.mjs. @param {Internal} spec */
const needsEarlyProbes = ({ project, moduleId }) =>
  adapter.usesVm(project) || !isBuiltInEnvironment(environmentOf(project, moduleId))

/** It is empty where globs choose it. @param {Internal} spec */
const knownEnvironment = ({ project, moduleId }) =>
  adapter.describeWorkers(project).environment && environmentOf(project, moduleId)

/**
 * Keeps the spares that a run can use, and tells whether it can use any.
 * @param {Internal[]} specs @param {string[]} recorded
 */
function fitSpares(specs, recorded) {
  const countOf = (/** @type {Internal} */ each) => specs.filter((spec) => spec.project === each).length
  const [project] = state.vitest.projects.toSorted(
    (/** @type {Internal} */ a, /** @type {Internal} */ b) => countOf(b) - countOf(a),
  )
  const [environment, ...others] = new Set(specs.map(knownEnvironment))
  const canTake = expectWorkers(project, others.length ? '' : environment, recorded.includes(project.name))
  limitSpares(specs.filter((spec) => spec.project.config.pool === project.config.pool).length)
  return canTake
}

/**
 * Runs specs, and returns what failed the run outside any of them.
 * @param {Internal[]} specs
 * @param {RunParams} params
 */
async function runSpecs(specs, { rerunFor, allCores, recorded }) {
  const { vitest } = state
  /** @type {unknown[]} */
  const errors = []
  adapter.onRunEnding((hasSetCode) => {
    // Vitest has also set the code itself if there are unhandled errors.
    if (!hasSetCode && !unhandledErrors().length) errors.push(...takeExitCode())
  })
  const thrown = await thrownBy(async () => {
    await adapter.initReporters()
    await announceRerun(rerunFor, specs)
    for (const spec of specs)
      if (recorded.includes(spec.project.name) && needsEarlyProbes(spec)) adapter.preload(spec.project, 'early.mjs')
    const sharesWorkers = specs.some(
      ({ project }) => adapter.usesVm(project) || !adapter.describeWorkers(project).isolated,
    )
    const takesSpares = fitSpares(specs, recorded)
    const anew = sharesWorkers || (takesSpares && adapter.usesViteNode())
    await adapter.preparePool(Boolean(allCores), changedVariables(), anew)
    onWorkerLoading(useIdleTime)
    await vitest.runTestSpecifications(specs, isAsVitest())
  })
  return [...thrown, ...errors, ...takeExitCode()]
}

/** @returns {Internal[]} */
const unhandledErrors = () =>
  state.vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : state.vitest.state.getUnhandledErrors()

/** See Snapshots in the testrun package. @param {Internal} summary @param {RunParams} params */
const countSnapshots = ({ added, updated, unchecked }, { updateSnapshots }) => ({
  added,
  updated,
  removed: updateSnapshots ? unchecked : 0,
})

/** @param {RunParams} params */
export async function run(params) {
  const { vitest } = state
  const pool = params.types ? 'typescript' : undefined
  const specs = params.specs.map(({ project, file }) =>
    vitest.getProjectByName(project).createSpecification(file, undefined, pool),
  )
  state.needsTeardown ||= specs.some(({ project }) => project.config.browser?.enabled)
  adapter.forgetResults()
  captureLogs(Boolean(params.logs))
  forgetOutput()
  prepareRecords()
  const progress = {
    pattern: namePattern(params),
    ended: new Set(),
    running: new Set(),
    cancelled: new AbortController(),
  }
  const { signal } = progress.cancelled
  current = { ...params, ...progress }
  // A traced run repeats tests that the project's reporters have been told of.
  const { reporters } = vitest
  if (params.traced.length) vitest.reporters = [reporter]
  try {
    const outside = await Promise.race([
      withOverlay(params.overlay, () => runSpecs(specs, params)),
      once(signal, 'abort').then(() => delay(CANCEL_LIMIT_MS)),
    ])
    for (const file of vitest.state.getFiles()) if (!progress.ended.has(file) || logsOf(file).logs) sendResult(file)
    /** @type {Internal[]} */
    const unhandled = [...new Set([...(outside ?? []), ...unhandledErrors()])]
    const records = await takeRecords()
    noteWatchedKinds([...params.listedKinds, ...Object.keys(records.preloaded)])
    return {
      records,
      // Stopping workers makes errors of its own, which belong to no test file.
      unhandled: unhandled.filter((error) => !signal.aborted || error?.VITEST_TEST_PATH).map(describeError),
      coverage: filesOf(current.coverageMap),
      snapshots: params.writeSnapshots ? countSnapshots(vitest.snapshot.summary, params) : undefined,
      yields: params.rerunFor.length ? currentYields() : undefined,
      needsRestart: !outside || exited,
    }
  } finally {
    current = undefined
    limitSpares(0)
    vitest.reporters = reporters
    process.exitCode = undefined
  }
}

export function cancel() {
  if (!current) return
  current.cancelled.abort()
  // Asked twice, as by a second Ctrl-C, Vitest stops its workers without waiting for their tests.
  for (let times = 0; times < 2; times++) state.vitest.cancelCurrentRun('keyboard-input').catch(() => {})
}
