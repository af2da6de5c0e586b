// Runs in a worker, and takes V8's ranges in a few files apart for each test.
import { Session } from 'node:inspector'
import { fileURLToPath } from 'node:url'
import { ask } from './scripts.mjs'
import { fileOf, slash } from './state.mjs'

/** @import { Internal } from './state.mjs' */

// Taken now: a test may replace it.
const toPath = fileURLToPath

export class Tracer {
  session = new Session()
  /** What V8 reported when each script first ran, by the script's id. @type {Record<string, object>} */
  scripts = {}
  /** @type {{ task: string, script: string, ranges: number[] }[]} */
  parts = []
  /** The test, suite or file that the running code is put down to. @type {Internal} */
  owner
  isBetweenTests = false

  /** @param {string[]} files */
  constructor(files) {
    this.files = new Set(files)
    this.session.connect()
    ask(this.session, 'Profiler.enable')
    ask(this.session, 'Profiler.startPreciseCoverage', { callCount: true, detailed: true })
  }

  /** @param {Internal} owner */
  turnTo(owner) {
    // Vitest has turned to a concurrent test, whose owner is its file.
    if (owner === this.owner) return void (this.isBetweenTests = false)
    // To take ranges costs milliseconds, and nothing runs between one test of a suite and the next.
    if (this.owner && !(this.isBetweenTests && owner.type === 'test')) this.take()
    this.isBetweenTests = this.owner?.type === 'test'
    this.owner = owner
  }

  take() {
    for (const { scriptId, url, functions } of ask(this.session, 'Profiler.takePreciseCoverage').result) {
      const name = url.startsWith('file://') ? slash(toPath(url)) : ''
      if (!this.files.has(fileOf(name))) continue
      this.scripts[scriptId] ??= { name, functions: functions.slice(0, 1) }
      const ranges = functions
        .flatMap((/** @type {Internal} */ each) => each.ranges)
        .flatMap((/** @type {Internal} */ range) => [range.startOffset, range.endOffset, range.count])
      this.parts.push({ task: this.owner?.id ?? '', script: scriptId, ranges })
    }
  }

  /** Ends a test file. */
  finish() {
    this.take()
    const { scripts, parts } = this
    Object.assign(this, { parts: [], owner: undefined })
    return { scripts, parts }
  }
}
