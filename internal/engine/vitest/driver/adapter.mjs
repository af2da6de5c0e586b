// What differs between Vitest's majors, and the internals that the driver needs of an instance.
import { readdirSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { pathToFileURL } from 'node:url'
import { variables } from './probe-environment.mjs'
import { canPreload, preloadFlag, state } from './state.mjs'

/** @import { Internal } from './state.mjs' */

const NEWEST_KNOWN_MAJOR = 5

export const usesViteNode = () => state.major === 3

/** @param {object} options @param {object} viteOptions @param {object} streams */
export function createVitest(options, viteOptions, streams) {
  if (state.major >= 5) return state.api.createVitest({ ...options, fsModuleCache: false }, viteOptions, streams)
  const noCache = state.major === 4 && { experimental: { fsModuleCache: false } }
  return state.api.createVitest('test', { ...options, ...noCache }, viteOptions, streams)
}

/**
 * The options that flags of `vitest run` stand for. Vitest's public parser lets an unknown flag pass, so this is the
 * one that its command line uses.
 * @param {string[]} flags
 */
export async function parseFlags(flags) {
  if (!flags.length) return {}
  const chunks = `${state.install}/dist/chunks`
  const chunk = readdirSync(chunks).find((name) => name.startsWith('cac.'))
  const exported = Object.values(await import(pathToFileURL(`${chunks}/${chunk}`).href))
  const cli = /** @type {Internal} */ (exported.find((each) => each?.name === 'createCLI'))()
  const { args, options } = cli.parse(['node', 'vitest', 'run', ...flags], { run: false })
  cli.matchedCommand.checkUnknownOptions()
  cli.matchedCommand.checkOptionValue()
  if (args.length) throw new Error(`${args[0]} is no flag, nor the value of one`)
  const { exclude, ...rest } = options
  if (typeof rest.typecheck?.only === 'boolean') rest.typecheck.enabled ??= true
  return { ...rest, ...(exclude && { cliExclude: [exclude].flat() }) }
}

/** The test projects, and the root project, which holds the root's global set-up. @returns {Internal[]} */
export const allProjects = () => [...new Set([...state.vitest.projects, state.vitest.getRootProject()])]

/** @type {{ recipe: string, unlimited: Map<Internal, number | undefined> } | undefined} */
let pool

/**
 * Whether a config sets a number of workers. Vitest 5 has put its default in that place by now.
 * @param {Internal} config
 */
const setsWorkers = ({ maxWorkers, providedOptions, fileParallelism }) =>
  state.major >= 5 ? providedOptions?.maxWorkers !== false || fileParallelism === false : Boolean(maxWorkers)

/** Projects that run together must have one number of workers, unless it is 1. */
const hasIdleCore = () =>
  availableParallelism() > 1 &&
  !setsWorkers(state.vitest.config) &&
  allProjects().every(({ config }) => !setsWorkers(config) || config.maxWorkers === 1)

/** The configs that leave the number of workers to Vitest, each with its own. Before 5 the root's counts for all. */
function unlimitedConfigs() {
  const configs = [state.vitest, ...(state.major >= 5 ? allProjects() : [])].map(({ config }) => config)
  return new Map(configs.filter((config) => !setsWorkers(config)).map((config) => [config, config.maxWorkers]))
}

/**
 * Has a project's workers run one of the driver's modules before Vitest starts in them, and after those that were
 * named earlier.
 * @param {Internal} project @param {string} name
 */
export function preload({ config }, name) {
  if (!canPreload) return
  const flag = preloadFlag(name)
  const options = usesViteNode() ? ((state.vitest.config.poolOptions ??= {})[config.pool] ??= {}) : config
  if (!options.execArgv?.includes(flag)) options.execArgv = [...(options.execArgv ?? []), flag]
}

/**
 * A pool keeps the variables, the flags and the number of workers that it was made with, so it is made again if they
 * differ.
 * @param {boolean} allCores whether to use the core that Vitest leaves idle
 * @param {object} changedVariables
 * @param {boolean} anew whether to leave no worker of the last run, which Vitest 3 keeps with all that it has loaded
 */
export async function preparePool(allCores, changedVariables, anew) {
  const { vitest } = state
  const recipe = JSON.stringify([
    [allCores, changedVariables, vitest.config.poolOptions, state.pack],
    anew && Math.random(),
  ])
  pool ??= { recipe, unlimited: unlimitedConfigs() }
  if (pool.recipe !== recipe) {
    await vitest.pool?.close?.()
    vitest.pool = undefined
    pool.recipe = recipe
  }
  for (const [config, own] of pool.unlimited) config.maxWorkers = allCores ? availableParallelism() : own
}

/** Vitest's cache of transformed modules misses edits to tsconfig.json, and files that shadow an import. */
export function disableModuleCache() {
  for (const owner of [state.vitest, ...allProjects()])
    if (owner._transformService) owner._transformService.fsCacheEnabled = false
  for (const { config } of allProjects()) {
    if (config.fsModuleCache) config.fsModuleCache = false
    if (config.experimental?.fsModuleCache) config.experimental.fsModuleCache = false
  }
}

/** @returns {string[]} */
export const tempDirs = () => [state.vitest._tmpDir, ...allProjects().map((project) => project.tmpDir)].filter(Boolean)

/** Whether imports can be followed. Vite 5 has no environments. */
export const hasModuleGraphs = () =>
  allProjects().every(({ vite }) => vite.environments?.ssr?.pluginContainer?.resolveId)

/** See Abilities in the facts package. */
export function abilities() {
  const { vitest, api, major } = state
  const hasInternals =
    api.parseAst &&
    vitest.state.filesMap instanceof Map &&
    allProjects().every((project) => project._serializeOverriddenConfig && project.runner)
  return {
    graphs: hasModuleGraphs(),
    recording: Boolean(major <= NEWEST_KNOWN_MAJOR && hasModuleGraphs() && hasInternals),
    preloading: canPreload,
    idleCore: hasIdleCore(),
    globsMatchAnywhere: major === 4 || Boolean(vitest.config.coverage.allowExternal),
    mergesAligned: major >= 5,
  }
}

/** @param {Internal} project */
export const usesVm = ({ config }) => config.pool === 'vmForks' || config.pool === 'vmThreads'

/** How a project's workers run: see Project in the facts package. @param {Internal} project */
export function describeWorkers({ config }) {
  // Vitest 3 has options for each pool, and takes some from the root whatever the project says.
  const options = [config, config.poolOptions?.[config.pool], state.vitest.config.poolOptions?.[config.pool]].filter(
    Boolean,
  )
  return {
    browser: Boolean(config.browser?.enabled),
    environment: config.environmentMatchGlobs?.length ? '' : config.environment,
    pool: config.poolMatchGlobs?.length ? 'poolMatchGlobs' : config.pool,
    isolated: !options.some((each) => each.isolate === false || each.singleFork || each.singleThread),
    nodeFlags: [variables.NODE_OPTIONS, config.env?.NODE_OPTIONS, ...options.flatMap((each) => each.execArgv)].join(
      ' ',
    ),
    nativeImports: config.experimental?.viteModuleRunner === false,
  }
}

/** The part of a project's resolved config that decides how its tests load and run. @param {Internal} project */
export function configThatTestsSee({ serializedConfig, config, vite }) {
  const { resolve, ssr, plugins } = vite.config
  const { coverage, dangerouslyIgnoreUnhandledErrors, env } = state.vitest.config
  return {
    // The seed is the time, unless the config's own text gives one.
    workers: {
      ...serializedConfig,
      coverage: coverage.provider,
      sequence: { ...serializedConfig.sequence, seed: 0 },
      // Their values are yields of their own.
      defines: Object.keys(serializedConfig.defines ?? {}),
    },
    main: [config.server, config.execArgv, config.environment, config.environmentMatchGlobs, config.testTransformMode],
    root: [dangerouslyIgnoreUnhandledErrors, env],
    // Vitest refuses to run some projects together.
    groups: allProjects().map(({ config: each }) => [each.maxWorkers, each.fileParallelism, each.sequence.groupOrder]),
    vite: [resolve, ssr, plugins.map((/** @type {Internal} */ { name }) => name)],
  }
}

/** @type {Promise<void> | undefined} */
let reportersStarted

/** Vitest tells its reporters of itself when it starts a run by itself, which it never does here. */
export const initReporters = () => (reportersStarted ??= state.vitest.report('onInit', state.vitest))

/**
 * Calls `before` when a run has ended, ahead of Vitest's setting the exit code for it. Before 3.2 Vitest has set it by
 * then, for a test that failed.
 * @param {(hasSetCode: boolean) => void} before
 */
export function onRunEnding(before) {
  const { _testRun: run } = state.vitest
  const { end } = Object.getPrototypeOf(run)
  const hasFailed = () => state.vitest.state.getFiles().some((/** @type {Internal} */ f) => f.result?.state === 'fail')
  run.end = (/** @type {unknown[]} */ ...args) => {
    before(!String(end).includes('exitCode = ') && hasFailed())
    return end.apply(run, args)
  }
}

/** @param {Internal} project @returns {Promise<void>} */
export const runGlobalSetup = (project) => project._initializeGlobalSetup()

/** Leaves the project ready to be set up again. @param {Internal} project */
export async function runGlobalTeardown(project) {
  for (const each of [project, project._instanceParent].filter(Boolean)) {
    try {
      await each._teardownGlobalSetup()
    } finally {
      each._globalSetups = undefined
    }
  }
}

/** Vitest 3 ignores what onConsoleLog throws. */
export const logErrorsFail = () => state.major > 3

/** Vitest 4 only logs what a teardown throws. */
export const teardownErrorsFail = () =>
  state.major !== 4 && !(state.major >= 5 && state.vitest.config.dangerouslyIgnoreUnhandledErrors)

/** What has been registered through onTestsRerun. @returns {Function[]} */
export const rerunCallbacks = () => state.vitest._onUserTestsRerun

/** What has been registered through onClose, after the two by which Vitest's logger takes its listeners off. */
export const closeCallbacks = () =>
  /** @type {Function[]} */ (state.vitest._onClose).filter((each, at) => at > 1 || !`${each}`.includes('process.off('))

/** Returns a function that puts the provided values back as they are now. */
export function snapshotProvided() {
  const before = allProjects().map((project) => [project, { ...project._provided }])
  return () => before.forEach(([project, provided]) => (project._provided = { ...provided }))
}

/**
 * Lets `change` rewrite the config that a project's workers get.
 * @param {Internal} project
 * @param {(config: Internal) => object} change
 */
export function overrideWorkerConfig(project, change) {
  const { get } = /** @type {PropertyDescriptor} */ (
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(project), 'serializedConfig')
  )
  const current = () => change(get?.call(project))
  Object.defineProperty(project, 'serializedConfig', { get: current })
  if (usesViteNode()) project.getSerializableConfig = current
}

