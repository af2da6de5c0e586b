// The writes of whole files that are under way in the main process. Plugins start them and do not wait. Go must not look
// at such a file, nor the driver end, while it is half written.
import fs from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { wrap } from './spy.mjs'

/** A write to a pipe may never end. */
const MOST_MILLIS = 2000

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

export const writesEnded = () =>
  underWay.size ? Promise.race([Promise.all(underWay), delay(MOST_MILLIS)]) : undefined
