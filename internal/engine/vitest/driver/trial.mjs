// One run of a test file in a worker, with some mutants on or none: the switches that it passes, and how it ends.
import { performance } from 'node:perf_hooks'

/** @import { Internal } from './state.mjs' */
/**
 * @typedef {object} Order see Order in the trial package
 * @property {number[]} mutants
 * @property {number} [lane]
 * @property {boolean} [end]
 * @property {boolean} [stopAtFailure]
 * @property {string[]} [ignored]
 * @property {{ mostHits: number, graceMillis: number, stretchMillis: number }} [limits]
 */
/**
 * The time from one change of task to the next.
 * @typedef {{ task: Internal, reached: number[], began: number, cpu: number, beats: number }} Stretch
 */

// Taken now: tests replace both.
const now = performance.now.bind(performance)
const cpuUsage = process.cpuUsage.bind(process)

/** A timer with this period counts the time in which the worker waits and is free to run. */
export const BEAT_MS = 100
/** Past its limit of hits, a run looks at its processor time after so many more. */
const HITS_PER_LOOK = 256
/** Stands in for the time limit of a test that has none. */
const NO_LIMIT_MS = 60_000
const BRIEF_MS = 5
const SLOW_SHARE = 1 / 50
const TIMED_OUT = /^(?:Test|Hook) timed out in (\d+)ms/

export function cpuMillis() {
  const { user, system } = cpuUsage()
  return (user + system) / 1000
}

/** A task and all within it. @param {Internal} task @returns {Internal[]} */
const tasksOf = (task) => (task ? [task, ...(task.tasks ?? []).flatMap(tasksOf)] : [])

/** A suite also has the state of its tests, and a test that passed on a retry its earlier errors. */
const hasFailed = (/** @type {Internal} */ { result, tasks }) =>
  result?.state === 'fail' && (!tasks || result.errors?.length > 0)

/** @param {Internal} task @returns {string[]} */
const namesOf = (task) => (task && task !== task.file ? [...namesOf(task.suite), task.name] : [])

/** @param {Stretch[]} stretches */
const reachedIn = (stretches) => [...new Set(stretches.flatMap(({ reached }) => reached))].toSorted((a, b) => a - b)

export class Trial {
  hits = 0
  /** The processor time at which it becomes a runaway, once it has passed its limit of hits. */
  deadline = 0
  runaway = false
  lastAsked = 0
  hasStopped = false
  /** @type {Internal} */
  file
  /** @type {unknown[]} */
  unhandled = []
  /** @type {Stretch[]} */
  stretches = []

  /** @param {number} switches @param {Order} order */
  constructor(switches, order) {
    this.order = order
    this.mutants = order.mutants
    this.mutantHits = order.mutants.map(() => 0)
    this.nextLook = order.limits?.mostHits || Infinity
    /** For each switch: where its mutant is among those that are on, from 1; or the last stretch that passed it. */
    this.marks = new Uint32Array(switches)
    order.mutants.forEach((id, at) => (this.marks[id] = at + 1))
    this.stretch = this.beginStretch(undefined)
  }

  /** @param {Internal} task */
  beginStretch(task) {
    const [previous, began] = [this.stretches.at(-1), now()]
    // Asking for the processor time would take a tenth of a run of quick tests.
    const isBrief = task && previous && began - this.lastAsked < BRIEF_MS
    if (!isBrief) this.lastAsked = began
    /** @type {Stretch} */
    const stretch = { task, reached: [], began, cpu: isBrief ? previous.cpu : cpuMillis(), beats: 0 }
    this.stretches.push(stretch)
    return stretch
  }

  /** The mutated code calls this at each switch. @param {number} id */
  pass(id) {
    if (++this.hits > this.nextLook) this.checkRunaway()
    const mark = this.marks[id]
    if (this.mutants.length) return mark > 0 && ++this.mutantHits[mark - 1] > 0
    if (mark !== this.stretches.length) {
      this.marks[id] = this.stretches.length
      this.stretch.reached.push(id)
    }
    return false
  }

  checkRunaway() {
    this.deadline ||= cpuMillis() + (this.order.limits?.graceMillis ?? 0)
    this.runaway ||= cpuMillis() > this.deadline
    if (this.runaway) throw new Error('vitest-mcp stopped a mutant that runs without end')
    this.nextLook += HITS_PER_LOOK
  }

  /** Returns true once, when the worker has waited for longer than any test may. */
  beat = () => ++this.stretch.beats === Math.ceil((this.order.limits?.stretchMillis ?? Infinity) / BEAT_MS)

  /** @param {Internal} task the file, suite or test that Vitest is at now */
  moveTo(task) {
    const previous = this.stretch.task
    this.file ??= task.file
    this.stretch = this.beginStretch(task)
    // Until a test has a duration it may be retried, or be one that is meant to fail.
    const isOver = previous?.result?.duration !== undefined && hasFailed(previous)
    if (this.hasStopped || !this.order.stopAtFailure) return
    if (!this.runaway && (!isOver || this.order.ignored?.includes(previous.id))) return
    this.hasStopped = true
    for (const each of tasksOf(this.file)) if (!each.result) each.mode = 'skip'
  }

  /** @param {Internal} task */
  describeFailure(task) {
    let [millis, givenMillis] = [0, 0]
    this.stretches.forEach((stretch, at) => {
      const next = this.stretches[at + 1]
      if (stretch.task !== task || !next) return
      millis += next.began - stretch.began
      givenMillis += next.cpu - stretch.cpu + stretch.beats * BEAT_MS
    })
    const limit = TIMED_OUT.exec(task.result.errors?.[0]?.message)?.[1]
    return { id: task.id, name: namesOf(task).join(' > '), limitMillis: Number(limit ?? 0), millis, givenMillis }
  }

  /** See Run in the trial package. @param {number} hookTimeout */
  describe(hookTimeout) {
    const [first, last] = [this.stretches[0], this.beginStretch(undefined)]
    const tasks = tasksOf(this.file)
    const limitOf = (/** @type {number} */ limit) => (limit > 0 && limit < Infinity ? limit : NO_LIMIT_MS)
    const tests = tasks.filter((task) => !task.tasks && task.result)
    const { testTimeout } = /** @type {any} */ (globalThis).__vitest_worker__.config
    return {
      failures: tasks.filter(hasFailed).map((task) => this.describeFailure(task)),
      runaway: this.runaway,
      hits: this.hits,
      mutantHits: this.mutantHits,
      reached: reachedIn(this.stretches),
      reachedByPassing: reachedIn(this.stretches.filter(({ task }) => !task || !hasFailed(task))),
      millis: last.began - first.began,
      cpuMillis: last.cpu - first.cpu,
      longestLimitMillis: tests.reduce(
        (most, { timeout }) => Math.max(most, limitOf(timeout ?? testTimeout)),
        limitOf(hookTimeout),
      ),
      slow: tests
        .filter(({ result, timeout }) => result.duration > limitOf(timeout ?? testTimeout) * SLOW_SHARE)
        .map(({ id }) => id),
    }
  }
}
