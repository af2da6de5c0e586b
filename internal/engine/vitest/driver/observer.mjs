// Sorts what the main process reads into inputs of one file's transform, of a listing, or of every test.
import { AsyncLocalStorage } from 'node:async_hooks'
import { existsSync } from 'node:fs'
import { Session } from 'node:inspector'
import { createRequire, isBuiltin } from 'node:module'
import { posix, isAbsolute } from 'node:path'
import { fileURLToPath } from 'node:url'
import { mainProcessModules } from './adapter.mjs'
import { callers, ESCAPES, installProbes } from './probes.mjs'
import { fileOf, getOrMake, slash, state } from './state.mjs'

/** @import { Internal } from './state.mjs' */
/** Inputs, each written `kind:name`. @typedef {Set<string>} Inputs */

/** Vitest, Vite and what they are made of. What these read is known from the facts that they report. */
const OWN = /\/node_modules\/(vitest-mcp|vite|vitest|vite-node|rolldown|rolldown-vite|rollup|esbuild|@vitest\/[^/]+|std-env|tiny(pool|rainbow|exec)|debug|obug|picocolors|supports-color|istanbul-[^/]+|test-exclude|v8-to-istanbul|ast-v8-to-istanbul|detect-libc|make-dir)\/(?!.*node_modules)/
const GLOBBER = /\/node_modules\/(fdir|tinyglobby)\//
/** These list every directory, but only to find tsconfig files. */
const CONFIG_FINDER = /\/node_modules\/(tsconfck|vite-tsconfig-paths)\//
/** What Vite and its plugins write for themselves, and the kernel's account of the machine. */
const SCRATCH = /^\/(proc|sys)\/|\/node_modules\/\.(vite|vite-temp|cache|tmp)(\/|$)|\.timestamp-[^/]+$/
const STACK_DEPTH = 14
/** Taken before the hooks are set. */
const exists = existsSync

/** @type {AsyncLocalStorage<{ file?: string, inputs: Inputs }>} */
const purpose = new AsyncLocalStorage()
/** @type {Map<string, Inputs>} */
const fileInputs = new Map()
/** What decided the imports that were resolved while tests ran, by importer; '' where that is unknown. @type {Map<string, Inputs>} */
export const runtimeLookups = new Map()
/** @type {Inputs} */
const setupInputs = new Set()
const news = { files: /** @type {Set<string>} */ (new Set()), setup: /** @type {string[]} */ ([]), untracked: '' }

/** @param {string} input */
export function addSetupInput(input) {
  if (!setupInputs.has(input)) news.setup.push(input)
  setupInputs.add(input)
}

/** @param {string} path */
const isScratch = (path) => SCRATCH.test(path) || [state.temp, ...state.vitestTemps].some((dir) => path.startsWith(dir))

/** Who asked: the first file that is not Node's, or 'loader' when Node is loading a module. */
function caller() {
  const file = callers(STACK_DEPTH).find((name) => !name.startsWith('node:') || name.startsWith('node:internal/modules/'))
  return file?.startsWith('node:') ? 'loader' : file
}

/** @param {string} kind @param {string} path */
function onRead(kind, path) {
  const input = `${kind}:${(path = slash(path))}`
  const current = purpose.getStore()
  if (path === current?.file || isScratch(path)) return
  if (current && !current.file) return void current.inputs.add(input)
  if (setupInputs.has(input)) return
  const by = caller() ?? ''
  if (by === 'loader') return void (kind === 'file' && !path.includes('/node_modules/') && addSetupInput(input))
  if (kind === 'dir' && CONFIG_FINDER.test(by)) return addSetupInput(`configs:${path}`)
  if (/\/\.env(\.[^/]*)?$/.test(path)) return addSetupInput(input)
  if (!OWN.test(by) && !(current && GLOBBER.test(by))) return addSetupInput(input)
  if (kind !== 'exists') current?.inputs.add(input)
}

/** @param {string} kind @param {string} name */
function onEnv(kind, name) {
  const input = `${kind}:${name}`
  if (setupInputs.has(input)) return
  // Vite's loadEnv hands the environment to whoever calls it, so every caller counts, down to the module loader.
  for (const file of callers(STACK_DEPTH)) {
    if (file.startsWith('node:internal/modules/')) return
    if (!file.startsWith('node:') && !OWN.test(file)) return addSetupInput(input)
  }
}

/** @param {keyof typeof ESCAPES} what */
function onEscape(what) {
  // Compilers come as add-ons and threads. Their input is the text that they are handed.
  if (what === 'addon' || what === 'thread' || OWN.test(caller() ?? '')) return
  news.untracked ||= `the config, a plugin or the global set-up ${ESCAPES[what]}`
}

export function observeMainProcess() {
  installProbes({ read: onRead, write: () => {}, env: onEnv, escape: onEscape })
}

/**
 * Runs a search of the file system, and tells what it looked at.
 * @template T
 * @param {() => Promise<T>} search
 */
export async function observeListing(search) {
  /** @type {Inputs} */
  const inputs = new Set()
  const found = await purpose.run({ inputs }, search)
  return { found, inputs: [...inputs] }
}

/** What the transform of a file depends on. @param {string} file */
export function inputsOf(file) {
  return getOrMake(fileInputs, file, () => {
    news.files.add(file)
    return new Set(isAbsolute(file) ? [`file:${file}`, `scope:${posix.dirname(file)}`] : [])
  })
}

/** @param {string} file */
export function forgetInputs(file) {
  fileInputs.delete(file)
  for (const lookups of runtimeLookups.values()) lookups.delete(`file:${file}`)
}

/**
 * The inputs that decide what a specifier resolves to.
 * @param {string} specifier
 * @param {string} importer
 * @param {string} resolved empty if nothing was found
 * @param {Internal} config
 */
