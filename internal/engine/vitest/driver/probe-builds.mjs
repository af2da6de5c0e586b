// Reports the builds of bundlers, which read files in native code. Only the main process needs it: in a worker, the
// bundler's add-on or process is an effect already.
import Module from 'node:module'
import { callSites, spy, wrap } from './spy.mjs'

/** @import { Report } from './probes.mjs' */

const ESBUILD = /[\\/]node_modules[\\/]esbuild(-wasm)?[\\/]lib[\\/]main\.js$/

/** @param {Report} report */
export function probeBuilds(report) {
  // Not around `load`, which has noted the exports for `import` by the time it returns.
  wrap(Module.prototype, '_compile', (call, args, module) => {
    const result = call(args)
    if (ESBUILD.test(args[1])) {
      // Its exports are getters that cannot be replaced.
      const exports = (module.exports = Object.defineProperty({ ...module.exports }, '__esModule', { value: true }))
      for (const name of ['build', 'buildSync', 'context']) spy(exports, name, () => report('build', 'esbuild'))
      exports.default = exports
    }
    return result
  })
  wrap(process, 'dlopen', (call, args) => {
    const result = call(args)
    spy(args[0].exports, 'BindingBundler', () => report('build', 'Rolldown'))
    return result
  })
}

/**
 * Whether a read of a variable is Vite's resolving a config, with which each of its builds and servers begins. Its
 * exports cannot be hooked.
 * @param {string} name
 */
export function beginsViteBuild(name) {
  const site = name === 'NODE_ENV' ? callSites(8)[0] : undefined
  return (
    site?.getFunctionName() === 'resolveConfig' && /[\\/](rolldown-)?vite[\\/]dist[\\/]/.test(site.getFileName() ?? '')
  )
}
