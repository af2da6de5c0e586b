// Finds out whether a program that is about to start is the Node that runs this code.
import fs from 'node:fs'
import { delimiter, resolve } from 'node:path'
import { pathOf, reportRead } from './probe-files.mjs'

/** @import { Report } from './probes.mjs' */
/**
 * @typedef {object} Start
 * @property {string} file the program or, with `shell`, the whole command
 * @property {string[]} args
 * @property {string | boolean} [shell]
 * @property {unknown} cwd
 * @property {(name: string) => string | undefined} variable
 */

/** A word in which a shell expands nothing. */
const PLAIN_WORD = /(?:[\p{L}\p{N}_@%+=:,./-]|'[^']*'|"[^"$`\\]*")+/gu
const SHEBANG = /^#! *(?:\/usr\/bin\/env +)?(\S+) *\n/
const isWindows = process.platform === 'win32'

// Taken before the hooks are set, and before a test can replace them.
const { accessSync, closeSync, openSync, readSync } = fs
const realPath = fs.realpathSync.native
const thisNode = process.execPath

/** The program of a command that does no more than to start one. @param {Start} start */
function programOf({ file, shell }) {
  if (!shell) return file
  const isPlain = shell === true && !isWindows && /^ *$/.test(file.replace(PLAIN_WORD, ''))
  return isPlain ? file.match(PLAIN_WORD)?.[0].replace(/'([^']*)'|"([^"]*)"/g, '$1$2') : undefined
}

/** @param {string} path */
function isExecutable(path) {
  try {
    return (accessSync(path, fs.constants.X_OK), true)
  } catch {
    return false
  }
}

/** The file that the system would run. @param {string} name @param {Start} start @param {[string, string][]} looks */
function find(name, start, looks) {
  const searches = !/[\\/]/.test(name)
  if (searches) looks.push(['env', 'PATH'])
  for (const dir of searches ? (start.variable('PATH')?.split(delimiter) ?? []) : ['']) {
    const path = resolve(
      pathOf(start.cwd || '.') ?? '',
      dir,
      isWindows && !name.endsWith('.exe') ? `${name}.exe` : name,
    )
    looks.push(['mode', path], ['check', path])
    if (isExecutable(path)) return path
  }
  return undefined
}

/** The program that a script's first line names, if it gives it no flags. @param {string} path */
function interpreterOf(path) {
  const [file, head] = [openSync(path, 'r'), Buffer.alloc(256)]
  try {
    return SHEBANG.exec(head.toString('utf8', 0, readSync(file, head)))?.[1]
  } finally {
    closeSync(file)
  }
}

/**
 * If it is, this also reports what decided it. A script counts if Node is its interpreter; a shim of a version manager
 * does not.
 * @param {Start} start @param {Report} report
 */
export function isThisNode(start, report) {
  /** @type {[string, string][]} */
  const looks = [['check', pathOf(start.cwd || '.') ?? '']]
  const isNode = (/** @type {string | undefined} */ path) => path !== undefined && realPath(path) === realPath(thisNode)
  try {
    const name = programOf(start)
    const path = name && find(name, start, looks)
    if (!path) return false
    if (!isNode(path)) {
      const interpreter = interpreterOf(path)
      if (!interpreter || !isNode(find(interpreter, start, looks))) return false
      looks.push(['read', path])
    }
  } catch {
    return false // The start itself will say what is wrong.
  }
  for (const [kind, target] of looks) {
    if (kind === 'env') report(kind, target)
    else reportRead(report, kind, target)
  }
  return true
}
