// Facts about modules as the project's own plugins transform them: what they import, and a digest of their code.
import { existsSync, readFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { isBuiltin } from 'node:module'
import { isAbsolute, posix } from 'node:path'
import { fileURLToPath } from 'node:url'
import { Script } from 'node:vm'
import * as adapter from './adapter.mjs'
import { counterMarks, countersOf, isCounted } from './counters.mjs'
import { addInput, forgetInputs, observeFor } from './observer.mjs'
import { fileOf, getOrMake, messageOf, slash, state } from './state.mjs'
import { digest, hiddenLoads, outline } from './syntax.mjs'

/** @import { Internal } from './state.mjs' */
/**
 * @typedef {object} Facts see Module in protocol.go
 * @property {string} key
 * @property {string} file
 * @property {string[]} imports
 * @property {string} [code]
 * @property {boolean} [counted]
 * @property {string[]} [sources]
 * @property {boolean} [opaque]
 * @property {boolean} [loadsLate] it has an import that is resolved only when it runs
 * @property {boolean} [readsFiles]
 * @property {boolean} [usesPackages]
 * @property {string} [fault]
 */
/** `salt` is what decides the module's effect beside its text. @typedef {{ facts: Facts, text: string, salt: string }} Module */

const READS_FILES = /["'](node:)?(fs|fs\/promises|child_process|worker_threads)["']|toMatchFileSnapshot|getBuiltinModule(\?\.)?\([^"')]/
const BARE_IMPORT = /__vite_ssr_(?:dynamic_)?import__\("([^"./][^"]*)"/g
const SEEMING_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]+)['"]/g
const SOURCE_MAP = /\/\/# sourceMappingSource=vite-[^]*$|\/\/# sourceMappingURL=data:application\/json[^,]+base64,[\w+/=]+$/gm

/** By file, then by key. @type {Map<string, Map<string, Promise<Module>>>} */
const known = new Map()
/** @type {Set<Facts>} */
const unsent = new Set()

export function takeNewModules() {
  const modules = [...unsent]
  unsent.clear()
  return modules
}

/** A key without an environment stands for a test file's run, which imports the file and all that runs before it. */
const keyOf = (/** @type {Internal} */ project, /** @type {string} */ environment, /** @type {string} */ id) => `${project.name}\0${environment}\0${id}`

/** @param {string} key */
function parseKey(key) {
  const [name, environment, ...id] = key.split('\0')
  return { project: state.vitest.getProjectByName(name), environment, id: id.join('\0') }
}

/** @param {Internal} project @param {string} environment @param {string} id */
export function moduleOf(project, environment, id) {
  const key = keyOf(project, environment, id)
  const file = fileOf(id)
  return getOrMake(getOrMake(known, file, () => new Map()), key, async () => {
    /** @type {Module} */
    const module = await observeFor(file, () => (environment ? describe(project, environment, id) : describeRun(project, id))).then(
      ({ text, salt, ...facts }) => ({ text, salt, facts: { key, file, ...facts } }),
      async (error) => ({ text: '', salt: '', facts: { key, file, ...await observeFor(file, () => describeFault(project, environment, id, error)) } }),
    )
    unsent.add(module.facts)
    return module
  })
}

/** The name of the environment that a test file runs in. @param {Internal} project @param {string} file */
export const environmentOf = (project, file) => readFileSync(file, 'utf8').match(/@(?:vitest|jest)-environment\s+([\w-]+)\b/)?.[1] ?? project.config.environment

/** @param {Internal} project @param {string} file */
async function describeRun(project, file) {
  const { setupFiles, snapshotSerializers, runner, snapshotEnvironment, diff } = project.config
  const environment = environmentOf(project, file)
  const inWorker = [file, ...setupFiles, ...snapshotSerializers, runner, snapshotEnvironment, diff, environment].filter((id) => typeof id === 'string' && isAbsolute(id))
  const imports = adapter.viteEnvironmentsOf(project, environment).flatMap((name) => inWorker.map((id) => keyOf(project, name, id)))
  for (const owner of new Set([project, state.vitest.getRootProject()])) {
    for (const id of owner.config.globalSetup) imports.push(keyOf(owner, adapter.mainEnvironment(), id))
  }
  return { text: '', salt: '', imports, opaque: !adapter.isBuiltInEnvironment(environment) }
}

/** @param {Internal} project @param {string} environment @param {string} id */
async function describe(project, environment, id) {
  const file = fileOf(id)
  const { moduleGraph, pluginContainer } = project.vite.environments[environment]
  const result = await adapter.transform(project, environment, id)
  const text = (result?.code ?? '').replace(SOURCE_MAP, '').trimEnd()
  const inPackage = file.includes('/node_modules/')
  const hidden = inPackage ? { loaded: [], mocked: [], opaque: false } : hiddenLoads(text)
  const resolve = async (/** @type {string} */ specifier) => (await pluginContainer.resolveId(specifier, id))?.id
  const [loaded, mocked] = await Promise.all([hidden.loaded, hidden.mocked].map((list) => Promise.all(list.map(resolve))))
  const nodes = [...(moduleGraph.getModuleById(id)?.importedModules ?? [])]
  const mocks = [...mocked, ...mockFiles(project, hidden.mocked, mocked)]
  const ids = [...nodes.map((node) => node.id ?? node.file), ...loaded, ...mocks].filter(Boolean)
  const followed = await Promise.all(ids.map((imported) => isFollowed(project, imported)))
  const packages = [...ids.filter((_, at) => !followed[at]), ...Array.from(text.matchAll(BARE_IMPORT), ([, name]) => name)]
  const counters = countersOf(pluginContainer, id)
  const imports = [...new Set(ids.filter((_, at) => followed[at]))].toSorted().map((imported) => keyOf(project, environment, imported))
  // The code that istanbul is given does not yet say what its imports resolve to.
  const salt = JSON.stringify([isCounted(file), mocks, loaded, counters && ids.toSorted()])
  const code = counters ? counters.text + counters.layout : adapter.rangesCanMove() ? text : result?.code
  return {
    text,
    salt,
    imports,
    code: digest(salt + code),
    counted: isCounted(file),
    sources: otherSources(file, result?.map),
    opaque: hidden.opaque,
    loadsLate: loaded.length > 0,
    readsFiles: READS_FILES.test(text),
    usesPackages: packages.some((name) => !isBuiltin(name) && !/(^|\/node_modules\/)@?vitest(\/|$)|vite-browser-external/.test(name)),
  }
}

/**
 * A module that does not transform puts its importers in doubt. What its text seems to import settles the doubt one way
 * only: a typo in a test of the target, or on the way to it, must fail the answer.
 * @param {Internal} project @param {string} environment @param {string} id @param {unknown} error
 */
async function describeFault(project, environment, id, error) {
  const fault = messageOf(error)
  // A name that no plugin loads is left to Node.
  if (!isAbsolute(id) && fault.includes('Failed to load url')) return { imports: [] }
  const text = environment ? await readFile(fileOf(id), 'utf8').catch(() => '') : ''
  const ids = await Promise.all(Array.from(text.matchAll(SEEMING_IMPORT), ([, specifier]) => (
    project.vite.environments[environment].pluginContainer.resolveId(specifier, id).then((/** @type {Internal} */ found) => found?.id, () => undefined)
  )))
  const inProject = ids.filter((found) => found && isAbsolute(found) && !found.includes('/node_modules/'))
  return { imports: [...new Set(inProject)].map((found) => keyOf(project, environment, found)), opaque: true, fault }
}

/** Whether a module may lead back into the project: one of its own, or one that Vite transforms. @param {Internal} project @param {string} id */
async function isFollowed(project, id) {
  if (!isAbsolute(id)) return !isBuiltin(id) && !/^(https?:|data:|\.|__vite-|vitest$)/.test(id)
  return !id.includes('/node_modules/') || !(await adapter.isExternal(project, id))
}

/** The `__mocks__` files that may stand in for mocked modules. @param {Internal} project @param {string[]} specifiers @param {(string | undefined)[]} ids */
function mockFiles(project, specifiers, ids) {
  const extensions = ['', '.ts', '.js', '.tsx', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '/index.ts', '/index.js']
  return specifiers.flatMap((specifier, at) => {
    const id = fileOf(ids[at] ?? '')
    const inProject = isAbsolute(id) && !id.includes('/node_modules/')
    if (inProject) return [posix.join(posix.dirname(id), '__mocks__', posix.basename(id))]
    return extensions.map((extension) => posix.join(project.config.root, '__mocks__', specifier.replace(/^node:/, '') + extension))
  }).filter((file) => {
    addInput(`exists:${file}`)
    return /\.\w+$/.test(file) && existsSync(file)
  })
}

/** The files other than its own that a module's source map leads to. @param {string} file @param {Internal} map */
function otherSources(file, map) {
  if (!isAbsolute(file)) return []
  return /** @type {string[]} */ (map?.sources ?? []).filter(Boolean)
    .map((source) => fileOf(source.startsWith('file:') ? slash(fileURLToPath(source)) : isAbsolute(source) ? slash(source) : posix.join(posix.dirname(file), source)))
    .filter((source) => source !== file)
}

/** @param {{ keys: string[] }} params */
export async function describeModules({ keys }) {
  await Promise.all(keys.map(async (key) => {
    const { project, environment, id } = parseKey(key)
    unsent.add((await moduleOf(project, environment, id)).facts)
  }))
}

/**
 * The outlines of modules, by the digest of their code. A module whose hits cannot be moved has none.
 * @param {{ keys: string[], compile: boolean }} params `compile` also leaves out code that V8 would refuse
 */
export async function outlineModules({ keys, compile }) {
  /** @type {Record<string, object>} */
  const outlines = {}
  for (const key of keys) {
    const { project, environment, id } = parseKey(key)
    const { facts, text, salt } = await moduleOf(project, environment, id)
    const counters = countersOf(project.vite.environments[environment].pluginContainer, id)
    if (!facts.code || !(counters || adapter.rangesCanMove())) continue
    try {
      if (compile) void new Script(`'use strict';async ()=>{{${text.replace(/^#!/, '//')}\n}}`)
      outlines[facts.code] = counters ? outline(counters.text, counterMarks(counters), salt) : outline(text, () => '', salt)
    } catch {
      // The tests that load it will run, and show the error.
    }
  }
  return outlines
}

/** @param {{ files: string[] }} params */
export function invalidate({ files }) {
  for (const file of files) {
    state.vitest.invalidateFile(file)
    known.delete(file)
    forgetInputs(file)
  }
}
