// Starts the workers that try mutants, and carries Go's orders to them and their reports back. It decides nothing.
import { once } from 'node:events'
import { availableParallelism } from 'node:os'
import * as adapter from './adapter-trials.mjs'
import { withOverlay } from './overlay.mjs'
import { messageOf, ownModule, state, TRIAL_VARIABLE } from './state.mjs'

/** @import { Internal } from './state.mjs' */
/** @typedef {import('./trial.mjs').Order & { worker: number, start?: { project: string, file: string } }} Order */
/**
 * `answer` takes the next order of a worker that waits for one.
 * @typedef {{ first: Order, pid?: number, answer?: (order: Order) => void, entered?: object, gone?: Promise<void> }}
 * Worker
 */

/** @type {{ settings: object, ended: AbortController } | undefined} */
let session
/** @type {Map<number, Worker>} */
const workers = new Map()

/**
 * The config that a project's workers get while mutants are tried.
 * @param {Internal} project @param {Internal} config
 */
export function trialConfig(project, config) {
  if (!session) return config
  return {
    ...config,
    ...adapter.workerOptions(project),
    bail: 0,
    setupFiles: [`${state.temp}/guard.js`, ...config.setupFiles],
    coverage: { enabled: true, provider: 'custom', customProviderModule: ownModule('trial-worker.mjs') },
    vitestMcp: { ...session.settings, temp: state.temp, triesMutants: true, canRepeat: adapter.canRepeat(project) },
  }
}

/** @param {number | undefined} pid */
function kill(pid) {
  try {
    if (pid) process.kill(pid, 'SIGKILL')
  } catch {
    // It has ended by itself.
  }
}

/** Whether an error that nothing handled would fail `vitest run`. @param {unknown} error */
function failsTheRun(error) {
  const { dangerouslyIgnoreUnhandledErrors, onUnhandledError } = state.vitest.config
  return !dangerouslyIgnoreUnhandledErrors && onUnhandledError?.(error) !== false
}

/** Takes a worker's message, and returns its next order if it asks for one. @param {Internal} message */
function hear({ worker: id, pid, run, unhandled, entered, hung, cpuMillis }) {
  const worker = workers.get(id)
  if (!worker || session?.ended.signal.aborted) return new Promise(() => kill(pid ?? worker?.pid))
  if (entered) return void (worker.entered = entered)
  if (run && unhandled.some(failsTheRun)) run.failures.push({ id: 'unhandled', name: 'an unhandled error' })
  state.send({ trial: { worker: id, pid, run, hung, cpuMillis } })
  if (run) return new Promise((resolve) => (worker.answer = resolve))
  worker.pid ??= pid
  return pid ? worker.first : undefined
}

/** @param {Order} order @param {{ project: string, file: string }} spec */
async function runWorker(order, { project, file }) {
  const id = order.worker
  // Many workers load the same packages, and the first leaves them compiled.
  const variables = { [TRIAL_VARIABLE]: String(id), NODE_COMPILE_CACHE: `${state.temp}/compiled` }
  const errors = await adapter
    .runInNewWorker(state.vitest.getProjectByName(project), file, variables)
    .catch((error) => [error])
  const { entered } = /** @type {Worker} */ (workers.get(id))
  workers.delete(id)
  state.send({ trial: { worker: id, gone: true, entered, error: errors.map(innermostMessage)[0] } })
}

/** @param {any} error @returns {string} */
function innermostMessage(error) {
  const cause = error?.cause ?? error?.errors?.[0]
  return cause ? innermostMessage(cause) : messageOf(error)
}

/** @param {{ orders: Order[] }} params */
export function orderWorkers({ orders }) {
  if (!session || session.ended.signal.aborted) return
  for (const order of orders) {
    if (!order.start) {
      workers.get(order.worker)?.answer?.(order)
      continue
    }
    /** @type {Worker} */
    const worker = { first: order }
    workers.set(order.worker, worker)
    worker.gone = runWorker(order, order.start)
  }
}

/** @param {{ worker: number }} params */
export const killWorker = ({ worker }) => kill(workers.get(worker)?.pid)

export const endTrials = () => session?.ended.abort()

/**
 * Takes orders until it is told to end.
 * @param {{ overlay: Record<string, string>, projects: string[] }} params see Trials in trials.go
 */
export async function hostTrials({ overlay, projects, ...settings }) {
  const ended = new AbortController()
  const end = once(ended.signal, 'abort')
  session = { settings, ended }
  const stopHearing = adapter.onWorkerMessage(hear)
  try {
    await withOverlay(overlay, async () => {
      const limits = projects.map((name) => adapter.mostWorkers(state.vitest.getProjectByName(name)))
      state.send({ trial: { lanes: Math.min(availableParallelism(), ...limits) } })
      await end
      for (const { pid } of workers.values()) kill(pid)
      await Promise.all(Array.from(workers.values(), ({ gone }) => gone))
    })
  } finally {
    stopHearing()
    session = undefined
  }
}
