// Collects the effects of the main process, by what it was doing: transforming a file, searching for files, running a
// global set-up, or anything else, which is put down to the config and its plugins.
import { AsyncLocalStorage } from 'node:async_hooks'
import { isBuiltin } from 'node:module'
import { isAbsolute } from 'node:path'
import { mainProcessModules } from './adapter.mjs'
import { rememberCommands } from './commands.mjs'
import { beginsViteBuild, probeBuilds } from './probe-builds.mjs'
import { probeChildren } from './probe-children.mjs'
import { installProbes } from './probes.mjs'
import { loadedFiles } from './scripts.mjs'
import { callSites, packagesOf } from './spy.mjs'
import { fileOf, getOrMake, slash, state } from './state.mjs'
import { noteContent, takeRestored, trackWrites } from './writes.mjs'

/** @import { Effect, Report } from './probes.mjs' */
/** @import { Internal } from './state.mjs' */

const STACK_DEPTH = 20

/** Effects in the order in which they first happened. */
class Effects {
  /** @type {Map<string, Effect>} */
  byKey = new Map()
  sent = 0

  /** @param {Effect} effect */
  add(effect) {
    const key = `${effect.kind}\0${effect.target}\0${effect.by}\0${effect.importer}`
    if (!this.byKey.has(key)) this.byKey.set(key, effect)
  }

  all = () => [...this.byKey.values()]
  hasNew = () => this.sent < this.byKey.size

  takeNew() {
    const added = this.hasNew() ? this.all().slice(this.sent) : []
    this.sent = this.byKey.size
    return added
  }
}

/** @type {AsyncLocalStorage<{ effects: Effects, file?: string }>} */
const purpose = new AsyncLocalStorage()
const ofConfig = new Effects()
/** @type {Map<string, Effects>} */
const byFile = new Map()
/** By the owner of the set-up. @type {Map<string, Effects>} */
const byGlobalSetup = new Map()
/**
 * The imports that were resolved while tests ran, by importer; '' where that is unknown.
 * @type {Map<string, Effects>}
 */
const lateLookups = new Map()
/** The files whose transform has gone on since the last reply. @type {Set<string>} */
const touched = new Set()
let checkProbes = () => {}

const effectsAt = (/** @type {Map<string, Effects>} */ map, /** @type {string} */ key) =>
  getOrMake(map, key, () => new Effects())

/** @param {Effect} effect */
export function addEffect(effect) {
  const { effects = ofConfig, file } = purpose.getStore() ?? {}
  effects.add(effect)
  if (file !== undefined && effects.hasNew()) touched.add(file)
}

/** @type {Report} */
function report(kind, given, by, lookup) {
  const target = slash(given)
  const isOurs = [state.temp, ...state.vitestTemps].some((dir) => target.startsWith(dir))
  if (isOurs || ((kind === 'read' || kind === 'declare') && target === purpose.getStore()?.file)) return
  if (kind === 'write') noteContent(given)
  by ??= packagesOf(callSites(STACK_DEPTH))
  addEffect({ kind, target, by, ...lookup })
  if (kind === 'env' && beginsViteBuild(target)) addEffect({ kind: 'build', target: 'Vite', by })
}

export function observeMainProcess() {
  probeBuilds(report)
  checkProbes = installProbes(report, () => {
    probeChildren(report)
    trackWrites()
    rememberCommands(() => !purpose.getStore())
  })
}

/**
 * Runs a search of the file system, and tells what it looked at.
 * @template T
 * @param {() => Promise<T>} search
 */
export async function observeSearch(search) {
  const effects = new Effects()
  const found = await purpose.run({ effects }, search)
  return { found, effects: effects.all() }
}

/**
 * Puts the effects of `work` down to the transform of a file.
 * @template T
 * @param {string} file
 * @param {() => T} work
 */
export function observeFile(file, work) {
  touched.add(file)
  return purpose.run({ file, effects: effectsAt(byFile, file) }, work)
}

