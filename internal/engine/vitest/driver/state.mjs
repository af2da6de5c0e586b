// What the driver's modules share: one Vitest instance, and the way back to Go.
import { createRequire } from 'node:module'
import { fileURLToPath, pathToFileURL } from 'node:url'

/**
 * A value of Vitest's or Vite's whose shape differs between majors, or is not public.
 * @typedef {any} Internal
 */

// Decided now, since a test may replace process.platform.
/** @type {(path: string) => string} */
export const slash = process.platform === 'win32' ? (path) => path.replaceAll('\\', '/') : String

export const state = {
  /** The driver's private directory, with forward slashes. */
  temp: slash(fileURLToPath(new URL('../..', import.meta.url))).slice(0, -1),
  /** Directories that Vitest makes for itself in the system's temp directory. @type {string[]} */
  vitestTemps: [],
  /** @type {(message: object) => void} */
  send: () => {},
  /** The exports of `vitest/node`. @type {Internal} */
  api: undefined,
  /** @type {Internal} */
  vitest: undefined,
  /** The directory of the vitest package. */
  install: '',
  major: 0,
  version: '',
  /** Set once a global set-up or a browser has started, which a kill would leave half done. */
  needsTeardown: false,
  /** Where the workers find the pack, as JSON. */
  pack: '',
  /** Matches a call of a global that reaches beyond the process. Go has the pattern. */
  outsideCall: /$^/dg,
}

/** The variable that tells a worker which tries mutants its number. */
export const TRIAL_VARIABLE = 'VITEST_MCP_TRIAL_WORKER'

/** @param {any} error */
export const messageOf = (error) => String(error?.message ?? error)

/** The file of a module id. @param {string} id */
export const fileOf = (id) => id.replace(/\?.*$/s, '')

/** The URL of a module as Vitest itself would find it. @param {string} specifier */
export const resolveFromVitest = (specifier) =>
  pathToFileURL(createRequire(`${state.install}/package.json`).resolve(specifier)).href

/** The path of one of the driver's own modules. @param {string} name */
export const ownModule = (name) => `${state.temp}/node_modules/vitest-mcp/${name}`

/** Whether `--require` takes an ES module, and prints no warning of it. */
export const canPreload =
  Boolean(process.features.require_module) && !/^(22\.12|23\.[0-4])\./.test(process.versions.node)

/** The flag that has Node run one of the driver's modules first. See preload.cjs. @param {string} name */
export const preloadFlag = (name) => `--require=${ownModule(name).replace(/mjs$/, 'cjs')}`

/**
 * @template K, V
 * @param {{ get(key: K): V | undefined, set(key: K, value: V): unknown }} map
 * @param {K} key
 * @param {() => V} make
 */
export function getOrMake(map, key, make) {
  let value = map.get(key)
  if (value === undefined) map.set(key, (value = make()))
  return value
}
