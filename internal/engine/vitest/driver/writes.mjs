// What becomes of the files that the main process writes.
import fs from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { contentOf } from './probe-files.mjs'
import { wrap } from './spy.mjs'

/** A write to a pipe may never end. */
const MOST_MILLIS = 2000

/**
 * What the files held that have been written or removed since the last reply.
 * @type {Map<string, Buffer | undefined>}
 */
const before = new Map()
/** @type {Set<Promise<unknown>>} */
const underWay = new Set()

/** Returns the function to call when a write has ended. */
function begin() {
  let end = () => {}
  const ended = new Promise((resolve) => (end = () => resolve(underWay.delete(ended))))
  underWay.add(ended)
  return end
}

export function trackWrites() {
  wrap(fs.promises, 'writeFile', (call, args) => call(args).finally(begin()))
  wrap(fs, 'writeFile', (call, args) => {
    const callback = args.at(-1)
    if (typeof callback !== 'function') return call(args)
    const end = begin()
    try {
      return call([...args.slice(0, -1), (/** @type {unknown} */ error) => (end(), callback(error))])
    } catch (error) {
      end()
      throw error
    }
  })
}

/** Plugins start writes and do not wait. Go must not look at a half-written file, nor the driver end on one. */
export const writesEnded = () => (underWay.size ? Promise.race([Promise.all(underWay), delay(MOST_MILLIS)]) : undefined)

/** @param {string} path */
export const noteContent = (path) => void (before.has(path) || before.set(path, contentOf(path)))

/** The files that hold again what they held before they were written or removed. */
export function takeRestored() {
  const restored = [...before].filter(([path, old]) => old && contentOf(path)?.equals(old)).map(([path]) => path)
  before.clear()
  return restored
}