/** What holds the modules that have run in the main process. @returns {Internal[]} */
function mainProcessCaches() {
  if (!state.vitest) return []
  const runners = [
    state.vitest.runner,
    ...allProjects().flatMap((project) => [project.runner, project.vite._ssrCompatModuleRunner]),
  ]
  return [...new Set(runners)].map((runner) => runner?.evaluatedModules ?? runner?.moduleCache).filter(Boolean)
}

/** The ids of the modules that Vitest has run in the main process. @returns {string[]} */
export const mainProcessModules = () =>
  mainProcessCaches().flatMap((cache) => [...(cache.idToModuleMap ?? cache).keys()])

export const forgetMainProcessModules = () => mainProcessCaches().forEach((cache) => cache.clear())

export function forgetTestFiles() {
  state.vitest.clearSpecificationsCache()
  for (const project of state.vitest.projects) Object.assign(project, { testFilesList: null, typecheckFilesList: null })
}

/** Results carry over from one run of an instance to the next, and pile up. */
export function forgetResults() {
  const { state: results } = state.vitest
  for (const name of ['filesMap', 'idMap', 'pathsSet']) results[name]?.clear()
  if (results.metadata) results.metadata = {}
  for (const { vitenode } of allProjects())
    for (const durations of Object.values(vitenode?.durations ?? {})) durations.clear()
}

/** What Vitest puts between the names of a suite and of its test, where it matches a name filter. */
export const nameSeparator = () => (state.major >= 5 ? ' > ' : ' ')
