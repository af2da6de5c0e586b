// Hooks on the ways in which JavaScript learns about the world. The main process and the workers share them.
import childProcess from 'node:child_process'
import dgram from 'node:dgram'
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import net from 'node:net'
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import workerThreads from 'node:worker_threads'

/**
 * @typedef {object} Listener
 * @property {(kind: string, path: string) => void} read `kind` is one of the inputs package's.
 * @property {(path: string, isPrefix?: boolean) => void} write
 * @property {(kind: string, name: string) => void} env
 * @property {(what: keyof typeof ESCAPES) => void} escape
 */

/** The ways out of what the hooks can see. */
export const ESCAPES = {
  process: 'starts a process',
  thread: 'starts a worker thread',
  socket: 'opens a socket',
  addon: 'loads a native add-on',
  scan: 'globs or watches files through Node',
}

/** Functions of `fs` by what their first argument is to the caller. */
const READS = {
  file: ['readFile', 'createReadStream', 'openAsBlob', 'stat', 'lstat', 'copyFile'],
  exists: ['exists', 'access', 'realpath', 'readlink'],
  tree: ['cp'],
}
/** Functions of `fs` by the positions of the paths that they change. */
const WRITES = [
  { at: 0, names: ['writeFile', 'appendFile', 'createWriteStream', 'mkdir', 'rm', 'rmdir', 'unlink', 'truncate', 'rename', 'chmod', 'utimes'] },
  { at: 1, names: ['copyFile', 'cp', 'rename', 'link', 'symlink'] },
]

const { apply, construct } = Reflect
const cwd = process.cwd.bind(process)
const toPath = fileURLToPath
const absolute = resolve

/**
 * Calls `before` with the arguments of every call of `owner[name]`. A proxy keeps the function's properties and name.
 * @param {any} owner
 * @param {string} name
 * @param {(args: any[]) => void} before
 */
export function spy(owner, name, before) {
  if (typeof owner[name] !== 'function') return
  owner[name] = new Proxy(owner[name], {
    apply: (target, self, args) => (before(args), apply(target, self, args)),
    construct: (target, args, newTarget) => (before(args), construct(target, args, newTarget)),
  })
}

/**
 * Spies on the callback, synchronous and promise forms of a function of `fs`.
 * @param {string} name
 * @param {number} at the position of the path
 * @param {(path: string, args: any[]) => void} report
 */
function spyOnPath(name, at, report) {
  /** @param {any[]} args */
  const before = (args) => {
    const path = pathOf(args[at])
    if (path) report(path, args)
  }
  spy(fs, name, before)
  spy(fs, `${name}Sync`, before)
  spy(fs.promises, name, before)
}

/** @param {any} value a path, a URL or a buffer; a descriptor was reported when it was opened */
function pathOf(value) {
  try {
    if (value?.protocol) return toPath(value)
    return typeof value === 'string' || ArrayBuffer.isView(value) ? absolute(cwd(), String(value)) : undefined
  } catch {
    return undefined // The call itself will refuse it.
  }
}

/** @param {Listener} listener */
function probeFiles({ read, write, escape }) {
  for (const [kind, names] of Object.entries(READS)) for (const name of names) spyOnPath(name, 0, (path) => read(kind, path))
  for (const { at, names } of WRITES) for (const name of names) spyOnPath(name, at, (path) => write(path))
  for (const name of ['readdir', 'opendir']) spyOnPath(name, 0, (path, [, options]) => read(options?.recursive ? 'tree' : 'dir', path))
  for (const name of ['glob', 'watch', 'watchFile']) spyOnPath(name, 0, () => escape('scan'))
  for (const name of ['mkdtemp', 'mkdtempDisposable']) spyOnPath(name, 0, (path) => write(path, true))
  spyOnPath('open', 0, (path, [, flags]) => {
    const changes = typeof flags === 'number' ? flags & (fs.constants.O_WRONLY | fs.constants.O_RDWR) : typeof flags === 'string' && /[wa+]/.test(flags)
    return changes ? write(path) : read('file', path)
  })
  spy(process, 'loadEnvFile', ([path]) => read('file', pathOf(path ?? '.env') ?? ''))
}

/** @param {Listener} listener */
function probeEnvironment({ env }) {
  const real = process.env
  /** @param {string | symbol} name */
  const read = (name) => typeof name === 'string' && env('env', name)
  const watched = new Proxy(real, {
    get: (_, name) => (read(name), Reflect.get(real, name)),
    has: (_, name) => (read(name), name in real),
    set: (_, name, value) => Reflect.set(real, name, value),
    ownKeys: () => (env('envnames', ''), Reflect.ownKeys(real)),
    getOwnPropertyDescriptor: (_, name) => (env('envnames', ''), Reflect.getOwnPropertyDescriptor(real, name)),
  })
  process.env = watched
  // A proxy cannot be cloned.
  spy(globalThis, 'structuredClone', (args) => args[0] === watched && (args[0] = { ...watched }))
}

/** @param {Listener} listener */
function probeEscapes({ escape }) {
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) spy(childProcess, name, () => escape('process'))
  spy(childProcess.ChildProcess.prototype, 'spawn', () => escape('process'))
  spy(workerThreads, 'Worker', () => escape('thread'))
  spy(net.Socket.prototype, 'connect', () => escape('socket'))
  spy(net.Server.prototype, 'listen', () => escape('socket'))
  spy(dgram.Socket.prototype, 'bind', () => escape('socket'))
  spy(process, 'dlopen', () => escape('addon'))
}

/** @param {Listener} listener */
export function installProbes(listener) {
  probeFiles(listener)
  probeEnvironment(listener)
  probeEscapes(listener)
  syncBuiltinESMExports()
}

/**
 * The files of the calls that led here, innermost first, without the hooks themselves.
 * @param {number} depth
 * @returns {string[]}
 */
export function callers(depth) {
  const { prepareStackTrace, stackTraceLimit } = Error
  Error.prepareStackTrace = (_, sites) => sites
  Error.stackTraceLimit = depth
  const sites = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack))
  Object.assign(Error, { prepareStackTrace, stackTraceLimit })
  return sites.map((site) => site.getFileName()?.replaceAll('\\', '/') ?? '').filter((file) => file && !/\/node_modules\/vitest-mcp\/(probes|observer|recorder)\.mjs$/.test(file))
}
