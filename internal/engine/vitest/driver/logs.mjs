// Keeps a bounded part of what tests print, with repeats counted.
import { writeSync } from 'node:fs'
import { spy } from './spy.mjs'
import { getOrMake, state } from './state.mjs'

/** @import { Internal } from './state.mjs' */
/** @typedef {{ testId: string, stream: string, text: string, count: number }} Log */

const MOST_PER_TEXT = 4096
const MOST_PER_TEST = 16 * 1024
const MOST_PER_RUN = 16 * 1024 * 1024

/**
 * By the id of the test file.
 * @type {Map<string, { logs: Map<string, Log>, sizes: Map<string, number>, dropped: number }>}
 */
const files = new Map()
let capturing = false
let kept = 0
let output = ''

/** Keeps the end of what the main process prints, which tells why a reporter or a teardown failed the run. */
export function captureOutput() {
  for (const stream of [process.stdout, process.stderr]) spy(stream, 'write', ([chunk]) => remember(chunk))
}

/** @param {unknown} chunk */
const remember = (chunk) => void (output = (output + String(chunk)).slice(-MOST_PER_TEXT))

export const recentOutput = () => output.trim()

export const forgetOutput = () => void (output = '')

/** @param {boolean} wanted */
export function captureLogs(wanted) {
  files.clear()
  capturing = wanted
  kept = 0
}

/** @param {{ taskId?: string, type: string, content: string }} log */
export function onLog({ taskId, type, content }) {
  const task = capturing && state.vitest.state.idMap.get(taskId)
  if (!task) return
  const file = getOrMake(files, (task.file ?? task).id, () => ({ logs: new Map(), sizes: new Map(), dropped: 0 }))
  const testId = task.type === 'test' ? task.id : ''
  // Vitest joins the calls of one tick.
  for (const line of content.replace(/\r?\n$/, '').split(/\r?\n/)) {
    const text = line.slice(0, MOST_PER_TEXT)
    const key = `${testId}\0${type}\0${text}`
    const log = file.logs.get(key)
    const size = (file.sizes.get(testId) ?? 0) + text.length + 1
    if (log) {
      log.count++
    } else if (size > MOST_PER_TEST || kept > MOST_PER_RUN) {
      file.dropped += text.length + 1
    } else {
      // A slice would keep the whole of `content` alive.
      const copy = Buffer.from(text).toString()
      file.logs.set(`${testId}\0${type}\0${copy}`, { testId, stream: type, text: copy, count: 1 })
      file.sizes.set(testId, size)
      kept += text.length + 1
    }
    file.dropped += line.length - text.length
  }
}

/**
 * Output that went past the console. Go keeps the end of stderr, which tells why a worker died.
 * @param {string} stream @param {Buffer} chunk @param {string | undefined} fileId the only file that is running
 */
export function onOutput(stream, chunk, fileId) {
  if (capturing && fileId) onLog({ taskId: fileId, type: stream, content: chunk.toString() })
  remember(chunk.subarray(-MOST_PER_TEXT))
  if (stream !== 'stderr') return
  try {
    writeSync(2, chunk.subarray(-MOST_PER_TEXT))
  } catch {
    // The pipe is full, and only its end matters.
  }
}

/** @param {Internal} file */
export function logsOf(file) {
  const found = files.get(file.id)
  return found ? { logs: [...found.logs.values()], logsDropped: found.dropped } : {}
}
