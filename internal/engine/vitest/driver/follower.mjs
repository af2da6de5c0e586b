// Node preloads this in a process or a thread that a test has started. It writes down each effect at once, since it may
// be killed, or still be running when the test ends.
import { openSync, writeSync } from 'node:fs'
import { createRequire } from 'node:module'
import { isMainThread } from 'node:worker_threads'
import { hidePreload, takeLog } from './probe-children.mjs'
import { expectOthersLinks } from './probe-files.mjs'
import { Watcher } from './watcher.mjs'

const SCRIPT = /\.[cm]?[jt]s$/
const { stringify } = JSON

/** @param {string} log */
function follow(log) {
  const file = openSync(log, 'a')
  let seesImports = false
  const { report, checkProbes } = new Watcher(log, (effect) => {
    seesImports ||= effect.target.endsWith('/vitest-mcp/spy.mjs')
    // No list of scripts can be had from a process that is killed, so the loader is watched as it reads them.
    const kind = effect.kind === 'read' && SCRIPT.test(effect.target) ? 'load' : effect.kind
    try {
      writeSync(file, `${stringify({ ...effect, kind })}\n`)
    } catch {
      // The process has closed descriptors that it did not open.
    }
  })
  expectOthersLinks()
  createRequire(import.meta.url)('./canary.mjs')
  if (!seesImports) report('process', 'node', [])
  // Node looks for the entry point in native code.
  if (isMainThread && process.argv[1]) report('resolve', process.argv[1], [], { importer: '', resolved: '' })
  process.on('exit', checkProbes)
}

hidePreload('follower.mjs')
const log = takeLog()
if (log) follow(log)
