// The part of the adapter that is about modules: how they are transformed, and which script each becomes.
import { usesViteNode } from './adapter.mjs'
import { fileOf } from './state.mjs'

/** @import { Module } from './modules.mjs' */
/** @import { Internal } from './state.mjs' */

const BUILT_IN_ENVIRONMENTS = ['node', 'jsdom', 'happy-dom', 'edge-runtime']

/** @param {string} name */
export const isBuiltInEnvironment = (name) => BUILT_IN_ENVIRONMENTS.includes(name)

/**
 * The Vite environments in which a test environment may load modules.
 * @param {Internal} project
 * @param {string} name
 */
export function viteEnvironmentsOf({ config }, name) {
  const varies = config.environmentMatchGlobs?.length || Object.keys(config.testTransformMode ?? {}).length
  // A transform ahead of the browser's own would name pre-bundled packages that are not ready yet.
  if (config.browser?.enabled) return ['ssr']
  if (varies || !isBuiltInEnvironment(name)) return ['ssr', 'client']
  return [name === 'jsdom' || name === 'happy-dom' ? 'client' : 'ssr']
}

/** The Vite environment in which the main process loads a global set-up. */
export const mainEnvironment = () => (usesViteNode() ? 'ssr' : '__vitest__')

/** @param {Internal} project @param {string} id @returns {Promise<unknown>} */
export const isExternal = async (project, id) => (project.vitenode ?? project._resolver)?.shouldExternalize(id)

/**
 * A module as the workers get it.
 * @param {Internal} project @param {string} environment @param {string} id
 * @returns {Promise<{ code: string, map?: Internal } | null>}
 */
export async function transform(project, environment, id) {
  if (usesViteNode()) {
    const mode = environment === 'client' ? 'web' : environment
    const fetched = await project.vitenode.fetchResult(id, mode)
    return fetched.externalize ? project.vitenode.transformRequest(id, id, mode) : fetched
  }
  const target = project.vite.environments[environment]
  const node = target.moduleGraph.getModuleById(id)
  return node?.transformResult ?? target.transformRequest(node?.url ?? id)
}

/**
 * The modules behind a script's name. Vitest 3 names a script by its file alone.
 * @param {Internal} graph
 * @param {string} name
 * @returns {Internal[]}
 */
export function modulesOfScript(graph, name) {
  const sameFile = usesViteNode() ? (graph.getModulesByFile(name) ?? []) : []
  const nodes = [...new Set([graph.getModuleById(name), ...sameFile])].filter((node) => node?.id)
  // A file that is only imported with ?raw has a node of its own too.
  return nodes.some((node) => node.transformResult) ? nodes.filter((node) => node.transformResult) : nodes
}

/**
 * Which of a worker's modules a script is. On Vitest 3, only their lengths tell the modules of one file apart.
 * @param {Internal} script as V8 reports it, with its name and the offset of the module's code
 * @param {Map<string, { length: number }>} modules by id
 * @returns {string}
 */
export function idOfScript({ name, offset, functions }, modules) {
  if (!usesViteNode()) return name
  const length = functions[0].ranges[0].endOffset - offset - '\n}}'.length
  for (const [id, module] of modules) if (module.length === length && fileOf(id) === name) return id
  return name
}

/** Vitest 3 makes branches of V8's ranges themselves, so they hold only for the very same text. */
export const rangesCanMove = () => !usesViteNode()

const PAST_SOURCE_MAP = 1e9

/**
 * A module's text is followed by a source map, whose length changes with every comment, and then by the end of Vitest's
 * wrapper. A stored position must not depend on that length. Only Vitest 3 needs such a position back exactly.
 * @param {number} at
 * @param {Module} module
 */
export function storedPosition(at, { text, stored, length }) {
  if (!usesViteNode()) return stored.store(Math.min(at, text.length + 1))
  return at < length ? stored.store(at) : PAST_SOURCE_MAP + at - length
}

/** @param {number} at @param {Module} module */
export const restoredPosition = (at, { stored, length }) =>
  at < PAST_SOURCE_MAP ? stored.restore(at) : at - PAST_SOURCE_MAP + length

/**
 * Matches a use of import.meta through which the variables could be listed unseen. Only from Vitest 4 on can a worker
 * watch import.meta.env.
 */
export const unwatchedMeta = () =>
  usesViteNode() ? /__vite_ssr_import_meta__(?!\??\.(?!env\b)|\??\.env\??\.)/ : /__vite_ssr_import_meta__(?!\??\.)/

/** The Vite environment in which a worker loaded its modules. @param {Internal} environment the test environment */
export const viteEnvironmentOfWorker = ({ name, viteEnvironment, transformMode }) =>
  viteEnvironment ?? (transformMode === 'web' ? 'client' : (transformMode ?? name))