/**
 * Puts the effects of `work`, and of all that it leaves running, down to a global set-up.
 * @template T
 * @param {string} owner
 * @param {() => Promise<T>} work
 */
export function observeGlobalSetup(owner, work) {
  checkProbes()
  return purpose.run({ effects: effectsAt(byGlobalSetup, owner) }, () => work().finally(checkProbes))
}

/** Has a global set-up's next run report all of its effects again. @param {string} owner */
export const forgetGlobalSetup = (owner) => byGlobalSetup.delete(owner)

/** @param {string} file */
export const forgetFile = (file) => byFile.delete(file)

/**
 * A test may catch the error of an import, and so depend on a module that it never loaded.
 * @param {Internal} environment
 */
function observeFailures(environment) {
  const { transformRequest, moduleGraph } = environment
  environment.transformRequest = async (/** @type {any[]} */ ...args) => {
    try {
      return await transformRequest.apply(environment, args)
    } catch (error) {
      const node = await moduleGraph.getModuleByUrl(args[0]).catch(() => undefined)
      const importers = node && isAbsolute(node.file ?? '') ? ['', ...[...node.importers].map(({ file }) => file)] : []
      for (const importer of importers) effectsAt(lateLookups, importer).add({ kind: 'read', target: node.file })
      throw error
    }
  }
}

/**
 * Puts what happens during a module's load, transform and resolution down to its file.
 * @param {Internal} environment
 */
export function observeEnvironment(environment) {
  observeFailures(environment)
  const { pluginContainer: container } = environment
  const { load, transform, resolveId, watchFiles } = container
  container.load = (/** @type {any[]} */ ...args) => observeFile(fileOf(args[0]), () => load.apply(container, args))
  container.transform = (/** @type {any[]} */ ...args) =>
    observeFile(fileOf(args[1]), () => transform.apply(container, args))
  container.resolveId = async (/** @type {any[]} */ ...args) => {
    let result
    try {
      return (result = await resolveId.apply(container, args))
    } finally {
      noteLookup(fileOf(args[0]), fileOf(args[1] ?? ''), fileOf(result?.id ?? ''))
    }
  }
  // This is how a plugin declares what it read in a thread or in native code, as Vite's does for CSS.
  watchFiles.add = (/** @type {string} */ file) => {
    if (isAbsolute(file)) report('declare', fileOf(file), [])
    return Set.prototype.add.call(watchFiles, file)
  }
}

/** @param {string} target @param {string} importer @param {string} resolved */
function noteLookup(target, importer, resolved) {
  if (isBuiltin(target)) return
  const effect = { kind: 'resolve', target, importer, resolved }
  if (purpose.getStore()) return addEffect(effect)
  // A worker asks for most modules by the very path that their importer's transform resolved.
  if (target.includes('/') && resolved.endsWith(target.replace(/^\/@fs/, ''))) return
  effectsAt(lateLookups, importer.endsWith('/index.html') ? '' : importer).add(effect)
}

export const allLateLookups = () =>
  Object.fromEntries(Array.from(lateLookups, ([importer, effects]) => [importer, effects.all()]))

/** Reports every script that Node itself has loaded into this process. */
export function reportLoadedScripts() {
  for (const path of loadedFiles()) report('load', fileOf(path), [])
}

/** Whether something happened between two requests. */
export const hasObservations = () =>
  touched.size > 0 || [ofConfig, ...byGlobalSetup.values()].some((each) => each.hasNew())

/** What has happened since the last reply: see News in protocol.go. */
export function takeObservations() {
  checkProbes()
  const files = Object.fromEntries(
    Array.from(touched, (file) => {
      const effects = effectsAt(byFile, file)
      effects.takeNew()
      return [file, effects.all()]
    }),
  )
  touched.clear()
  return {
    files,
    config: ofConfig.takeNew(),
    globalSetups: Object.fromEntries(Array.from(byGlobalSetup, ([owner, effects]) => [owner, effects.takeNew()])),
    restored: takeRestored().map(slash),
    ranInMain: mainProcessModules().map(fileOf),
  }
}
