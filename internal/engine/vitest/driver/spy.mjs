// Hooks on functions, and who called them.

const { apply, construct } = Reflect
const PROBE =
  /\/vitest-mcp\/(spy|probes|probe-\w+|programs|commands|writes|observer|watcher|recorder|closing|pack-loader)\.mjs$/
const PACKAGE = /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\//

/** Stands for code that is in no installed package. */
export const PROJECT = '.'
const LOADER = 'node:loader'

/**
 * Puts `around` in the way of every call of `owner[name]`. A proxy keeps the function's properties and name.
 * @param {any} owner
 * @param {string} name
 * @param {(call: (args: any[]) => any, args: any[], self: any) => any} around
 */
export function wrap(owner, name, around) {
  if (typeof owner?.[name] !== 'function') return
  owner[name] = new Proxy(owner[name], {
    apply: (target, self, args) => around((given) => apply(target, self, given), args, self),
    construct: (target, args, newTarget) => around((given) => construct(target, given, newTarget), args, undefined),
  })
}

/**
 * Calls `before` ahead of every call of `owner[name]`.
 * @param {any} owner
 * @param {string} name
 * @param {(args: any[], self: any) => void} before
 */
export function spy(owner, name, before) {
  wrap(owner, name, (call, args, self) => (before(args, self), call(args)))
}

/** @param {NodeJS.CallSite} site */
const fileOfSite = (site) => site.getFileName()?.replaceAll('\\', '/') ?? ''

/**
 * The calls that led here, innermost first, without the probes themselves.
 * @param {number} depth
 * @returns {NodeJS.CallSite[]}
 */
export function callSites(depth) {
  const { prepareStackTrace, stackTraceLimit } = Error
  Error.prepareStackTrace = (_, sites) => sites
  Error.stackTraceLimit = depth
  const sites = new Error().stack
  Object.assign(Error, { prepareStackTrace, stackTraceLimit })
  // While V8 is preparing another stack, it gives this one as text.
  return Array.isArray(sites) ? sites.filter((site) => !PROBE.test(fileOfSite(site))) : []
}

/**
 * The packages that calls lie in, each once. The list ends where Node's loader began to run a module.
 * @param {NodeJS.CallSite[]} sites
 */
export function packagesOf(sites) {
  /** @type {Set<string>} */
  const packages = new Set()
  for (const file of sites.map(fileOfSite)) {
    if (file.startsWith('node:internal/modules/')) return [...packages, LOADER]
    if (!file || file.startsWith('node:')) continue
    const name = PACKAGE.exec(file)?.[1]
    // Vite runs a config from node_modules/.vite-temp.
    packages.add(name && !name.startsWith('.') ? name : PROJECT)
  }
  return [...packages]
}
