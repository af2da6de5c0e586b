// What differs between Vitest's majors, and every use of an internal that the recording level needs.
import { availableParallelism } from 'node:os'
import { state } from './state.mjs'

/** @import { Internal } from './state.mjs' */

const NEWEST_KNOWN_MAJOR = 5
const BUILT_IN_ENVIRONMENTS = ['node', 'jsdom', 'happy-dom', 'edge-runtime']

const usesViteNode = () => state.major === 3

/** @param {object} options @param {object} streams */
export function createVitest(options, streams) {
  if (state.major >= 5) return state.api.createVitest({ ...options, fsModuleCache: false }, {}, streams)
  return state.api.createVitest('test', { ...options, ...(state.major === 4 && { experimental: { fsModuleCache: false } }) }, {}, streams)
}

/** The test projects, and the root project, which holds the root's global set-up. @returns {Internal[]} */
export const allProjects = () => [...new Set([...state.vitest.projects, state.vitest.getRootProject()])]

export function useAllCores() {
  state.vitest.config.maxWorkers ||= availableParallelism()
}

/** Vitest's cache of transformed modules misses edits to tsconfig.json, and files that shadow an import. */
export function disableModuleCache() {
  for (const owner of [state.vitest, ...allProjects()]) if (owner._transformService) owner._transformService.fsCacheEnabled = false
  for (const { config } of allProjects()) {
    if (config.fsModuleCache) config.fsModuleCache = false
    if (config.experimental?.fsModuleCache) config.experimental.fsModuleCache = false
  }
}

/** @returns {string[]} */
export const tempDirs = () => [state.vitest._tmpDir, ...allProjects().map((project) => project.tmpDir)].filter(Boolean)

/** Whether imports can be followed. Vite 5 has no environments. */
export const hasModuleGraphs = () => allProjects().every(({ vite }) => vite.environments?.ssr?.pluginContainer?.resolveId)

/** Why nothing of this Vitest can be recorded, if so. */
export function whyNotRecording() {
  if (state.major > NEWEST_KNOWN_MAJOR) return `Vitest ${state.major} is newer than this release knows`
  const hasInternals = hasModuleGraphs() && state.api.parseAst && state.vitest.state.filesMap instanceof Map
    && allProjects().every((project) => project._serializeOverriddenConfig && project.runner)
  return hasInternals ? '' : 'this build of Vitest or Vite lacks an internal that recording needs'
}

/** Why a project's test files cannot be recorded one by one, if so. @param {Internal} project */
export function whyPlain({ config }) {
  // Vitest 3 has options for each pool, and takes some from the root whatever the project says.
  const options = [config, config.poolOptions?.[config.pool], state.vitest.config.poolOptions?.[config.pool]].filter(Boolean)
  const nodeFlags = [process.env.NODE_OPTIONS, config.env?.NODE_OPTIONS, ...options.flatMap((each) => each.execArgv)].join(' ')
  if (config.browser?.enabled) return 'it runs in a browser'
  if (!['forks', 'threads'].includes(config.pool) || config.poolMatchGlobs?.length) return `it runs in the pool ${config.pool}`
  if (options.some((each) => each.isolate === false || each.singleFork || each.singleThread)) return 'it is not isolated'
  if (/(^|\s)(-r\s|--(require|import|(experimental-)?loader|env-file))/.test(nodeFlags)) return 'Node preloads a module or a file of variables for it'
  if (config.experimental?.viteModuleRunner === false) return "it runs without Vite's module runner"
  if (state.vitest.config.coverage.autoAttachSubprocess) return 'coverage.autoAttachSubprocess is set'
  return whyNotRecording()
}

/** Lets `change` rewrite the config that a project's workers get. @param {Internal} project @param {(config: Internal) => object} change */
export function overrideWorkerConfig(project, change) {
  const { get } = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(Object.getPrototypeOf(project), 'serializedConfig'))
  const current = () => change(get?.call(project))
  Object.defineProperty(project, 'serializedConfig', { get: current })
  if (usesViteNode()) project.getSerializableConfig = current
}

/** @param {string} name */
export const isBuiltInEnvironment = (name) => BUILT_IN_ENVIRONMENTS.includes(name)

/** The Vite environments in which a test environment may load modules. @param {Internal} project @param {string} name */
export function viteEnvironmentsOf({ config }, name) {
  const varies = config.environmentMatchGlobs?.length || Object.keys(config.testTransformMode ?? {}).length
  // A transform ahead of the browser's own would name pre-bundled packages that are not ready yet.
  if (config.browser?.enabled) return ['ssr']
  if (varies || !isBuiltInEnvironment(name)) return ['ssr', 'client']
  return [name === 'jsdom' || name === 'happy-dom' ? 'client' : 'ssr']
}

/** The Vite environment in which the main process loads a global set-up. */
export const mainEnvironment = () => (usesViteNode() ? 'ssr' : '__vitest__')

/** The provider's name for a Vite environment. @param {string} environment */
export const transformModeOf = (environment) => (usesViteNode() && environment === 'client' ? 'web' : environment)

/** @param {Internal} project @param {string} id @returns {Promise<unknown>} */
export const isExternal = async (project, id) => (project.vitenode ?? project._resolver)?.shouldExternalize(id)

