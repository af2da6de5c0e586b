// Runs in a worker in the place of the coverage provider's module. It takes the test file's coverage as the provider
// would, and writes it to disk with the file's effects.
import { existsSync, renameSync, writeFileSync } from 'node:fs'
import { Session } from 'node:inspector'
import { isAbsolute } from 'node:path'
import { fileURLToPath } from 'node:url'
import { watchVariables } from './probe-environment.mjs'
import { installProbes } from './probes.mjs'
import { ask, loadedFiles, requiredFiles } from './scripts.mjs'
import { callSites, packagesOf, spy } from './spy.mjs'

/** @import { Effect, Report } from './probes.mjs' */

const KEY = Symbol.for('vitest-mcp.recorder')
/** The effects that are rare enough to be worth a stack trace. */
const TRACED = new Set(['process', 'thread', 'connect', 'addon', 'write', 'create', 'clock'])
const STACK_DEPTH = 16

const globals = /** @type {any} */ (globalThis)
// Taken now: tests replace all of these.
const { stringify } = JSON
const [write, rename, toPath] = [writeFileSync, renameSync, fileURLToPath]
const slash = process.platform === 'win32' ? (/** @type {string} */ path) => path.replaceAll('\\', '/') : String
const fileOf = (/** @type {string} */ name) => slash(name).replace(/\?.*/s, '')

class Recording {
  worker = globals.__vitest_worker__
  /** @type {{ temp: string, hits: '' | 'functions' | 'blocks', listed: string[] }} see workerConfig in runs.mjs */
  settings = this.worker.config.vitestMcp
  session = new Session()
  name = `${process.pid}-${this.worker.ctx.workerId}`
  /** @type {Map<string, Effect>} */
  effects = new Map()
  /** The text of the functions that the test looked at. @type {Set<string>} */
  texts = new Set()
  preloaded = new Set(requiredFiles())

  /** @type {Report} */
  report = (kind, target, by, lookup) => {
    const key = `${kind}\0${target}\0${by ?? ''}\0${lookup?.importer ?? ''}`
    if (this.effects.has(key)) return
    by ??= TRACED.has(kind) ? packagesOf(callSites(STACK_DEPTH)) : undefined
    this.effects.set(key, { kind, target: slash(target), by, ...lookup })
  }

  constructor() {
    if (this.settings.hits) this.listPreloaded()
    this.checkProbes = installProbes(this.report)
    if (!this.settings.hits) return
    this.watchWorkerState()
    this.watchCodeAsText()
    this.session.connect()
    ask(this.session, 'Profiler.enable')
    const blocks = this.settings.hits === 'blocks'
    ask(this.session, 'Profiler.startPreciseCoverage', { callCount: blocks, detailed: blocks })
  }

  /** What Vitest loads before the probes are set is the same for all workers of an environment, so one lists it. */
  listPreloaded() {
    const { name } = this.worker.environment
    const path = `${this.settings.temp}/preloaded/${encodeURIComponent(name)}.json`
    if (this.settings.listed.includes(name) || existsSync(path)) return
    this.publish(path, loadedFiles().map(fileOf))
  }

  /** @param {string} path @param {unknown} value */
  publish(path, value) {
    const part = `${this.settings.temp}/${this.name}.part`
    write(part, stringify(value))
    rename(part, path)
  }

  watchWorkerState() {
    const { worker, report } = this
    // Vitest made its import.meta.env from the variables before they were watched.
    if (worker.metaEnv) worker.metaEnv = watchVariables(worker.metaEnv, report)
    worker.providedContext = new Proxy(worker.providedContext ?? {}, {
      get: (values, key) => (report('inject', String(key)), values[key]),
    })
  }

  /** A test depends on code that it never runs if it reads a function's text, or line numbers from a stack. */
  watchCodeAsText() {
    const seen = new WeakSet()
    const { texts } = this
    const isVitest = () => /^@?vitest(\/|$)/.test(packagesOf(callSites(6))[0] ?? '')
    // oxlint-disable-next-line no-extend-native -- It is replaced by a proxy of itself.
    Function.prototype.toString = new Proxy(Function.prototype.toString, {
      apply(toString, fn, args) {
        const text = Reflect.apply(toString, fn, args)
        // Vitest reads the parameters of every test function, to find its fixtures.
        if (seen.has(fn) || text.endsWith('[native code] }') || isVitest()) return text
        seen.add(fn)
        texts.add(text)
        return text
      },
    })
    spy(Error, 'prepareStackTrace', ([, sites]) => {
      for (const site of sites) {
        const file = fileOf(site.getFileName?.() ?? '')
        if (isAbsolute(file) && !file.includes('/node_modules/')) this.report('read', file)
      }
    })
  }

  /** @param {Map<string, { startOffset: number }>} executed */
  takeHits(executed) {
    // The keys have backslashes on Windows in some majors, and not in others.
    const offsets = new Map(Array.from(executed, ([id, { startOffset }]) => [slash(id), startOffset]))
    const scripts = []
    for (const { url, functions } of ask(this.session, 'Profiler.takePreciseCoverage').result) {
      if (!url.startsWith('file://')) continue
      const name = slash(toPath(url))
      if (name.startsWith(this.settings.temp)) continue
      if (name.includes('/node_modules/')) this.report('load', fileOf(name))
      else scripts.push({ name, url, offset: offsets.get(name) ?? 0, functions })
    }
    for (const path of requiredFiles()) if (!this.preloaded.has(path)) this.report('load', path)
    return {
      executed: [...offsets].filter(([, offset]) => offset).map(([id]) => id),
      scripts,
      counters: Object.entries(globals.__VITEST_COVERAGE__ ?? {}).map(([id, { s, f, b }]) => ({ id, s, f, b })),
      texts: [...this.texts],
    }
  }

  /** @param {Map<string, { startOffset: number }>} executed */
  save(executed) {
    const {
      config,
      filepath,
      environment: { name, viteEnvironment, transformMode },
    } = this.worker
    this.checkProbes()
    const hits = this.settings.hits ? this.takeHits(executed) : undefined
    this.publish(`${this.settings.temp}/records/${this.name}.json`, {
      project: config.name ?? '',
      file: filepath,
      environment: { name, viteEnvironment, transformMode },
      hits,
      effects: [...this.effects.values()],
    })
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
