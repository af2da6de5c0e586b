// Starts the project's Vitest, and reports what its config says.
import { existsSync, readFileSync } from 'node:fs'
import * as adapter from './adapter.mjs'
import { reportsUntested } from './adapter-coverage.mjs'
import { globalSetupKeys } from './modules.mjs'
import { observeEnvironment, reportLoadedScripts } from './observer.mjs'
import { allowOverlays } from './overlay.mjs'
import { placePack } from './pack-place.mjs'
import { namesPackages, setCheckout, takesDirectoryName } from './portable.mjs'
import { variables } from './probe-environment.mjs'
import { attachReporters, reporterFacts, reporterPlugin } from './reporters.mjs'
import { isAsVitest, outputSink, reporter, workerConfig } from './runs.mjs'
import { ownerOf } from './setups.mjs'
import { expectWorkers, offerSpares, wantSpares } from './spares.mjs'
import { resolveFromVitest, slash, state } from './state.mjs'
import { trialConfig } from './trials.mjs'
import { configYields, currentYields } from './yields.mjs'

/** @import { Internal } from './state.mjs' */

/** The options of a config that are functions which run in the main process and can decide a test's result. */
const HOOKS = ['onConsoleLog', 'onUnhandledError', 'resolveSnapshotPath']

/**
 * @param {object} params see Options in protocol.go
 * @param {string} params.install
 * @param {number} params.major
 * @param {string} params.version
 * @param {{ dir: string, group: string }} params.pack
 * @param {string} [params.firstWorker]
 * @param {string} [params.config]
 * @param {string[]} [params.projects]
 * @param {string[]} params.flags
 * @param {boolean} params.listScripts
 * @param {string} params.outsideCall
 * @param {[string, string][]} params.standIns
 * @param {string[]} params.checkoutNames
 */
export async function start(params) {
  const { install, major, config, projects, flags, listScripts, outsideCall, standIns, checkoutNames } = params
  setCheckout(standIns, checkoutNames)
  Object.assign(state, { install, major, version: params.version, outsideCall: new RegExp(outsideCall, 'dg') })
  Object.assign(variables, { TEST: 'true', VITEST: 'true', NODE_ENV: variables.NODE_ENV ?? 'test' })
  const chosen = [...(config ? [`--config=${config}`] : []), ...(projects ?? []).map((name) => `--project=${name}`)]
  process.argv.splice(1, Infinity, `${install}/vitest.mjs`, 'run', '--coverage', ...chosen, ...flags)
  placePack(params.pack)
  offerSpares()
  if (params.firstWorker && expectWorkers(undefined, params.firstWorker, true)) wantSpares({ count: 1 })

  state.api = await import(resolveFromVitest('vitest/node'))
  const given = await adapter.parseFlags(flags).catch((error) => {
    throw new Error(`Bad flags: ${error.message}`)
  })
  const options = {
    ...given,
    ...(config && { config }),
    ...(projects?.length && { project: projects }),
    run: true,
    watch: false,
    ui: false,
    cache: false,
    coverage: {
      ...given.coverage,
      enabled: true,
      reportOnFailure: true,
      cleanOnRerun: true,
      reportsDirectory: `${state.temp}/coverage`,
    },
  }
  const streams = { stdout: outputSink('stdout'), stderr: outputSink('stderr') }
  const vitest = await adapter.createVitest(options, { plugins: [reporterPlugin(reporter)] }, streams)
  state.vitest = vitest
  state.vitestTemps = adapter.tempDirs().map(slash)
  const yields = { ...currentYields(), ...configYields() }
  const facts = describeConfig(vitest)
  takeOver(vitest)
  if (listScripts) reportLoadedScripts()
  return { config: { ...facts, reporters: reporterFacts() }, yields }
}

/** @param {Internal} vitest */
function takeOver(vitest) {
  attachReporters(reporter, isAsVitest)
  // Vitest keeps every line that a test prints; our reporter keeps a bounded part. Another may want them all.
  if (!reporterFacts().attached) vitest.state.updateUserLog = () => {}
  vitest.config.coverage.changed = undefined
  adapter.disableModuleCache()
  allowOverlays()
  for (const project of vitest.projects) {
    adapter.overrideWorkerConfig(project, (config) => trialConfig(project, workerConfig(project, config)))
    project.vite.config.server.fs.allow.push(state.temp)
  }
  if (!adapter.hasModuleGraphs()) return
  const environments = adapter.allProjects().flatMap((project) => Object.values(project.vite.environments))
  new Set(environments).forEach(observeEnvironment)
}

/** @param {Internal} project */
function describeVite({ vite: { config }, config: { root } }) {
  const files = [config.configFile, ...config.configFileDependencies].filter(Boolean).map(slash)
  const texts = files.filter(existsSync).map((/** @type {string} */ file) => readFileSync(file, 'utf8'))
  return {
    root,
    files,
    takesDirectoryName: texts.some(takesDirectoryName),
    namesPackages: texts.some(namesPackages),
    envDir: typeof config.envDir === 'string' ? slash(config.envDir) : '',
    envPrefixes: [config.envPrefix ?? []].flat(),
    mode: config.mode,
    tsconfigPaths: Boolean(config.resolve.tsconfigPaths),
  }
}

/** @param {Internal} project */
function describeProject(project) {
  const owners = [...new Set([project, state.vitest.getRootProject()])].filter(
    ({ config }) => config.globalSetup.length,
  )
  return {
    name: project.name,
    root: project.config.root,
    globalSetups: owners.map(ownerOf),
    ...adapter.describeWorkers(project),
  }
}

/** See Config in the facts package. @param {Internal} vitest */
function describeConfig(vitest) {
  const { coverage } = vitest.config
  const projects = adapter.allProjects()
  return {
    node: process.versions.node,
    nodePath: slash(process.execPath),
    root: vitest.config.root,
    file: vitest.vite.config.configFile ?? '',
    vites: projects.map(describeVite),
    projects: vitest.projects.map(describeProject),
    globalSetupModules: Object.fromEntries(
      projects
        .filter(({ config }) => config.globalSetup.length)
        .map((project) => [ownerOf(project), globalSetupKeys(project)]),
    ),
    support: projects
      .flatMap(({ config, vite }) => [...config.setupFiles, ...config.globalSetup, vite.config.configFile])
      .filter(Boolean),
    hooks: HOOKS.filter((name) => projects.some(({ config }) => config[name])),
    passWithNoTests: Boolean(vitest.config.passWithNoTests),
    rerunTriggers: projects.flatMap(({ config }) => config.forceRerunTriggers ?? []),
    teardownMillis: vitest.config.teardownTimeout,
    coverage: {
      provider: coverage.provider ?? 'v8',
      include: [coverage.include ?? []].flat(),
      exclude: coverage.exclude ?? [],
      reportsUntested: reportsUntested(coverage),
      excludeAfterRemap: Boolean(coverage.excludeAfterRemap),
      allowExternal: Boolean(coverage.allowExternal),
      coversChildren: Boolean(coverage.autoAttachSubprocess),
    },
    abilities: adapter.abilities(),
    temps: [state.temp, ...state.vitestTemps],
  }
}
