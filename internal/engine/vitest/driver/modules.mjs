// Facts about modules as the project's own plugins transform them: what they import, and a digest of their code.
import { existsSync, readFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { createRequire, isBuiltin } from 'node:module'
import { isAbsolute, posix } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { Script } from 'node:vm'
import * as adapter from './adapter-modules.mjs'
import { allProjects } from './adapter.mjs'
import { counterMarks, countersOf, isCounted } from './counters.mjs'
import { addEffect, forgetFile, observeFile } from './observer.mjs'
import { namesCheckout, namesPackages, portable, takesDirectoryName, usesLocation } from './portable.mjs'
import { fileOf, getOrMake, messageOf, slash, state } from './state.mjs'
import { digest, hiddenLoads, outline, outsideCall } from './syntax.mjs'

/** @import { Portable } from './portable.mjs' */
/** @import { Internal } from './state.mjs' */
/**
 * A project, a Vite environment and an id. Without an environment it stands for a test file's run, which imports the
 * file and all that runs before it.
 * @typedef {[string, string, string]} Key
 */
/**
 * @typedef {object} Facts see Module in the facts package
 * @property {Key} key
 * @property {string} file
 * @property {Key[]} imports
 * @property {string[]} [packages]
 * @property {string[]} [builtins]
 * @property {string[]} [unresolved]
 * @property {string} [code]
 * @property {boolean} [counted]
 * @property {string[]} [sources]
 * @property {boolean} [computed]
 * @property {boolean} [loadsLate]
 * @property {string} [outsideCall]
 * @property {boolean} [passesMeta]
 * @property {boolean} [usesLocation]
 * @property {boolean} [takesDirectoryName]
 * @property {boolean} [namesPackages]
 * @property {boolean} [namesCheckout]
 * @property {string} [fault]
 */
/**
 * `salt` is what decides the module's effect beside its text, and `length` that of its text with its source map.
 * @typedef {{ facts: Facts, text: string, stored: Portable, length: number, salt: string }} Module
 */

/** The environment of a module as the type checker sees it, with the imports that a transform would drop. */
const TYPES = 'types'
const IMPORT = /__vite_ssr_(?:dynamic_)?import__\(["']([^"']+)["']|getBuiltinModule(?:\?\.)?\(["']([^"']+)["']/g
const SEEMING_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]+)['"]/g
const SOURCE_MAP =
  /\/\/# sourceMappingSource=vite-[^]*$|\/\/# sourceMappingURL=data:application\/json[^,]+base64,[\w+/=]+$/gm

/** By file, then by key. @type {Map<string, Map<string, Promise<Module>>>} */
const known = new Map()
/** @type {Set<Facts>} */
const unsent = new Set()

export function takeNewModules() {
  const modules = [...unsent]
  unsent.clear()
  return modules
}

/** @param {Internal} project @param {string} environment @param {string} id @returns {Key} */
const keyOf = (project, environment, id) => [project.name, environment, id]

/** @param {Key} key */
const moduleAt = ([name, environment, id]) => moduleOf(state.vitest.getProjectByName(name), environment, id)

/** @param {Internal} project @param {string} environment @param {string} id */
export function moduleOf(project, environment, id) {
  const key = keyOf(project, environment, id)
  const file = fileOf(id)
  const describer = environment === TYPES ? describeTypes : environment ? describe : describeRun
  return getOrMake(
    getOrMake(known, file, () => new Map()),
    String(key),
    async () => {
      const {
        text = '',
        stored = portable(''),
        length = 0,
        salt = '',
        ...facts
      } = /** @type {Internal} */ (
        await observeFile(file, () =>
          describer(project, environment, id).catch((error) => describeFault(project, environment, id, error)),
        )
      )
      /** @type {Module} */
      const module = { text, stored, length, salt, facts: { key, file, ...facts } }
      unsent.add(module.facts)
      return module
    },
  )
}

/**
 * A module that a worker ran does transform, whatever an earlier try came to.
 * @param {Internal} project @param {string} environment @param {string} id
 */
export async function moduleThatRan(project, environment, id) {
  const { facts } = await moduleOf(project, environment, id)
  if (!facts.code) known.get(facts.file)?.delete(String(facts.key))
  return moduleOf(project, environment, id)
}

/** The name of the environment that a test file runs in. @param {Internal} project @param {string} file */
export function environmentOf(project, file) {
  // The run reports a test file that is gone.
  const text = existsSync(file) ? readFileSync(file, 'utf8') : ''
  return text.match(/@(?:vitest|jest)-environment\s+([\w-]+)\b/)?.[1] ?? project.config.environment
}

/**
 * The modules of a custom environment that Vite transforms. A worker loads them by a runner that keeps no account.
 * @param {Internal} project @param {string} name
 */
export async function environmentModules(project, name) {
  if (adapter.isBuiltInEnvironment(name)) return []
  const environment = adapter.mainEnvironment()
  const { pluginContainer } = project.vite.environments[environment]
  const entry = await pluginContainer.resolveId(isAbsolute(name) ? name : `vitest-environment-${name}`)
  const ids = new Set((await sortImports(project, [entry?.id ?? posix.join(project.config.root, name)])).modules)
  const found = []
  for (const id of ids) {
    const { facts } = await moduleOf(project, environment, id)
    for (const [, , imported] of facts.imports) ids.add(imported)
    found.push(facts)
  }
  return found
}

/** @param {Internal} project @returns {Key[]} */
export const globalSetupKeys = (project) =>
  project.config.globalSetup.map((/** @type {string} */ id) => keyOf(project, adapter.mainEnvironment(), id))

/** @param {Internal} project @param {string} _ @param {string} file */
async function describeRun(project, _, file) {
  const { setupFiles, snapshotSerializers, runner, snapshotEnvironment, diff } = project.config
  const environment = environmentOf(project, file)
  const inWorker = [file, ...setupFiles, ...snapshotSerializers, runner, snapshotEnvironment, diff, environment].filter(
    (id) => typeof id === 'string' && isAbsolute(id),
  )
  const imports = adapter
    .viteEnvironmentsOf(project, environment)
    .flatMap((name) => inWorker.map((id) => keyOf(project, name, id)))
  imports.push(...allProjects().flatMap(globalSetupKeys))
  return { imports, computed: !adapter.isBuiltInEnvironment(environment) }
}

/** @param {Internal} project @param {string} environment @param {string} id */
async function describe(project, environment, id) {
  const file = fileOf(id)
  const { moduleGraph, pluginContainer } = project.vite.environments[environment]
  const result = await adapter.transform(project, environment, id)
  const text = (result?.code ?? '').replace(SOURCE_MAP, '').trimEnd()
  const hidden = hiddenLoads(text)
  const resolve = async (/** @type {string} */ specifier) => (await pluginContainer.resolveId(specifier, id))?.id
  const [late, mocked] = await Promise.all([hidden.loaded, hidden.mocked].map((list) => Promise.all(list.map(resolve))))
  // A plugin may have `require` go through Vite.
  const required = await Promise.all(hidden.required.map(async (name) => resolveAsNode(name, file) ?? resolve(name)))
  const [asked, loaded] = [
    [...hidden.loaded, ...hidden.required],
    [...late, ...required],
  ]
  // Vite has a module that is a file's text import that file, though nothing runs it.
  const nodes = /[?&]raw\b/.test(id) ? [] : [...(moduleGraph.getModuleById(id)?.importedModules ?? [])]
  const mocks = [...mocked, ...mockFiles(project, hidden.mocked, mocked)]
  const named = Array.from(text.matchAll(IMPORT), (match) => match[1] ?? match[2])
  const notFound = asked.filter((_, at) => !loaded[at])
  const ids = [...nodes.map((node) => node.id ?? node.file), ...loaded, ...mocks, ...notFound].filter(Boolean)
  // Vite's graph lacks what it leaves to Node by name.
  const bare = named.filter(
    (name) =>
      isBuiltin(name) || (!nodes.some(({ url }) => name.endsWith(url.replace(/^\0/, ''))) && !/^[/.]/.test(name)),
  )
  const found = await Promise.all(bare.map(async (name) => (isBuiltin(name) ? name : ((await resolve(name)) ?? name))))
  const imported = await sortImports(project, [...ids, ...found, ...[...asked, ...hidden.mocked].filter(isBuiltin)])
  const counters = countersOf(pluginContainer, id)
  // The code that istanbul is given does not yet say what its imports resolve to, and no code says which Node loads.
  const salt = saltOf([[String(isCounted(file))], mocks, loaded, ...Object.values(imported).map(portableOrder)])
  const stored = portable(text)
  const code = counters ? counters.text + counters.layout : stored.text
  return {
    text,
    stored,
    length: result?.code.length ?? 0,
    salt,
    imports: imported.modules.map((each) => keyOf(project, environment, each)),
    packages: imported.packages,
    builtins: imported.builtins,
    unresolved: imported.unresolved,
    code: digest(salt + code),
    counted: isCounted(file),
    sources: otherSources(file, result?.map),
    computed: hidden.computed,
    loadsLate: loaded.length > 0,
    outsideCall: outsideCall(text),
    passesMeta: adapter.unwatchedMeta().test(text),
    usesLocation: usesLocation(text),
    takesDirectoryName: takesDirectoryName(text),
    namesPackages: !file.includes('/node_modules/') && namesPackages(text),
    namesCheckout: namesCheckout(stored.text),
  }
}

/** @param {(string | undefined)[][]} lists */
const saltOf = (lists) => portable(JSON.stringify(lists)).text

/** Ids in an order that does not depend on where the checkout lies. @param {string[]} ids */
const portableOrder = (ids) => ids.map((id) => portable(id).text).toSorted()

/** `require` knows nothing of Vite's aliases, and takes other exports. @param {string} name @param {string} file */
function resolveAsNode(name, file) {
  try {
    // From a path with forward slashes, Node on Windows does not find the package.json around the file.
    return slash(createRequire(pathToFileURL(file)).resolve(name))
  } catch {
    return undefined
  }
}

/** Sorts the ids of imports by who loads them. @param {Internal} project @param {string[]} ids */
async function sortImports(project, ids) {
  /** @type {Record<'modules' | 'packages' | 'builtins' | 'unresolved', string[]>} */
  const sorted = { modules: [], packages: [], builtins: [], unresolved: [] }
  for (const id of new Set(ids.map((each) => each.replace(/^__vite-browser-external:/, '')).toSorted())) {
    if (isBuiltin(id)) sorted.builtins.push(id.replace(/^node:/, ''))
    else if (/^(vitest$|data:|__vite-)/.test(id)) continue
    else if (/^(https?:|\.)/.test(id)) sorted.unresolved.push(id)
    else if (isAbsolute(id) && id.includes('/node_modules/') && (await adapter.isExternal(project, id)))
      sorted.packages.push(fileOf(id))
    else sorted.modules.push(id)
  }
  return sorted
}

/**
 * The project's files that a file's text seems to import, and the relative names that lead nowhere.
 * @param {Internal} project @param {string} environment @param {string} id
 */
async function seemingImports(project, environment, id) {
  const text = await readFile(fileOf(id), 'utf8').catch(() => '')
  const { pluginContainer } = project.vite.environments[environment]
  const names = Array.from(text.matchAll(SEEMING_IMPORT), ([, name]) => name)
  /** @type {(string | undefined)[]} */
  const ids = await Promise.all(
    names.map(async (name) => (await pluginContainer.resolveId(name, id).catch(() => undefined))?.id),
  )
  const files = /** @type {string[]} */ (
    ids.filter((found) => found && isAbsolute(found) && !found.includes('/node_modules/'))
  )
  return { files: [...new Set(files)], unresolved: names.filter((name, at) => !ids[at] && /^[.#~]|^@\//.test(name)) }
}

/** @param {Internal} project @param {string} _ @param {string} id */
async function describeTypes(project, _, id) {
  const { files, unresolved } = await seemingImports(project, 'ssr', id)
  return { imports: files.map((file) => keyOf(project, TYPES, file)), unresolved }
}

/**
 * What the text of a module that does not transform seems to import still counts: a typo in a test of the target, or on
 * the way to it, must fail the answer.
 * @param {Internal} project @param {string} environment @param {string} id @param {unknown} error
 */
async function describeFault(project, environment, id, error) {
  const fault = messageOf(error)
  // A name that no plugin loads is left to Node.
  if (!isAbsolute(id) && fault.includes('Failed to load url')) return { imports: [], unresolved: [id] }
  const { files } = environment ? await seemingImports(project, environment, id) : { files: [] }
  return { imports: files.map((file) => keyOf(project, environment, file)), fault }
}

/**
 * The `__mocks__` files that may stand in for mocked modules.
 * @param {Internal} project
 * @param {string[]} specifiers
 * @param {(string | undefined)[]} ids
 */
function mockFiles(project, specifiers, ids) {
  const extensions = ['', '.ts', '.js', '.tsx', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '/index.ts', '/index.js']
  return specifiers
    .flatMap((specifier, at) => {
      const id = fileOf(ids[at] ?? '')
      const inProject = isAbsolute(id) && !id.includes('/node_modules/')
      const beside = inProject ? [posix.join(posix.dirname(id), '__mocks__', posix.basename(id))] : []
      if (inProject && specifier.startsWith('.')) return beside
      // With deps.moduleDirectories, a package of the workspace counts as an installed one.
      const atRoot = posix.join(project.config.root, '__mocks__', specifier.replace(/^node:/, ''))
      return [...beside, ...extensions.map((extension) => atRoot + extension)]
    })
    .filter((file) => {
      addEffect({ kind: 'mock', target: file })
      return /\.\w+$/.test(file) && existsSync(file)
    })
}

/** The files other than its own that a module's source map leads to. @param {string} file @param {Internal} map */
function otherSources(file, map) {
  if (!isAbsolute(file)) return []
  return /** @type {string[]} */ (map?.sources ?? [])
    .filter(Boolean)
    .map((source) =>
      fileOf(
        source.startsWith('file:')
          ? slash(fileURLToPath(source))
          : isAbsolute(source)
            ? slash(source)
            : posix.join(posix.dirname(file), source),
      ),
    )
    .filter((source) => source !== file)
}

/** @param {{ keys: Key[] }} params */
export async function describeModules({ keys }) {
  // A plugin may serve a part of a file, or a virtual module, only once it has transformed the file.
  const isFile = (/** @type {Key} */ [, , id]) => isAbsolute(id) && !id.includes('?')
  for (const batch of [keys.filter(isFile), keys.filter((key) => !isFile(key))]) {
    for (const { facts } of await Promise.all(batch.map(moduleAt))) unsent.add(facts)
  }
}

/**
 * The outlines of modules, by the digest of their code. A module whose hits cannot be moved has none.
 * @param {{ keys: Key[], compile: boolean }} params `compile` also leaves out code that V8 would refuse
 */
export async function outlineModules({ keys, compile }) {
  /** @type {Record<string, object>} */
  const outlines = {}
  for (const key of keys) {
    const [name, environment, id] = key
    const { facts, text, stored, salt } = await moduleAt(key)
    const counters = countersOf(state.vitest.getProjectByName(name).vite.environments[environment].pluginContainer, id)
    if (!facts.code || !(counters || adapter.rangesCanMove())) continue
    try {
      if (compile) void new Script(`'use strict';async ()=>{{${text.replace(/^#!/, '//')}\n}}`)
      outlines[facts.code] = counters
        ? outline(counters.text, counterMarks(counters), salt)
        : outline(stored.text, () => '', salt)
    } catch {
      // The tests that load it will run, and show the error.
    }
  }
  return outlines
}

/** @param {string[]} files */
export function forgetTransforms(files) {
  for (const file of files) {
    state.vitest.invalidateFile(file)
    known.delete(file)
  }
}

/** @param {{ files: string[] }} params */
export function invalidate({ files }) {
  forgetTransforms(files)
  files.forEach(forgetFile)
}
