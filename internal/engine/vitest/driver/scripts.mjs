// Lists the scripts that Node has loaded.
import { Session } from 'node:inspector'
import Module from 'node:module'
import { fileURLToPath } from 'node:url'

/**
 * Calls `use` with a debugger on this thread, which answers at once, and the URLs of all scripts by their ids.
 * @template T
 * @param {(post: (method: string, params?: object) => any, urls: Map<string, string>) => T} use
 */
function withDebugger(use) {
  const session = new Session()
  /** @type {Map<string, string>} */
  const urls = new Map()
  session.connect()
  session.on('Debugger.scriptParsed', ({ params }) => urls.set(params.scriptId, params.url))
  try {
    session.post('Debugger.enable')
    return use((method, params) => ask(session, method, params), urls)
  } finally {
    session.disconnect()
  }
}

/** @param {Session} session one on its own thread @param {string} method @param {object} [params] @returns {any} */
export function ask(session, method, params) {
  let answer
  session.post(method, params, (error, result) => (answer = error ?? result))
  return answer
}

/** The files that `require` has loaded. @returns {string[]} */
export const requiredFiles = () => Object.keys(/** @type {any} */ (Module)._cache)

/** The files of all modules. To list the ES modules among them takes tens of milliseconds. */
export function loadedFiles() {
  const urls = withDebugger((_, byId) => [...byId.values()].filter((url) => url.startsWith('file:')))
  return [...requiredFiles(), ...urls.map((url) => fileURLToPath(url))]
}

/** Vite runs a config from node_modules/.vite-temp. @param {string} url */
export const isProjectScript = (url) => url !== '' && !/\/node_modules\/(?!\.vite-temp\/)/.test(url)

/** The URLs of the scripts that define functions. @param {Function[]} functions @returns {string[]} */
export function scriptsOf(functions) {
  const key = Symbol.for('vitest-mcp.function')
  const globals = /** @type {any} */ (globalThis)
  return withDebugger((post, urls) =>
    functions.map((each) => {
      globals[key] = each
      const { objectId } = post('Runtime.evaluate', {
        expression: "globalThis[Symbol.for('vitest-mcp.function')]",
      }).result
      delete globals[key]
      /** @type {any[]} */
      const internals = post('Runtime.getProperties', { objectId, ownProperties: true }).internalProperties ?? []
      return urls.get(internals.find(({ name }) => name === '[[FunctionLocation]]')?.value.value.scriptId) ?? ''
    }),
  )
}
