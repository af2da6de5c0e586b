// Builds src/ as an application would be, runs the builds instrumented, and writes their raw counts to .nyc_output.
const { mkdirSync, readdirSync, readFileSync, writeFileSync } = require('node:fs')
const { basename, resolve } = require('node:path')
const { runInNewContext } = require('node:vm')
const esbuild = require('esbuild')
const { createInstrumenter } = require('istanbul-lib-instrument')
const ts = require('typescript')

const sources = readdirSync('src')
  .filter((name) => /\.(ts|tsx|js)$/.test(name))
  .map((name) => `src/${name}`)

function compiled(source) {
  const compilerOptions = { target: 'es5', jsx: 'react', sourceMap: true, sourceRoot: '../src' }
  const out = ts.transpileModule(readFileSync(source, 'utf8'), { fileName: basename(source), compilerOptions })
  return { path: resolve('dist', `${basename(source)}.js`), code: out.outputText, map: out.sourceMapText }
}

function bundled(name, entries, minify) {
  const contents = entries.map((entry, i) => `import * as m${i} from './${entry}'; Object.assign(exports, m${i})`)
  writeFileSync(`${name}.js`, contents.join('\n').replaceAll('exports', 'api'))
  const options = { bundle: true, minify, sourcemap: 'external', write: false, outdir: 'dist', logLevel: 'error' }
  const [map, code] = esbuild.buildSync({ entryPoints: [`${name}.js`], ...options }).outputFiles
  return { path: code.path, code: code.text, map: map.text }
}

const builds = {
  compiled: () => sources.map(compiled),
  bundled: () => [bundled('app', sources, false)],
  overlapping: () => [bundled('app', sources, true), bundled('admin', sources.slice(0, 3), false)],
}[process.argv[2]]()

mkdirSync('.nyc_output')
for (const [shard, argument] of [1, []].entries()) {
  const coverage = {}
  for (const { path, code, map } of builds) {
    const api = {}
    const instrumented = createInstrumenter().instrumentSync(code, path, JSON.parse(map))
    runInNewContext(instrumented, { __coverage__: coverage, api, exports: api, require: () => ({}) })
    for (const exported of Object.values(api)) {
      try {
        exported(argument, argument)
      } catch {} // any counts will do
    }
  }
  writeFileSync(`.nyc_output/${shard}.json`, JSON.stringify(coverage))
}
