// Reads what the recorder wrote in each worker, and ties its scripts to the modules that they came from.
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { isAbsolute, posix } from 'node:path'
import * as adapter from './adapter.mjs'
import { countersOf, unitsOf } from './counters.mjs'
import { moduleOf } from './modules.mjs'
import { runtimeLookups } from './observer.mjs'
import { fileOf, getOrMake, state } from './state.mjs'

/** @import { Internal } from './state.mjs' */
/** @import { Script } from './coverage.mjs' */
/** @import { Module } from './modules.mjs' */

/** Most test files merely load most modules, so equal loads are sent once, and named by their index. */
let batch = { loads: /** @type {object[]} */ ([]), indexes: /** @type {Map<string, number>} */ (new Map()), tests: /** @type {object[]} */ ([]) }
let reading = Promise.resolve()

export function prepareRecords() {
  batch = { loads: [], indexes: new Map(), tests: [] }
  reading = Promise.resolve()
  for (const name of ['records', 'running']) {
    rmSync(`${state.temp}/${name}`, { recursive: true, force: true })
    mkdirSync(`${state.temp}/${name}`)
  }
}

async function readArrived() {
  const dir = `${state.temp}/records`
  for (const name of readdirSync(dir).filter((entry) => entry.endsWith('.json'))) {
    const record = JSON.parse(readFileSync(`${dir}/${name}`, 'utf8'))
    rmSync(`${dir}/${name}`)
    batch.tests.push(await describeRecord(record))
  }
}

/** Reads the records that have arrived, and returns all of this run. Once it has failed, it fails for the rest of the run. */
export async function collectRecords() {
  await (reading = reading.then(readArrived))
  return { loads: batch.loads, tests: batch.tests }
}

/** @param {Internal} record */
async function describeRecord(record) {
  const project = state.vitest.getProjectByName(record.project)
  const { environment, file } = record
  const { moduleGraph, pluginContainer } = project.vite.environments[environment]
  const ids = new Set(record.executed.flatMap((/** @type {string} */ name) => adapter.modulesOfScript(moduleGraph, name).map((node) => node.id)))
  /** @type {Map<string, Module>} */
  const modules = new Map()
  for (const id of ids) if (!id.startsWith(state.temp)) modules.set(id, await moduleOf(project, environment, id))

  /** @type {Map<string, Script[]>} */
  const scripts = new Map()
  for (const script of record.scripts) {
    if (!countersOf(pluginContainer, script.name)) getOrMake(scripts, script.name, () => []).push(rangesOf(script, modules.get(script.name)))
  }
  for (const { id, ...hits } of record.counters) {
    const counters = countersOf(pluginContainer, id)
    if (counters) scripts.set(id, [{ name: id, offset: 0, units: unitsOf(counters, hits) }])
  }
  const loads = [...new Set([...modules.keys(), ...scripts.keys()])].map((id) => {
    const { key, code, counted } = modules.get(id)?.facts ?? {}
    const covers = scripts.has(id) && (state.vitest.config.coverage.provider !== 'istanbul' || Boolean(countersOf(pluginContainer, id)))
    return indexOf({ project: record.project, environment, file: fileOf(id), module: key, code, counted, covers, scripts: scripts.get(id) })
  })
  const native = [...scripts.keys()].filter((id) => !modules.has(id)).map(fileOf)
  const custom = adapter.isBuiltInEnvironment(record.testEnvironment) ? '' : 'it runs in a custom environment'
  return { project: record.project, file, loads, inputs: inputsOf(record, project.config.root, [...modules.values()], [file, ...native]), untracked: record.untracked || custom }
}

/** @param {Internal} record @param {string} root @param {Module[]} modules @param {string[]} files those that count byte for byte */
function inputsOf(record, root, modules, files) {
  const own = modules.find(({ facts }) => facts.file === record.file)
  const readAsText = modules.filter((module) => module !== own && isAbsolute(module.facts.file) && record.texts.some((/** @type {string} */ text) => module.text.includes(text)))
  const importers = modules.map(({ facts }) => facts.file)
  // Vitest looks for mocks past the hooks. Where `vi.mock` is given a constant, the module's own facts tell of them.
  const isOpaque = modules.some(({ facts }) => facts.opaque)
  const mockDirs = isOpaque ? [root, ...importers.filter(isAbsolute).map(posix.dirname)].map((dir) => `tree:${dir}/__mocks__`) : []
  if (isOpaque || modules.some(({ facts }) => facts.loadsLate)) importers.push('')
  return [...new Set([
    ...record.inputs,
    ...mockDirs,
    ...[...files, ...readAsText.map(({ facts }) => facts.file)].flatMap((file) => [`file:${file}`, `scope:${posix.dirname(file)}`]),
    ...importers.flatMap((importer) => [...(runtimeLookups.get(importer) ?? [])]),
  ])]
}

/**
 * V8's ranges, counted from the start of the module's own code. What follows the code is a source map, whose length
 * changes with every comment, so all of it is taken as one position.
 * @param {Internal} script @param {Module | undefined} module @returns {Script}
 */
function rangesOf({ name, url, offset, functions }, module) {
  const last = module && adapter.rangesCanMove() ? module.text.length + 1 : Infinity
  const place = (/** @type {number} */ at) => Math.min(at - offset, last)
  const units = functions.map((/** @type {Internal} */ { functionName, isBlockCoverage, ranges }) => ({
    kind: isBlockCoverage ? 'blocks' : 'function',
    name: adapter.rangesCanMove() ? undefined : functionName,
    spans: ranges.flatMap((/** @type {Internal} */ range) => [place(range.startOffset), place(range.endOffset), range.count]),
  }))
  return { name, url, offset, units }
}

/** @param {object} load */
const indexOf = (load) => getOrMake(batch.indexes, JSON.stringify(load), () => batch.loads.push(load) - 1)
