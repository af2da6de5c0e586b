// Starts the project's Vitest, and reports what its config says.
import { existsSync, readFileSync } from 'node:fs'
import * as adapter from './adapter.mjs'
import { addLoadedScripts, addSetupInput, observeEnvironment } from './observer.mjs'
import { outputSink, reporter, workerConfig } from './runs.mjs'
import { adoptSpares } from './spares.mjs'
import { resolveFromVitest, slash, state } from './state.mjs'

/** @import { Internal } from './state.mjs' */

/**
 * @param {{ install: string, major: number, config?: string, projects?: string[], listScripts: boolean }} params
 */
export async function start({ install, major, config, projects, listScripts }) {
  Object.assign(state, { install, major })
  Object.assign(process.env, { TEST: 'true', VITEST: 'true', NODE_ENV: process.env.NODE_ENV ?? 'test' })
  const flags = [...(config ? [`--config=${config}`] : []), ...(projects ?? []).map((name) => `--project=${name}`)]
  process.argv.splice(1, Infinity, `${install}/vitest.mjs`, 'run', '--coverage', ...flags)

  state.api = await import(resolveFromVitest('vitest/node'))
  const vitest = await adapter.createVitest({
    ...(config && { config }),
    ...(projects?.length && { project: projects }),
    run: true,
    watch: false,
    ui: false,
    cache: false,
    reporters: [reporter],
    coverage: { enabled: true, reportOnFailure: true, cleanOnRerun: true, reportsDirectory: `${state.temp}/coverage` },
  }, { stdout: outputSink('stdout'), stderr: outputSink('stderr') })
  state.vitest = vitest
  state.vitestTemps = adapter.tempDirs().map(slash)
  state.teardown = () => vitest.close()
  takeOver(vitest)
  for (const project of adapter.allProjects()) addConfigInputs(project)
  if (listScripts) addLoadedScripts()
  return facts(vitest)
}

/** @param {Internal} vitest */
function takeOver(vitest) {
  vitest.reporters = [reporter]
  // Vitest keeps every line that a test prints; the reporter keeps a bounded part.
  vitest.state.updateUserLog = () => {}
  vitest.config.coverage.changed = undefined
  adapter.useAllCores()
  adapter.disableModuleCache()
  adoptSpares()
  for (const project of vitest.projects) {
    adapter.overrideWorkerConfig(project, (config) => workerConfig(project, config))
    project.vite.config.server.fs.allow.push(state.temp)
  }
  if (!adapter.hasModuleGraphs()) return
  const environments = adapter.allProjects().flatMap((project) => Object.values(project.vite.environments))
  new Set(environments).forEach(observeEnvironment)
}

/** @param {Internal} project */
function addConfigInputs({ vite: { config }, config: { root } }) {
  for (const file of [config.configFile, ...config.configFileDependencies]) if (file) addSetupInput(`file:${slash(file)}`)
  for (const stem of ['vitest.config', 'vite.config', 'postcss.config', '.postcssrc']) addSetupInput(`stem:${root}/${stem}`)
  for (const prefix of [config.envPrefix ?? []].flat()) addSetupInput(`envprefix:${prefix}`)
  addSetupInput(`scope:${root}`)
  addSetupInput(`stamp:${slash(process.execPath)}`)
  if (typeof config.envDir !== 'string') return
  for (const name of ['.env', '.env.local', `.env.${config.mode}`, `.env.${config.mode}.local`]) {
    const file = `${slash(config.envDir)}/${name}`
    addSetupInput(`file:${file}`)
    // The environment overrides a value in the file, and fills in its `$NAME`s.
    for (const [, defined, used] of readText(file).matchAll(/^\s*(?:export\s+)?(\w+)\s*=|\$\{?(\w+)/gm)) addSetupInput(`env:${defined ?? used}`)
  }
}

/** @param {string} file */
function readText(file) {
  try {
    return existsSync(file) ? readFileSync(file, 'utf8') : ''
  } catch {
    return '' // A Python environment is often a directory named .env.
  }
}

/** @param {Internal} vitest */
function facts(vitest) {
  const { coverage } = vitest.config
  return {
    node: process.versions.node,
    root: vitest.config.root,
    config: vitest.vite.config.configFile ?? '',
    provider: coverage.provider ?? 'v8',
    include: [coverage.include ?? []].flat(),
    exclude: coverage.exclude ?? [],
    reportsUntested: adapter.reportsUntested(coverage),
    excludeAfterRemap: Boolean(coverage.excludeAfterRemap),
    hasGraph: adapter.hasModuleGraphs(),
    notRecording: adapter.whyNotRecording(),
    coversChildren: Boolean(coverage.autoAttachSubprocess),
    support: adapter.allProjects().flatMap(({ config, vite }) => [...config.setupFiles, ...config.globalSetup, vite.config.configFile]).filter(Boolean),
    projects: vitest.projects.map((/** @type {Internal} */ project) => ({
      name: project.name,
      plain: adapter.whyPlain(project),
      browser: Boolean(project.config.browser?.enabled),
    })),
    temps: state.vitestTemps,
  }
}
