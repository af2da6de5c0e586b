// Node preloads this in a worker, which then takes installed modules from the pack. Whatever is not in the pack, or
// does not go as expected, is left to Node. The project's own files always are: code from a cache has no coverage.
import { Pack, packageOf } from './pack.mjs'

/** @import { Internal } from './state.mjs' */

// To import a built-in module as an ES module loads all that it could export, which takes longer than the rest.
const [fs, path, url, vm] = /** @type {Internal[]} */ (
  ['fs', 'path', 'url', 'vm'].map((name) => process.getBuiltinModule(name))
)
const Module = /** @type {Internal} */ (process.getBuiltinModule('node:module'))
const { _compile: compile } = Module.prototype
const { wrap } = Module
const [HEAD, TAIL] = Module.wrapper
const { existsSync } = fs
const { dirname } = path
const { fileURLToPath } = url

/**
 * Node warns of an `import()` in a script that is compiled here. Types in comments have many that never run.
 * @param {string} text
 */
const mayImport = (text) => /\bimport\s*\(/.test(text.replace(/^\s*\/\*\*[^]*?\*\//gm, ''))

/** @template T @param {() => T} work */
function attempt(work) {
  try {
    return work()
  } catch {
    return undefined
  }
}

/**
 * The folders whose coming, going or content decides where an import leads.
 * @param {string} request @param {string} from
 */
function foldersSearched(request, from) {
  const isPath = /^\.\.?([\\/]|$)/.test(request) || path.isAbsolute(request)
  if (isPath) return [dirname(path.resolve(dirname(from), request))]
  const name = request.split('/', request.startsWith('@') ? 2 : 1).join('/')
  /** @type {string[]} */
  const candidates = Module._nodeModulePaths(packageOf(from)).map((/** @type {string} */ dir) => path.join(dir, name))
  return candidates.slice(0, candidates.findIndex((each) => existsSync(each)) + 1)
}

/**
 * @param {Pack} pack @param {string} key @param {unknown} result @param {string} request
 * @param {string[]} files the importer and, unless it is built in, the imported file
 */
function learnImport(pack, key, result, request, files) {
  if (!pack.isLearning()) return
  const folders = files.length > 1 ? foldersSearched(request, files[0]) : []
  // Otherwise it was found in a way of its own, as through `imports` in a package.json or through NODE_PATH.
  if (folders.length || files.length === 1) pack.newImports.set(key, { result, paths: [...files, ...folders] })
}

/** @param {Pack} pack */
function resolveRequires(pack) {
  const { _resolveFilename: resolve, _extensions: extensions } = Module
  const knownExtensions = Object.keys(extensions).length
  Module._resolveFilename = function (/** @type {Internal[]} */ ...args) {
    const [request, parent, isMain, options] = args
    const from = parent?.filename
    const isUsual = !isMain && !options?.paths && Object.keys(extensions).length === knownExtensions
    if (!from || !isUsual || !packageOf(from)) return resolve.apply(this, args)
    const key = `require ${request}\0${dirname(from)}\0${[...(options?.conditions ?? [])]}`
    const known = attempt(() => pack.resultOf(key))
    if (known) return known
    const result = resolve.apply(this, args)
    if (packageOf(result)) attempt(() => learnImport(pack, key, result, request, [from, result]))
    return result
  }
}

/**
 * A hook changes the way of every `require` and `import`, so this one is gone before any test code runs.
 * @param {Pack} pack
 */
function resolveImports(pack) {
  const hooks = Module.registerHooks?.({
    resolve(/** @type {string} */ specifier, /** @type {Internal} */ context, /** @type {Function} */ next) {
      const { parentURL = '', conditions } = context
      if ('__vitest_worker__' in globalThis) hooks.deregister()
      if (![...conditions].includes('import') || !packageOf(parentURL)) return next(specifier, context)
      const key = `import ${specifier}\0${parentURL.slice(0, parentURL.lastIndexOf('/'))}`
      const known = attempt(() => pack.resultOf(key))
      if (known) return { ...known, shortCircuit: true }
      const found = next(specifier, context)
      attempt(() => {
        const urls = [parentURL, ...(found.url.startsWith('node:') ? [] : [found.url])]
        const paths = urls.map((each) => fileURLToPath(each))
        if (paths.every(packageOf)) learnImport(pack, key, { url: found.url, format: found.format }, specifier, paths)
      })
      return found
    },
  })
}

/** @param {string} text @param {string} filename @param {Buffer} [cachedData] @returns {import('node:vm').Script} */
const scriptOf = (text, filename, cachedData) =>
  new vm.Script(HEAD + text + TAIL, {
    filename,
    cachedData,
    columnOffset: -HEAD.length,
    importModuleDynamically: vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
  })

/** Runs a module as Node's own loader would. @param {Internal} module @param {import('node:vm').Script} script */
function run(module, script) {
  const { filename, exports } = module
  /** @param {string} id */
  function require(id) {
    return module.require(id)
  }
  /** @param {string} request @param {object} [options] */
  function resolve(request, options) {
    return Module.createRequire(filename).resolve(request, options)
  }
  resolve.paths = (/** @type {string} */ request) => Module._resolveLookupPaths(request, module)
  Object.assign(require, { resolve, main: process.mainModule, extensions: Module._extensions, cache: Module._cache })
  return script.runInThisContext().call(exports, exports, require, module, filename, dirname(filename))
}

/** @param {Pack} pack */
function loadScripts(pack) {
  const { '.js': load } = Module._extensions
  Module._extensions['.js'] = function (/** @type {Internal} */ module, /** @type {string} */ file) {
    // Tools that compile or rewire modules replace one of these.
    const isPlain =
      module._compile === compile && Module.wrap === wrap && Module.wrapper[0] === HEAD && !process.sourceMapsEnabled
    if (!isPlain || module.filename !== file || !packageOf(file)) return load.call(this, module, file)
    const known = attempt(() => pack.takeScript(file))
    if (known) return void run(module, scriptOf(known.text, file, known.cachedData))
    module._compile = (/** @type {Internal[]} */ ...args) => {
      delete module._compile
      const [text, , format = 'commonjs'] = args
      const canLearn = format === 'commonjs' && attempt(() => pack.isLearning()) && !mayImport(text)
      // Text that does not compile may be an ES module, or start with `#!`.
      const script = canLearn && attempt(() => scriptOf(text, file))
      if (!script) return compile.apply(module, args)
      pack.newScripts.set(file, { text, script })
      return run(module, script)
    }
    return load.call(this, module, file)
  }
}

const temp = fileURLToPath(new URL('../..', import.meta.url))
const at = process.execArgv.findIndex((flag) => flag.endsWith('/vitest-mcp/pack-loader.cjs'))
if (at >= 0) process.execArgv.splice(at, 1)

const pack = attempt(() => {
  const { dir, group } = JSON.parse(fs.readFileSync(`${temp}/pack.json`, 'utf8'))
  // Flags such as --conditions decide where an import leads.
  const flags = [...process.execArgv.filter((flag) => !flag.includes(path.basename(temp))), process.env.NODE_OPTIONS]
  const writer = [...flags.join()].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 2 ** 47, 0)
  return new Pack(dir, `${group}-${writer.toString(16)}-`, `${temp}/learning`)
})
if (pack) {
  resolveRequires(pack)
  resolveImports(pack)
  loadScripts(pack)
  Object.defineProperty(process, Symbol.for('vitest-mcp.savePack'), { value: () => attempt(() => pack.save()) })
}
