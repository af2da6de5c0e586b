// Reports what Node's own loader looks for, which it does in native code.
import Module, { isBuiltin } from 'node:module'
import { isAbsolute, join } from 'node:path'
import { callSites, wrap } from './spy.mjs'
import { slash } from './state.mjs'

/** @import { Report } from './probes.mjs' */

const IN_PACKAGE = /[\\/]node_modules[\\/](?!\.)/

/** @param {Report} report */
export function probeLoader(report) {
  wrap(Module, '_resolveFilename', (call, args) => {
    const [request, parent, , options] = args
    const from = parent?.filename
    if (!from || isBuiltin(request)) return call(args)
    // What a package finds by a name is among the loaded files, and what lies in it does not come and go.
    const isOfPackage = IN_PACKAGE.test(from) && !isAbsolute(request) && !options?.paths
    if (isOfPackage && request.startsWith('.')) return call(args)
    let resolved = ''
    try {
      return (resolved = call(args))
    } finally {
      const importers = options?.paths?.map((/** @type {string} */ dir) => join(dir, 'index.js')) ?? [from]
      for (const importer of isOfPackage && resolved ? [] : importers)
        report('resolve', request, [], { importer: slash(importer), resolved: slash(resolved) })
    }
  })
}

/**
 * Whether a read of a variable is the loader's, just after `import` has found no file at a path. It asks whether to
 * tell `node --watch`, and that is the only trace of the search.
 * @param {string} name
 */
export const followsMissedImport = (name) =>
  name === 'WATCH_REPORT_DEPENDENCIES' && callSites(8)[0]?.getFunctionName() === 'finalizeResolution'
