// The part of the adapter that runs one test file in a worker of its own, unseen by reporters and by Vitest's state.
import { usesViteNode, usesVm } from './adapter.mjs'
import { state } from './state.mjs'

/** @import { Internal } from './state.mjs' */

const nothing = () => {}

/** An object that is another but for some properties. @param {object} base @param {object} own @returns {Internal} */
const viewOf = (base, own) => Object.create(base, Object.getOwnPropertyDescriptors(own))

/** Vitest 3 goes through a copy of a worker's list of files, and a vm pool forgets no module between two. */
export const canRepeat = (/** @type {Internal} */ project) => !usesViteNode() && !usesVm(project)

/** `isolate` is what has a worker forget its modules before each file. @param {Internal} project */
export const workerOptions = (project) => (canRepeat(project) ? { isolate: true } : {})

/** The most workers that the config allows at once. @param {Internal} project @returns {number} */
export function mostWorkers({ config }) {
  const limits = [config, state.vitest.config].flatMap((each) => {
    const pool = each.poolOptions?.[config.pool] ?? {}
    const isSerial = each.fileParallelism === false || pool.singleFork || pool.singleThread
    // Vitest 5 puts its default in the place of a limit that is not given.
    const isGiven = each.providedOptions?.maxWorkers ?? true
    return isSerial ? 1 : (pool.maxForks ?? pool.maxThreads ?? (isGiven && each.maxWorkers))
  })
  return Math.min(...limits.filter(Boolean))
}

/**
 * Lets `hear` answer what trial-worker.mjs tells. Returns a function that undoes that.
 * @param {(message: object) => unknown} hear
 */
export function onWorkerMessage(hear) {
  const { snapshot } = state.vitest
  const { resolvePath } = snapshot
  snapshot.resolvePath = (/** @type {string | object} */ path, /** @type {unknown} */ context) =>
    typeof path === 'string' ? resolvePath.call(snapshot, path, context) : hear(path)
  return () => void (snapshot.resolvePath = resolvePath)
}

/**
 * Returns what went wrong with the worker. It is a process whatever the project's pool, since a thread that crashes
 * takes Vitest with it.
 * @param {Internal} project @param {string} file @param {Record<string, string>} variables
 * @returns {Promise<unknown[]>}
 */
export async function runInNewWorker(project, file, variables) {
  const { vitest } = state
  const { config } = vitest
  const pool = usesVm(project) ? 'vmForks' : 'forks'
  // Vitest 3 would start the next worker as soon as an isolated one has ended.
  const { execArgv } = config.poolOptions?.[project.config.pool] ?? {}
  const poolOptions = { [pool]: { ...config.poolOptions?.[pool], execArgv, isolate: false, maxForks: 1, minForks: 1 } }
  const view = viewOf(vitest, {
    config: {
      ...config,
      env: { ...config.env, ...variables },
      coverage: { ...config.coverage, enabled: false },
      shard: undefined,
      ...(usesViteNode() && { poolOptions }),
    },
    state: new vitest.state.constructor({}),
    cache: viewOf(vitest.cache, { results: { updateResults: nothing, writeToCache: nothing }, _update: nothing }),
    watcher: { invalidates: new Set() },
    pool: undefined,
    coverageProvider: undefined,
    runningPromise: undefined,
    _onCancelListeners: new Set(),
    _testRun: { start: nothing, end: nothing },
    _checkUnhandledErrors: nothing,
    initializeGlobalSetup: nothing,
    reportCoverage: nothing,
  })
  try {
    return (await view.runFiles([project.createSpecification(file, undefined, pool)], false)).unhandledErrors
  } finally {
    await view.pool?.close()
  }
}
