// Runs in a worker in the place of the coverage provider's module, which Vitest calls before and after a test file. It
// has the file run again and again, each time with the mutant that it is told to switch on, and reports what it saw.
import { Session } from 'node:inspector'
import Module from 'node:module'
import { performance } from 'node:perf_hooks'
import { setInterval, setTimeout } from 'node:timers'
import { fileURLToPath } from 'node:url'
import { ask } from './scripts.mjs'
import { callSites, packagesOf, spy } from './spy.mjs'
import { fileOf, slash, TRIAL_VARIABLE } from './state.mjs'
import { BEAT_MS, cpuMillis, Trial } from './trial.mjs'

/** @import { Internal } from './state.mjs' */
/** @import { Order } from './trial.mjs' */

const globals = /** @type {any} */ (globalThis)
// Taken now: tests replace all of these.
const [later, toPath, now] = [setTimeout, fileURLToPath, performance.now.bind(performance)]
const { env, pid } = process
const { stringify } = JSON
const { flushCompileCache } = Module

/** About as long as Vitest's own worker lives after its file, and so hears of an error that nothing handles. */
const LINGER_MS = 5
/** Word that a run has moved on is sent no more often than this. */
const NOTICE_MS = 200
const STACK_DEPTH = 10
/** A worker's requests that tell of its run, and those whose answers stay the same. */
const [REPORTS, LOOKUPS] = [/^(on[A-Z]|snapshotSaved$)/, ['fetch', 'resolve', 'resolveSnapshotPath']]
const HOOKS = ['beforeAll', 'beforeEach', 'afterEach', 'afterAll']

class Host {
  worker = globals.__vitest_worker__
  /** @type {{ temp: string, switchName: string, switches: number, namesGlobals: string, canRepeat: boolean }} */
  settings = this.worker.config.vitestMcp
  rpc = this.worker.rpc
  id = Number(env[TRIAL_VARIABLE])
  session = new Session()
  trial = new Trial(this.settings.switches, { mutants: [] })
  runs = 0
  /** While it waits for the driver, which may be short of processor time, it is not free to run. */
  lookups = 0
  lastNotice = now()
  /** The variables as the first run found them. @type {NodeJS.ProcessEnv | undefined} */
  variables
  /** And the names of the globals. @type {Set<string | symbol>} */
  firstGlobals = new Set()
  /** @type {(() => void)[]} */
  hooksOfPackages = []

  async start() {
    delete env[TRIAL_VARIABLE]
    delete env.NODE_COMPILE_CACHE
    const { switchName } = this.settings
    Object.defineProperty(globals, switchName, { value: (/** @type {number} */ id) => this.trial.pass(id) })
    this.worker.vitestMcpListeners = { trial: (/** @type {Internal} */ task) => this.follow(task) }
    this.worker.vitestMcpAddHooks = () => this.hooksOfPackages.forEach((add) => add())
    this.keepResultsHere()
    this.session.connect()
    ask(this.session, 'Profiler.enable')
    ask(this.session, 'Profiler.startPreciseCoverage', { callCount: false, detailed: false })
    const order = await this.tell({ pid })
    env.VITEST_POOL_ID = String(order.lane)
    this.trial = new Trial(this.settings.switches, order)
    setInterval(() => !this.lookups && this.trial.beat() && this.tell({ hung: true }), BEAT_MS).unref()
  }

  /**
   * Of the requests that a worker can make on every major, this is the one whose answer the driver can choose.
   * @param {object} message @returns {Promise<Order>}
   */
  tell = (message) => this.rpc.resolveSnapshotPath({ ...message, worker: this.id, cpuMillis: cpuMillis() })

  /** No reporter hears of a mutant's run, and a warm run asks the driver nothing that an earlier one has. */
  keepResultsHere() {
    /** @type {Map<string, Promise<any>>} */
    const answers = new Map()
    /** @param {string} name @param {any[]} args */
    const remembered = (name, args) => {
      const key = stringify([name, ...args])
      const known = this.runs > 0 && answers.get(key)
      // Vite says `invalidate` only of the first fetch after a transform.
      if (known) return known.then((answer) => (answer?.invalidate ? { ...answer, invalidate: false } : answer))
      this.lookups++
      answers.set(
        key,
        this.rpc[name](...args).finally(() => this.lookups--),
      )
      return answers.get(key)
    }
    /** @param {string} name @param {any[]} args */
    const request = async (name, args) => {
      if (name === 'onUnhandledError') this.trial.unhandled.push(args[0])
      // An annotation is handed back as it came.
      return REPORTS.test(name) ? args[1] : remembered(name, args)
    }
    this.worker.rpc = new Proxy(this.rpc, {
      get: (rpc, name) =>
        typeof name === 'string' && (REPORTS.test(name) || LOOKUPS.includes(name))
          ? (/** @type {any[]} */ ...args) => request(name, args)
          : rpc[name],
    })
  }