/**
 * A module as the workers get it.
 * @param {Internal} project @param {string} environment @param {string} id
 * @returns {Promise<{ code: string, map?: Internal } | null>}
 */
export async function transform(project, environment, id) {
  if (usesViteNode()) {
    const fetched = await project.vitenode.fetchResult(id, transformModeOf(environment))
    return fetched.externalize ? project.vitenode.transformRequest(id, id, transformModeOf(environment)) : fetched
  }
  const target = project.vite.environments[environment]
  const node = target.moduleGraph.getModuleById(id)
  return node?.transformResult ?? target.transformRequest(node?.url ?? id)
}

/** The modules behind a script's name. Vitest 3 names a script by its file alone. @param {Internal} graph @param {string} name @returns {Internal[]} */
export function modulesOfScript(graph, name) {
  const sameFile = usesViteNode() ? graph.getModulesByFile(name) ?? [] : []
  return [...new Set([graph.getModuleById(name), ...sameFile])].filter((node) => node?.id)
}

/** Vitest 3 makes branches of V8's ranges themselves, so they hold only for the very same text. */
export const rangesCanMove = () => !usesViteNode()

/** The ids of the modules that Vitest has run in the main process. @returns {string[]} */
export function mainProcessModules() {
  if (!state.vitest) return []
  const runners = [state.vitest.runner, ...allProjects().flatMap((project) => [project.runner, project.vite._ssrCompatModuleRunner])]
  return [...new Set(runners)].flatMap((runner) => [...(runner?.evaluatedModules?.idToModuleMap ?? runner?.moduleCache)?.keys() ?? []])
}

export function forgetTestFiles() {
  state.vitest.clearSpecificationsCache()
  for (const project of state.vitest.projects) Object.assign(project, { testFilesList: null, typecheckFilesList: null })
}

/** Results carry over from one run of an instance to the next, and pile up. */
export function forgetResults() {
  const { state: results } = state.vitest
  for (const name of ['filesMap', 'idMap', 'pathsSet']) results[name]?.clear()
  if (results.metadata) results.metadata = {}
  for (const { vitenode } of allProjects()) for (const durations of Object.values(vitenode?.durations ?? {})) durations.clear()
}

/** Starts the coverage provider. @returns {Promise<Internal>} */
export async function startProvider() {
  const { vitest } = state
  await (vitest.initCoverageProvider ?? vitest.standalone).call(vitest)
  await vitest.coverageProvider.clean(true)
  return vitest.coverageProvider
}

/** Makes the provider measure the files that `measures` admits. @param {Internal} provider @param {(file: string) => boolean} measures */
export function overrideMatcher(provider, measures) {
  if (usesViteNode()) provider.testExclude = Object.assign(Object.create(provider.testExclude), { shouldInstrument: measures })
  else provider.isIncluded = measures
}

/**
 * The config's own matcher of source files.
 * @param {Internal} provider as it was made
 * @param {boolean} keepExclude false to leave `coverage.exclude` out
 * @returns {{ admits: (file: string) => boolean, glob: () => Promise<string[]> }}
 */
export function sourceMatcher(provider, keepExclude) {
  const options = { ...provider.options, exclude: keepExclude ? provider.options.exclude : ['**/node_modules/**'] }
  if (!usesViteNode()) {
    const view = Object.assign(Object.create(provider), { options, globCache: new Map(), globMatchers: undefined })
    view.isIncluded = Object.getPrototypeOf(provider).isIncluded
    return { admits: (file) => view.isIncluded(file), glob: () => view.getUntestedFiles([]) }
  }
  const { root } = state.vitest.config
  const { include, exclude, extension, allowExternal } = options
  const matcher = new provider.testExclude.constructor({ cwd: root, include, exclude, extension, excludeNodeModules: true, relativePath: !allowExternal })
  return {
    admits: (file) => matcher.shouldInstrument(file),
    glob: async () => (await matcher.glob(root)).map((/** @type {string} */ file) => `${root}/${file.replaceAll('\\', '/')}`),
  }
}

/** Whether Vitest reports the files that no test loads. @param {Internal} coverage */
export const reportsUntested = (coverage) => (usesViteNode() ? coverage.all !== false : coverage.include != null)

/** Makes a view of the provider take `files` for all that no test loaded. @param {Internal} view @param {string[]} files */
export function setUntested(view, files) {
  view.options = { ...view.options, include: ['**'], all: true, excludeAfterRemap: false }
  if (usesViteNode()) view.testExclude = { shouldInstrument: () => true, glob: async () => files }
  else Object.assign(view, { isIncluded: () => true, getUntestedFiles: async () => files })
}

/** Vitest 3 counts the lines of any text, and never finds that a file does not parse. */
export const providerParses = () => !usesViteNode()

/** What Vitest puts between the names of a suite and of its test, where it matches a name filter. */
export const nameSeparator = () => (state.major >= 5 ? ' > ' : ' ')

/** Whether the provider can search for source files. Vitest 3 has a default for `coverage.include`. */
export const hasInclude = () => state.vitest.config.coverage.include != null