function lookupInputs(specifier, importer, resolved, config) {
  const manifest = resolved.match(/^.*\/node_modules\/(@[^/]+\/)?[^/.][^/]*/)?.[0]
  if (manifest) return [`manifest:${manifest}/package.json`]
  const path = specifier.startsWith('file:') ? slash(fileURLToPath(specifier)) : specifier.replace(/^\/@fs\/(?=\w:)|^\/@fs/, '')
  const places = isAbsolute(resolved) ? [resolved] : []
  if (/^\.\.?(\/|$)/.test(path)) places.push(posix.join(importer ? posix.dirname(importer) : config.root, path))
  else if (isAbsolute(path)) places.push(...(resolved.startsWith(path) ? [path] : [path, posix.join(config.root, path)]))
  const stems = places.filter((place) => !isScratch(place)).map((place) => place.replace(/\/$/, ''))
    .flatMap((place) => [...(place === resolved ? [] : [place]), place.replace(/(?<=[^/])\.[^./]+$/, '')])
  // Vite tries the candidates of `paths` where no hook sees it.
  const named = config.resolve.tsconfigPaths && !/^[./\0]/.test(path) ? [`named:${posix.parse(path).name}`] : []
  // A linked package's manifest, or a directory's, lies above the file that it leads to.
  const scope = isAbsolute(resolved) && !isScratch(resolved) ? [`scope:${posix.dirname(resolved)}`] : []
  return [...stems.map((stem) => `stem:${stem}`), ...named, ...scope, ...(resolved ? [] : installedPackage(path, importer))]
}

/** A package that is there and does not resolve may lack an export, or a build. @param {string} specifier @param {string} importer */
function installedPackage(specifier, importer) {
  const name = specifier.match(/^(@[^/]+\/)?\w[^/:]*/)?.[0]
  const places = name && isAbsolute(importer) ? createRequire(importer).resolve.paths(name) ?? [] : []
  const found = places.map((dir) => `${slash(dir)}/${name}`).find((dir) => exists(dir))
  return found ? [`package:${found}`] : []
}

/** A test may catch the error of an import, and so depend on a module that it never loaded. @param {Internal} environment */
function observeFailures(environment) {
  const { transformRequest, moduleGraph } = environment
  environment.transformRequest = (/** @type {any[]} */ ...args) => transformRequest.apply(environment, args).catch(async (/** @type {unknown} */ error) => {
    const node = await moduleGraph.getModuleByUrl(args[0]).catch(() => undefined)
    const importers = node && isAbsolute(node.file ?? '') ? ['', ...[...node.importers].map((importer) => importer.file)] : []
    for (const importer of importers) getOrMake(runtimeLookups, importer, () => new Set()).add(`file:${node.file}`)
    throw error
  })
}

/** Attributes what happens during a module's load, transform and resolution to its file. @param {Internal} environment */
export function observeEnvironment(environment) {
  observeFailures(environment)
  const { pluginContainer: container, config } = environment
  const { load, transform, resolveId } = container
  container.load = (/** @type {any[]} */ ...args) => observeFor(fileOf(args[0]), () => load.apply(container, args))
  container.transform = (/** @type {any[]} */ ...args) => observeFor(fileOf(args[1]), () => transform.apply(container, args))
  container.resolveId = async (/** @type {any[]} */ ...args) => {
    let result
    try {
      return (result = await resolveId.apply(container, args))
    } finally {
      noteLookup(fileOf(args[0]), fileOf(args[1] ?? ''), fileOf(result?.id ?? ''), config)
    }
  }
}

/** @param {string} specifier @param {string} importer @param {string} resolved @param {Internal} config */
function noteLookup(specifier, importer, resolved, config) {
  const current = purpose.getStore()
  // A worker asks for most modules by the very path that their importer's transform resolved.
  const isExact = specifier.includes('/') && resolved.endsWith(specifier.replace(/^\/@fs/, ''))
  if (isBuiltin(specifier) || (isExact && !current)) return
  const inputs = current?.inputs ?? getOrMake(runtimeLookups, importer.endsWith('/index.html') ? '' : importer, () => new Set())
  for (const input of lookupInputs(specifier, importer, resolved, config)) inputs.add(input)
  if (current?.file) news.files.add(current.file)
}

/**
 * Attributes what `work` reads to a file.
 * @template T
 * @param {string} file
 * @param {() => T} work
 */
export function observeFor(file, work) {
  news.files.add(file)
  return purpose.run({ file, inputs: inputsOf(file) }, work)
}

/** Makes every script that Node itself has loaded into this process an input of every test. */
export function addLoadedScripts() {
  const paths = Object.keys(createRequire(import.meta.url).cache)
  const session = new Session()
  session.connect()
  session.on('Debugger.scriptParsed', ({ params }) => params.url.startsWith('file:') && paths.push(fileURLToPath(params.url)))
  session.post('Debugger.enable')
  session.disconnect()
  for (const path of paths.map(slash)) if (!isScratch(path)) addSetupInput(`file:${fileOf(path)}`)
}

/** Whether something was read between two requests. */
export const hasObservations = () => news.files.size + news.setup.length > 0

/** What was read since the last reply. */
export function takeObservations() {
  for (const id of mainProcessModules()) fileInputs.get(fileOf(id))?.forEach(addSetupInput)
  const files = Object.fromEntries([...news.files].filter((file) => !isScratch(file)).map((file) => [file, [...inputsOf(file)]]))
  news.files.clear()
  return { files, setup: news.setup.splice(0), untracked: news.untracked }
}

/** Adds to the inputs of the transform or the listing under way. @param {string} input */
export const addInput = (input) => purpose.getStore()?.inputs.add(input)