  /**
   * Node loads a package once, so a hook that one adds as it loads would serve the first run alone. Testing Library
   * cleans up by such a hook. guard.mjs adds them again.
   */
  rememberHooksOfPackages() {
    for (const name of HOOKS.filter((each) => typeof globals[each] === 'function')) {
      const add = globals[name]
      spy(globals, name, (args) => {
        const callers = packagesOf(callSites(STACK_DEPTH))
        if (callers.includes('node:loader') && !callers.includes('.')) this.hooksOfPackages.push(() => add(...args))
      })
    }
  }

  /** @param {Internal} task */
  follow(task) {
    if (!this.variables && this.settings.canRepeat) {
      this.variables = { ...env }
      this.firstGlobals = new Set(Reflect.ownKeys(globals))
      this.rememberHooksOfPackages()
    }
    if (task) this.trial.moveTo(task)
    if (now() - this.lastNotice < NOTICE_MS) return
    this.lastNotice = now()
    void this.tell({ moved: true })
  }

  /** The project's functions that have been entered since the last call. */
  takeEntered() {
    /** @type {Record<string, number[]>} */
    const entered = {}
    for (const { url, functions } of ask(this.session, 'Profiler.takePreciseCoverage').result) {
      if (!url.startsWith('file://') || url.includes('/node_modules/')) continue
      const file = fileOf(slash(toPath(url)))
      if (file.startsWith(this.settings.temp)) continue
      const offsets = new Set(entered[file])
      for (const { ranges } of functions) if (ranges[0].count) offsets.add(ranges[0].startOffset)
      entered[file] = [...offsets]
    }
    return entered
  }

  async endRun() {
    const { trial, worker } = this
    trial.file ??= worker.current.file
    const isFresh = this.runs++ === 0
    const unmutated = trial.mutants.length === 0
    if ((isFresh || !unmutated) && !trial.hasStopped) await new Promise((resolve) => later(resolve, LINGER_MS))
    const run = {
      ...trial.describe(worker.config.hookTimeout),
      workerMillis: now(),
      canRepeat: this.settings.canRepeat,
      entered: isFresh && unmutated ? this.takeEntered() : undefined,
    }
    this.trial = new Trial(this.settings.switches, { mutants: [] })
    const order = await this.tell({ run, unhandled: trial.unhandled })
    if (isFresh && unmutated) flushCompileCache?.()
    if (order.end) return void (await this.tell({ entered: this.takeEntered() }))
    this.tidy()
    this.trial = new Trial(this.settings.switches, order)
    this.lastNotice = now()
    // Vitest is going through this very list, and forgets the project's modules and the mocks before each entry.
    worker.ctx.files.push(worker.ctx.files[0])
  }

  /** Undoes what test files commonly leave to the end of their worker. A control shows whether that was enough. */
  tidy() {
    const { vi } = globals.__vitest_index__
    vi.useRealTimers()
    vi.restoreAllMocks()
    vi.unstubAllGlobals()
    vi.unstubAllEnvs()
    const variables = this.variables ?? {}
    process.env = env
    for (const name of Object.keys(env)) if (!(name in variables)) delete env[name]
    for (const [name, value] of Object.entries(variables)) if (env[name] !== value) env[name] = value
    for (const key of Reflect.ownKeys(globals).filter((each) => !this.firstGlobals.has(each))) {
      const name = typeof key === 'string' ? key : key.description
      if (name && this.settings.namesGlobals.includes(name)) Reflect.deleteProperty(globals, key)
    }
    globals.document?.body?.replaceChildren?.()
  }
}

/** @type {Host} */
let host

export default {
  startCoverage: () => (host = new Host()).start(),
  takeCoverage: () => host.endRun(),
}
