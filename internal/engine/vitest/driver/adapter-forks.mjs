// The part of the adapter that is about fork workers: how each major starts one.
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { usesViteNode } from './adapter.mjs'
import { variables } from './probe-environment.mjs'
import { canPreload, preloadFlag, state } from './state.mjs'

/** @import { Internal } from './state.mjs' */
/** @typedef {{ entry: string, execArgv: string[], env: NodeJS.ProcessEnv, serialization?: any }} Launch */

/** Vitest's own part of a worker. In Vitest 3 it is not the entry, but is loaded by it. */
export const workerModule = () => join(state.install, 'dist/workers/forks.js')

/**
 * The kind of a spare that has a DOM loaded: see Record in run.go. Vitest 3 loads one only after the probes are set.
 * @param {string} dom
 */
export const kindWithDom = (dom) => (usesViteNode() ? `${dom}, loaded ahead` : dom)

function entry() {
  if (!usesViteNode()) return workerModule()
  return join(dirname(createRequire(workerModule()).resolve('tinypool')), 'entry/process.js')
}

/** @param {Internal} config Vite's @returns {string[]} */
const conditionsOf = ({ ssr, isProduction }) =>
  [...new Set(/** @type {string[]} */ (ssr.resolve?.conditions))]
    .filter((name) => name !== (isProduction ? 'development' : 'production'))
    .map((name) => (name === 'development|production' ? (isProduction ? 'production' : 'development') : name))

/** What decides how a project's workers start. @param {Internal} project */
function settingsOf({ config, vite }) {
  const { vitest } = state
  if (!usesViteNode()) {
    const env = { ...vitest.config.env, ...config.env }
    return { conditions: conditionsOf(vite.config), flags: config.execArgv, env }
  }
  const flags = vitest.config.poolOptions?.forks?.execArgv ?? []
  return { conditions: conditionsOf(vitest.vite.config), flags, env: vitest.config.env }
}

const usualSettings = () => ({
  conditions: ['node', 'development'],
  flags: canPreload ? [preloadFlag('pack-loader.mjs')] : [],
  env: state.major >= 5 ? {} : { MODE: 'test' },
})

/**
 * How Vitest is expected to start a project's workers or, before there is a config, those of most projects. A mistake
 * here costs only time.
 * @param {Internal} [project]
 * @returns {Launch}
 */
export function expectedLaunch(project) {
  const { conditions, flags, env } = project ? settingsOf(project) : usualSettings()
  const resolving = conditions.flatMap((name) => ['--conditions', name])
  const own = { VITEST_MODE: 'RUN', FORCE_TTY: '' }
  if (usesViteNode())
    return { entry: entry(), execArgv: [...flags, ...resolving], env: { ...own, ...variables, ...env } }
  const always = ['--experimental-import-meta-resolve', '--require', join(state.install, 'suppress-warnings.cjs')]
  const uncached = state.major >= 5 && state.vitest?.config.coverage.provider !== 'istanbul'
  return {
    entry: entry(),
    execArgv: [...(state.version.startsWith('4.0.') ? [...resolving, ...always] : [...always, ...resolving]), ...flags],
    env: { ...variables, ...own, ...env, ...(uncached && { NODE_DISABLE_COMPILE_CACHE: '1' }) },
    serialization: 'advanced',
  }
}
