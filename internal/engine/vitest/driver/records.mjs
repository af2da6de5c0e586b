// Reads what the recorder wrote in each worker, and ties its scripts to the modules that they came from.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import * as adapter from './adapter-modules.mjs'
import { countersOf, unitsOf } from './counters.mjs'
import { environmentModules, moduleOf, moduleThatRan } from './modules.mjs'
import { allLateLookups } from './observer.mjs'
import { fileOf, getOrMake, state } from './state.mjs'
import { describeTrace } from './traces.mjs'

/** @import { Internal } from './state.mjs' */
/** @import { Script } from './coverage.mjs' */
/** @import { Module } from './modules.mjs' */

/** Most test files merely load most modules, so equal loads are sent once, and named by their index. */
const newBatch = () => ({
  loads: /** @type {object[]} */ ([]),
  indexes: /** @type {Map<string, number>} */ (new Map()),
  tests: /** @type {object[]} */ ([]),
})
let batch = newBatch()
let reading = Promise.resolve()

export function prepareRecords() {
  batch = newBatch()
  reading = Promise.resolve()
  for (const name of ['records', 'running', 'preloaded', 'children']) {
    rmSync(`${state.temp}/${name}`, { recursive: true, force: true })
    mkdirSync(`${state.temp}/${name}`)
  }
}

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'))

async function describeArrived() {
  const dir = `${state.temp}/records`
  for (const name of readdirSync(dir)) {
    const record = readJson(`${dir}/${name}`)
    rmSync(`${dir}/${name}`)
    batch.tests.push(await describeRecord(record))
  }
}

/** Reads the records that have arrived. Once it has failed, it fails for the rest of the run. */
export const readRecords = () => (reading = reading.then(describeArrived))

/** All records of this run: see Records in run.go. */
export async function takeRecords() {
  await readRecords()
  const dir = `${state.temp}/preloaded`
  const preloaded = readdirSync(dir).map((name) => [
    decodeURIComponent(name.replace(/\.json$/, '')),
    readJson(`${dir}/${name}`),
  ])
  // A worker may have been stopped before it wrote its list.
  const listed = preloaded.filter(([, files]) => files)
  const { loads, tests } = batch
  batch = newBatch()
  return { loads, tests, preloaded: Object.fromEntries(listed), lateLookups: allLateLookups() }
}

/**
 * The effects of a test's own processes and threads, one of which may be in the middle of a line.
 * @param {string} log
 */
const childEffects = (log) =>
  (existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : []).map((line) => JSON.parse(line))

/** @param {Internal} record */
async function describeRecord({ hits, trace, childLog, environmentObject, ...record }) {
  record.effects = record.effects.concat(childEffects(childLog))
  if (!hits && !trace) return record
  const project = state.vitest.getProjectByName(record.project)
  const environment = adapter.viteEnvironmentOfWorker(environmentObject)
  if (trace) return { ...record, trace: await describeTrace(project, environment, trace) }
  const { moduleGraph, pluginContainer } = project.vite.environments[environment]
  /** @type {Map<string, Module>} */
  const modules = new Map()
  for (const { id } of hits.executed.flatMap((/** @type {string} */ name) =>
    adapter.modulesOfScript(moduleGraph, name),
  )) {
    if (!id.startsWith(state.temp)) modules.set(id, await moduleThatRan(project, environment, id))
  }
  // Vitest 3 names the script of a virtual module by a made-up path, so those are found through their importers.
  for (const { facts } of modules.values()) {
    for (const [, , id] of facts.imports) {
      const virtual = isAbsolute(id) ? undefined : await moduleOf(project, environment, id)
      if (virtual?.facts.code) modules.set(id, virtual)
    }
  }
  const scripts = scriptsById(hits, modules, pluginContainer)
  const loads = [...new Set([...modules.keys(), ...scripts.keys()])].map((id) => {
    const { key, code, counted } = modules.get(id)?.facts ?? {}
    const isProvidersOwn =
      state.vitest.config.coverage.provider !== 'istanbul' || Boolean(countersOf(pluginContainer, id))
    const covers = scripts.has(id) && isProvidersOwn
    return indexOf({
      project: record.project,
      environment,
      file: fileOf(id),
      module: key,
      code,
      counted,
      covers,
      scripts: scripts.get(id),
    })
  })
  for (const { key, file, code, counted } of await environmentModules(project, record.environment)) {
    loads.push(indexOf({ project: record.project, environment: key[1], file, module: key, code, counted }))
  }
  const loadedByNode = [...scripts.keys()]
    .filter((id) => !modules.has(id))
    .map((id) => ({ kind: 'load', target: fileOf(id) }))
  const readAsText = [...modules.values()]
    .filter(
      ({ facts, text }) =>
        isAbsolute(facts.file) && hits.texts.some((/** @type {string} */ each) => text.includes(each)),
    )
    .map(({ facts }) => ({ kind: 'read', target: facts.file }))
  return { ...record, loads, effects: [...record.effects, ...loadedByNode, ...readAsText] }
}

/** @param {Internal} hits @param {Map<string, Module>} modules @param {object} pluginContainer */
function scriptsById(hits, modules, pluginContainer) {
  /** @type {Map<string, Script[]>} */
  const scripts = new Map()
  for (const script of hits.scripts) {
    if (countersOf(pluginContainer, script.name)) continue
    const name = adapter.idOfScript(script, modules)
    getOrMake(scripts, name, () => []).push(rangesOf({ ...script, name }, modules.get(name)))
  }
  for (const { id, ...counts } of hits.counters) {
    const counters = countersOf(pluginContainer, id)
    if (counters) scripts.set(id, [{ name: id, offset: 0, units: unitsOf(counters, counts) }])
  }
  return scripts
}

/**
 * V8's ranges, counted from the start of the module's own code.
 * @param {Internal} script @param {Module | undefined} module @returns {Script}
 */
function rangesOf({ name, url, offset, functions }, module) {
  const place = (/** @type {number} */ at) => (module ? adapter.storedPosition(at - offset, module) : at - offset)
  const units = functions.map((/** @type {Internal} */ { functionName, isBlockCoverage, ranges }) => ({
    kind: isBlockCoverage ? 'blocks' : 'function',
    name: adapter.rangesCanMove() ? undefined : functionName,
    spans: ranges.flatMap((/** @type {Internal} */ range) => [
      place(range.startOffset),
      place(range.endOffset),
      range.count,
    ]),
  }))
  return { name, url, offset, units }
}

/** @param {object} load */
const indexOf = (load) => getOrMake(batch.indexes, JSON.stringify(load), () => batch.loads.push(load) - 1)
