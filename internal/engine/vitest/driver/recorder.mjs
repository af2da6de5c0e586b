// Runs in a worker in the place of the coverage provider's module. It takes the test file's coverage as the provider
// would, and writes it to disk with the file's effects.
import { renameSync, writeFileSync } from 'node:fs'
import { Session } from 'node:inspector'
import { isAbsolute } from 'node:path'
import { fileURLToPath } from 'node:url'
import { threadId } from 'node:worker_threads'
import { watchVariables } from './probe-environment.mjs'
import { probeClock } from './probe-clock.mjs'
import { ask, loadedFiles, requiredFiles } from './scripts.mjs'
import { callSites, packagesOf, spy } from './spy.mjs'
import { fileOf, slash } from './state.mjs'
import { Tracer } from './tracer.mjs'
import { workerWatcher } from './watcher.mjs'

const KEY = Symbol.for('vitest-mcp.recorder')

const globals = /** @type {any} */ (globalThis)
// Taken now: tests replace all of these.
const { stringify } = JSON
const [write, rename, toPath] = [writeFileSync, renameSync, fileURLToPath]
const savePack = globals.process[Symbol.for('vitest-mcp.savePack')]
const pathOf = (/** @type {string} */ name) => fileOf(slash(name))

class Recording {
  worker = globals.__vitest_worker__
  /**
   * See workerConfig in runs.mjs.
   * @type {{ temp: string, hits: '' | 'functions' | 'blocks', lists: boolean, listed: string[], traced: string[] }}
   */
  settings = this.worker.config.vitestMcp
  /** See Record in run.go. */
  kind = globals.process[Symbol.for('vitest-mcp.workerKind')] ?? this.worker.ctx.environment.name
  session = new Session()
  /** The text of the functions that the test looked at. @type {Set<string>} */
  texts = new Set()
  preloaded = new Set(requiredFiles())
  tracer = this.settings.traced.length ? new Tracer(this.settings.traced) : undefined

  constructor() {
    if (this.settings.lists) this.listPreloaded()
    this.watcher = workerWatcher()
    this.report = this.watcher.report
    // Each test file of a vm pool has a Date of its own.
    this.checkClock = this.watcher.global === globalThis ? undefined : probeClock(this.report)
    if (!this.settings.hits) return
    this.watchCodeAsText()
    this.watchDefines()
    this.session.connect()
    ask(this.session, 'Profiler.enable')
    const blocks = this.settings.hits === 'blocks'
    ask(this.session, 'Profiler.startPreciseCoverage', { callCount: blocks, detailed: blocks })
  }

  /** What is loaded before the probes are set is the same for all workers of a kind, so the first lists it. */
  listPreloaded() {
    if (this.settings.listed.includes(this.kind)) return
    const path = `${this.settings.temp}/preloaded/${encodeURIComponent(this.kind)}.json`
    try {
      write(path, 'null', { flag: 'wx' })
    } catch {
      return
    }
    this.publish(path, loadedFiles().map(pathOf))
  }

  /** @param {string} path @param {unknown} value */
  publish(path, value) {
    const part = `${this.settings.temp}/${process.pid}-${threadId}.part`
    write(part, stringify(value))
    rename(part, path)
  }

  /** A worker that is not isolated is given test files again and again, each time with a new state. */
  begin() {
    const { report, tracer } = this
    const worker = (this.worker = globals.__vitest_worker__)
    this.watcher.early = false
    if (tracer) (worker.vitestMcpListeners ??= {}).trace = () => tracer.turnTo(worker.vitestMcpOwner)
    if (!this.settings.hits) return
    // As the istanbul provider does.
    for (const { s, f, b } of Object.values(globals.__VITEST_COVERAGE__ ?? {})) {
      for (const counts of [s, f, ...Object.values(b)]) for (const key of Object.keys(counts)) counts[key] = 0
    }
    // Vitest made its import.meta.env from the variables before they were watched.
    if (worker.metaEnv) worker.metaEnv = watchVariables(worker.metaEnv, report)
    worker.providedContext = new Proxy(worker.providedContext ?? {}, {
      get: (values, key) => (report('inject', String(key)), values[key]),
    })
  }

  /** Vitest makes a global of each plain value in the config's `define`. */
  watchDefines() {
    for (const key of Object.keys(this.worker.config.defines ?? {})) {
      let value = globals[key]
      const get = () => (this.report('define', key), value)
      const set = (/** @type {unknown} */ other) => void (value = other)
      if (!Reflect.defineProperty(globals, key, { configurable: true, enumerable: true, get, set })) get()
    }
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
        const file = pathOf(site.getFileName?.() ?? '')
        if (isAbsolute(file) && !file.includes('/node_modules/')) this.report('read', file)
      }
    })
  }

  /** @param {Map<string, number>} offsets where each module's own code starts in its script */
  takeHits(offsets) {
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
    const { watcher } = this
    const { config, filepath, ctx } = this.worker
    const { name, viteEnvironment, transformMode } = this.worker.environment
    watcher.checkProbes()
    this.checkClock?.()
    // The keys have backslashes on Windows in some majors, and not in others.
    const offsets = new Map(Array.from(executed, ([id, { startOffset }]) => [slash(id), startOffset]))
    const hits = this.settings.hits ? this.takeHits(offsets) : undefined
    const trace = this.tracer && { ...this.tracer.finish(), offsets: Object.fromEntries(offsets) }
    this.publish(`${this.settings.temp}/records/${process.pid}-${threadId}-${watcher.saves++}.json`, {
      project: config.name ?? '',
      file: filepath,
      environment: ctx.environment.name,
      workerKind: this.kind,
      environmentObject: { name, viteEnvironment, transformMode },
      sawEnvironment: watcher.sawEnvironment,
      hits,
      trace,
      // In a shared worker, these are also the effects of the test files that ran there before.
      effects: [...watcher.effects.values()],
      childLog: watcher.log,
    })
  }
}

export default {
  startCoverage() {
    if (!globals[KEY]) Object.defineProperty(globals, KEY, { value: new Recording() })
    globals[KEY].begin()
  },
  /** @param {{ moduleExecutionInfo: Map<string, { startOffset: number }> }} options */
  takeCoverage({ moduleExecutionInfo }) {
    globals[KEY].save(moduleExecutionInfo)
    savePack?.()
  },
}
