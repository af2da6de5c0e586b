// Reports what is done to files through `fs`.
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join, resolve, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import { spy, wrap } from './spy.mjs'

/** @import { Report } from './probes.mjs' */

/** Functions of `fs` by what they learn of their first argument. */
const READS = {
  read: ['readFile', 'createReadStream', 'openAsBlob', 'copyFile'],
  check: ['exists', 'realpath', 'readlink'],
  tree: ['cp'],
  mode: ['copyFile'],
  watch: ['watch', 'watchFile'],
  glob: ['glob'],
}
/** Functions of `fs` by the position of the path that they change, and whether they follow a link there. */
const WRITES = [
  { at: 0, follows: true, names: ['writeFile', 'appendFile', 'createWriteStream', 'truncate', 'link'] },
  { at: 0, follows: true, names: ['chmod', 'chown', 'utimes'] },
  { at: 0, follows: false, names: ['rm', 'rmdir', 'unlink', 'rename', 'lchmod', 'lchown', 'lutimes'] },
  { at: 1, follows: true, names: ['copyFile', 'cp'] },
  { at: 1, follows: false, names: ['rename', 'link', 'symlink'] },
]
const STAT_FIELDS = {
  mode: ['mode', 'uid', 'gid'],
  times: ['atime', 'mtime', 'ctime', 'birthtime'].flatMap((name) => [name, `${name}Ms`, `${name}Ns`]),
}
const MOST_COMPARED = 4 << 20

// Taken before the hooks are set, and before a test can replace them.
const cwd = process.cwd.bind(process)
const [toPath, absolute, parentOf, nameOf, joined] = [fileURLToPath, resolve, dirname, basename, join]
const { existsSync: exists, statSync: stat, openSync: open, readSync: read, closeSync: close } = fs
const realPath = fs.realpathSync.native
const { defineProperty, hasOwn } = Object
const systemTemp = tmpdir()

/** The paths that this thread has created. @type {string[]} */
const created = []
/** The files that it has opened for reading, any of which a descriptor may stand for. @type {Set<string>} */
const opened = new Set()
/** The directories in which another thread or process of the same test may have made links. @type {string[]} */
let othersTemps = []
let checkingType = false

/** @param {any} value a path, a URL or a buffer; a descriptor was reported when it was opened */
export function pathOf(value) {
  try {
    if (value?.protocol) return toPath(value)
    return typeof value === 'string' || ArrayBuffer.isView(value) ? absolute(cwd(), String(value)) : undefined
  } catch {
    return undefined // The call itself will refuse it.
  }
}

/** @param {string} path @returns {string} */
function withoutLinks(path) {
  try {
    return realPath(path)
  } catch {
    return parentOf(path) === path ? path : joined(withoutLinks(parentOf(path)), nameOf(path))
  }
}

/** Call this once the test has more than one thread or process. */
export const expectOthersLinks = () => void (othersTemps = [systemTemp, withoutLinks(systemTemp)])

/** @param {string[]} dirs @param {string} path */
const isWithin = (dirs, path) => dirs.some((dir) => path === dir || path.startsWith(dir + sep))

/**
 * Where a path leads. A link that the test made may be gone before Go looks, so it is followed now.
 * @param {string} path @param {boolean} follows whether a link at the path itself is followed
 */
function destination(path, follows) {
  if (!isWithin(created, path) && !isWithin(othersTemps, path)) return path
  return follows ? withoutLinks(path) : joined(withoutLinks(parentOf(path)), nameOf(path))
}

/** What a read depends on: where its path leads, and the way there unless this thread made it. @param {string} path */
const placesOf = (path) => [...new Set([destination(path, true), ...(isWithin(created, path) ? [] : [path])])]

/** @param {Report} report @param {string} kind @param {string} path */
export const reportRead = (report, kind, path) => placesOf(path).forEach((place) => report(kind, place))

/**
 * Spies on the callback, synchronous and promise forms of a function of `fs`.
 * @param {string} name
 * @param {number} at the position of the path
 * @param {(path: string, args: any[]) => void} before
 */
function spyOnPath(name, at, before) {
  const onCall = (/** @type {any[]} */ args) => {
    const path = pathOf(args[at])
    if (path) before(path, args)
  }
  for (const [owner, form] of [
    [fs, name],
    [fs, `${name}Sync`],
    [fs.promises, name],
  ]) {
    spy(owner, String(form), onCall)
    spy(/** @type {any} */ (owner)[String(form)], 'native', onCall)
  }
}

/**
 * Shows `after` the result of each form of a function of `fs`, before its caller gets it.
 * @param {string} name
 * @param {(result: any, path: string | undefined) => void} after
 */
function spyOnResult(name, after) {
  const showing = (/** @type {any[]} */ args) => {
    const path = pathOf(args[0])
    return (/** @type {any} */ result) => (result && after(result, path), result)
  }
  wrap(fs, `${name}Sync`, (call, args) => showing(args)(call(args)))
  wrap(fs.promises, name, (call, args) => call(args).then(showing(args)))
  wrap(fs, name, (call, args) => {
    const [callback, show] = [args.at(-1), showing(args)]
    if (typeof callback !== 'function') return call(args)
    return call([...args.slice(0, -1), (/** @type {any[]} */ ...given) => (show(given[1]), callback(...given))])
  })
}

