// Runs in a worker in the place of the coverage provider's module. It takes the test file's coverage as the provider
// would, and writes it to disk with everything that the file read.
import { renameSync, writeFileSync } from 'node:fs'
import { Session } from 'node:inspector'
import Module from 'node:module'
import { tmpdir } from 'node:os'
import { dirname, isAbsolute, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { callers, ESCAPES, installProbes, spy } from './probes.mjs'

const VITEST = /\/node_modules\/(vitest|@vitest\/[^/]+)\//
/** Built-in modules that reach files without `fs`. */
const UNSEEN = /^NativeModule (sqlite|wasi)$/
const KEY = Symbol.for('vitest-mcp.recorder')

const globals = /** @type {any} */ (globalThis)
// Taken now: tests replace all of these.
const { stringify } = JSON
const [write, rename, toPath] = [writeFileSync, renameSync, fileURLToPath]
const slash = process.platform === 'win32' ? (/** @type {string} */ path) => path.replaceAll('\\', '/') : String

class Recording {
  worker = globals.__vitest_worker__
  settings = this.worker.config.vitestMcp
  session = new Session()
  /** @type {Set<string>} */
  inputs = new Set()
  /** The text of the functions that the test looked at. @type {Set<string>} */
  texts = new Set()
  /** Temporary paths that the test made, and that are no input when it reads them back. @type {string[]} */
  made = [this.settings.temp, ...this.settings.vitestTemps]
  systemTemp = slash(tmpdir())
  untracked = ''

  constructor() {
    installProbes({
      read: (kind, path) => this.read(kind, slash(path)),
      write: (path, isPrefix) => this.write(slash(path), isPrefix),
      env: (kind, name) => this.inputs.add(`${kind}:${name}`),
      escape: (what) => (this.untracked ||= `it ${ESCAPES[what]}`),
    })
    this.watchRequire()
    this.watchCodeAsText()
    this.session.connect()
    this.post('Profiler.enable')
    // With istanbul's counters doing the counting, V8 need only tell which functions ran.
    this.post('Profiler.startPreciseCoverage', { callCount: this.settings.blocks, detailed: this.settings.blocks })
  }

  /** A session on its own thread answers at once. @param {string} method @param {object} [params] @returns {any} */
  post(method, params) {
    let answer
    this.session.post(method, params, (error, result) => (answer = error ?? result))
    return answer
  }

  /** @param {string} kind @param {string} path */
  read(kind, path) {
    if (kind === 'exists' && path.includes('/node_modules/')) return
    if (!this.made.some((made) => path.startsWith(made))) this.inputs.add(`${kind}:${path}`)
  }

  /** @param {string} path @param {boolean} [isPrefix] */
  write(path, isPrefix) {
    if (this.made.some((made) => path.startsWith(made))) return
    // A fixed name, even in the temp directory, may hold what an earlier run or another test left there.
    if (isPrefix && path.startsWith(`${this.systemTemp}/`) && !this.worker.config.root.startsWith(path)) this.made.push(path)
    else this.untracked ||= 'it writes files'
  }

  watchRequire() {
    spy(Module, '_resolveFilename', ([request, parent]) => {
      const from = slash(parent?.filename ?? '')
      if (!from || from.includes('/node_modules/') || !(request.startsWith('.') || isAbsolute(request))) return
      const path = slash(resolve(dirname(from), request))
      for (const stem of [path, path.replace(/\.[^./]+$/, ''), `${path}/index`]) this.read('stem', stem)
    })
  }

  /** A test depends on code that it never runs if it reads a function's text, or line numbers from a stack. */
  watchCodeAsText() {
    const seen = new WeakSet()
    const { texts } = this
    // oxlint-disable-next-line no-extend-native -- It is replaced by a proxy of itself.
    Function.prototype.toString = new Proxy(Function.prototype.toString, {
      apply(toString, fn, args) {
        const text = Reflect.apply(toString, fn, args)
        // Vitest reads the parameters of every test function, to find its fixtures.
        if (seen.has(fn) || (!text.endsWith('[native code] }') && VITEST.test(callers(6)[0] ?? ''))) return text
        seen.add(fn)
        texts.add(text)
        return text
      },
    })
    spy(Error, 'prepareStackTrace', ([, sites]) => {
      for (const site of sites) {
        const file = slash(site.getFileName?.() ?? '')
        if (isAbsolute(file) && !file.includes('/node_modules/')) this.read('file', file.replace(/\?.*/s, ''))
      }
    })
  }

  /** @param {Map<string, { startOffset: number, external?: boolean }>} executed */
  save(executed) {
    const { worker, inputs } = this
    const scripts = []
    for (const { url, functions } of this.post('Profiler.takePreciseCoverage').result) {
      if (!url.startsWith('file://')) continue
      const name = slash(toPath(url))
      if (name.startsWith(this.settings.temp)) continue
      if (name.includes('/node_modules/')) this.read('file', name.replace(/\?.*/s, ''))
      else scripts.push({ name, url, offset: executed.get(name)?.startOffset ?? 0, functions })
    }
    for (const path of Object.keys(/** @type {any} */ (Module)._cache)) this.read('file', slash(path))
    const unseen = /** @type {any} */ (process).moduleLoadList.find((/** @type {string} */ name) => UNSEEN.test(name))
    const { name, viteEnvironment, transformMode } = worker.environment
    const record = stringify({
      project: worker.config.name ?? '',
      file: worker.filepath,
      testEnvironment: name,
      environment: viteEnvironment ?? (transformMode === 'web' ? 'client' : transformMode ?? name),
      executed: [...executed].filter(([, info]) => info.startOffset).map(([id]) => slash(id)),
      scripts,
      counters: Object.entries(globals.__VITEST_COVERAGE__ ?? {}).map(([id, { s, f, b }]) => ({ id, s, f, b })),
      inputs: [...inputs],
      texts: [...this.texts].filter((text) => !text.endsWith('[native code] }')),
      untracked: this.untracked || (unseen ? `it uses node:${unseen.split(' ')[1]}` : ''),
    })
    const path = `${this.settings.temp}/records/${process.pid}-${worker.ctx.workerId}`
    write(`${path}.part`, record)
    rename(`${path}.part`, `${path}.json`)
  }
}

export default {
  startCoverage() {
    if (!globals[KEY]) Object.defineProperty(globals, KEY, { value: new Recording() })
  },
  /** @param {{ moduleExecutionInfo: Map<string, { startOffset: number }> }} options */
  takeCoverage({ moduleExecutionInfo }) {
    globals[KEY].save(moduleExecutionInfo)
  },
}
