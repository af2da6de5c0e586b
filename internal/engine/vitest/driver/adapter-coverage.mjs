// The part of the adapter that is about the coverage providers.
import { usesViteNode } from './adapter.mjs'
import { fileOf, state } from './state.mjs'

/** @import { Internal } from './state.mjs' */

/** Starts the coverage provider. @returns {Promise<Internal>} */
export async function startProvider() {
  const { vitest } = state
  await (vitest.initCoverageProvider ?? vitest.standalone).call(vitest)
  await vitest.coverageProvider.clean(true)
  return vitest.coverageProvider
}

/**
 * Makes the provider measure the files that `measures` admits.
 * @param {Internal} provider
 * @param {(file: string) => boolean} measures
 */
export function overrideMatcher(provider, measures) {
  if (usesViteNode())
    provider.testExclude = Object.assign(Object.create(provider.testExclude), { shouldInstrument: measures })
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
  const matcher = new provider.testExclude.constructor({
    cwd: root,
    include,
    exclude,
    extension,
    excludeNodeModules: true,
    relativePath: !allowExternal,
  })
  return {
    admits: (file) => matcher.shouldInstrument(file),
    glob: async () =>
      (await matcher.glob(root)).map((/** @type {string} */ file) => `${root}/${file.replaceAll('\\', '/')}`),
  }
}

/** Whether Vitest reports the files that no test loads. @param {Internal} coverage */
export const reportsUntested = (coverage) => (usesViteNode() ? coverage.all !== false : coverage.include != null)

/**
 * Makes a view of the provider take `files` for all that no test loaded.
 * @param {Internal} view
 * @param {string[]} files
 */
export function setUntested(view, files) {
  view.options = { ...view.options, include: ['**'], all: true, excludeAfterRemap: false }
  if (usesViteNode()) view.testExclude = { shouldInstrument: () => true, glob: async () => files }
  else Object.assign(view, { isIncluded: () => true, getUntestedFiles: async () => files })
}

/** Vitest 3 counts the lines of any text, and never finds that a file does not parse. */
export const providerParses = () => !usesViteNode()

/** Whether the provider can search for source files. Vitest 3 searches everywhere if there is no `coverage.include`. */
export const canSearch = () => usesViteNode() || state.vitest.config.coverage.include != null

/** The provider's name for a Vite environment. @param {string} environment */
export const transformModeOf = (environment) => (usesViteNode() && environment === 'client' ? 'web' : environment)

/**
 * Whether a group of thresholds holds for each file. Only Vitest 5 has that by group.
 * @param {Internal} group
 * @param {Internal} all
 */
export const isPerFile = (group, all) => Boolean(group.perFile ?? all.perFile)

/**
 * Vitest 3 maps a file's hits through whichever of its modules was fetched first, so its numbers vary for a file that
 * is also imported with ?raw. This puts first the module that ran, and the file's own ahead of one with a query.
 * @param {Internal} project
 * @param {string} environment
 * @param {string[]} ids the modules of one file that ran
 */
export function preferModule(project, environment, ids) {
  const cache = project.vitenode?.fetchCaches[transformModeOf(environment)]
  const [wanted] = ids.toSorted((a, b) => a.length - b.length)
  for (const [id, entry] of Array.from(cache ?? [])) {
    if (id === wanted || fileOf(id) !== fileOf(wanted)) continue
    cache.delete(id)
    cache.set(id, entry)
  }
}