/**
 * Reports a field of a file's `stat` when it is read.
 * @param {Report} report
 * @param {any} stats
 * @param {string[]} paths
 */
function watchFields(report, stats, paths) {
  for (const [kind, names] of Object.entries(STAT_FIELDS)) {
    for (const name of names.filter((each) => hasOwn(stats, each))) {
      let value = stats[name]
      const get = () => (checkingType || paths.forEach((path) => report(kind, path)), value)
      defineProperty(stats, name, { configurable: true, enumerable: true, get, set: (other) => void (value = other) })
    }
  }
  return stats
}

/** @param {Report} report */
function probeStats(report) {
  for (const name of ['stat', 'lstat']) {
    spyOnPath(name, 0, (path) => reportRead(report, 'read', path))
    spyOnResult(name, (stats, path) => path && watchFields(report, stats, placesOf(path)))
  }
  spyOnPath('lstat', 0, (path) => report('check', path))
  spyOnResult('fstat', (stats) => watchFields(report, stats, [...opened]))
  wrap(fs.promises, 'open', async (call, args) => {
    const handle = await call(args)
    const { stat: statOfHandle } = handle
    const value = async (/** @type {any[]} */ ...given) =>
      watchFields(report, await statOfHandle.apply(handle, given), [...opened])
    return defineProperty(handle, 'stat', { configurable: true, writable: true, value })
  })
  // isFile() and its like read the mode, but learn only the type from it.
  const methods = Object.getPrototypeOf(fs.Stats.prototype)
  for (const name of Object.keys(methods).filter((each) => each.startsWith('is'))) {
    wrap(methods, name, (call, args) => {
      checkingType = true
      try {
        return call(args)
      } finally {
        checkingType = false
      }
    })
  }
}

/** @param {Report} report @param {string} given @param {boolean} follows */
export function reportWrite(report, given, follows) {
  let path = destination(given, follows)
  if (exists(path)) return report('write', path)
  while (parentOf(path) !== path && !exists(parentOf(path))) path = parentOf(path)
  if (!isWithin(created, path)) created.push(path)
  report('create', path)
}

/** The bytes of a regular file of moderate size, read without a report. @param {string} path */
export function contentOf(path) {
  let file
  try {
    const stats = stat(path)
    if (!stats.isFile() || stats.size > MOST_COMPARED) return undefined
    const bytes = Buffer.alloc(stats.size)
    return read((file = open(path, 'r')), bytes) === bytes.length ? bytes : undefined
  } catch {
    return undefined
  } finally {
    if (file !== undefined) close(file)
  }
}

/** Whether a call of writeFile will leave a file's content as it is. @param {string} path @param {any[]} args */
function writesSameBytes(path, [, data, options]) {
  const { encoding, flag = 'w' } = typeof options === 'string' ? { encoding: options } : (options ?? {})
  const bytes = typeof data === 'string' && Buffer.isEncoding(encoding ?? 'utf8') ? Buffer.from(data, encoding) : data
  return flag === 'w' && bytes instanceof Uint8Array && Boolean(contentOf(path)?.equals(bytes))
}

/** @param {Report} report */
function probeWrites(report) {
  for (const { at, follows, names } of WRITES) {
    for (const name of names) {
      spyOnPath(name, at, (path, args) => {
        if (name !== 'writeFile' || !writesSameBytes(path, args)) return reportWrite(report, path, follows)
        reportRead(report, 'rewrite', path)
      })
    }
  }
  spyOnPath('mkdir', 0, (path) => (exists(path) ? report('check', path) : reportWrite(report, path, false)))
  for (const name of ['mkdtemp', 'mkdtempDisposable']) {
    spyOnResult(name, (result) => {
      const dir = absolute(cwd(), String(result.path ?? result))
      created.push(dir)
      report('mkdtemp', withoutLinks(dir))
    })
  }
}

/** @param {any} flags */
function opensForWriting(flags) {
  const { O_WRONLY, O_RDWR, O_CREAT } = fs.constants
  return typeof flags === 'number'
    ? flags & (O_WRONLY | O_RDWR | O_CREAT)
    : typeof flags === 'string' && /[wa+]/.test(flags)
}

/** @param {Report} report */
export function probeFiles(report) {
  const reading = (/** @type {string} */ kind, /** @type {string} */ path) => reportRead(report, kind, path)
  for (const [kind, names] of Object.entries(READS)) {
    for (const name of names) spyOnPath(name, 0, (path) => reading(kind, path))
  }
  for (const name of ['readdir', 'opendir']) {
    spyOnPath(name, 0, (path, [, options]) => reading(options?.recursive ? 'tree' : 'list', path))
  }
  spyOnPath('access', 0, (path, [, mode]) => reading(typeof mode === 'number' && mode ? 'mode' : 'check', path))
  spyOnPath('open', 0, (path, [, flags]) => {
    if (opensForWriting(flags)) return reportWrite(report, path, true)
    for (const place of placesOf(path)) opened.add(place)
    reading('read', path)
  })
  spy(process, 'loadEnvFile', ([path]) => reading('read', pathOf(path ?? '.env') ?? ''))
  probeStats(report)
  probeWrites(report)
}
