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
// Tests replace the global.
const { process: ownProcess } = globalThis
const { dirname } = path
const { fileURLToPath } = url

/** @param {string} request */
const isPath = (request) => /^\.\.?([\\/]|$)/.test(request) || path.isAbsolute(request)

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
  /** A folder of the name may have a package.json of its own, and a file beside it comes first. */
  const around = (/** @type {string} */ named) => [dirname(named), ...(existsSync(`${named}/`) ? [named] : [])]
  if (isPath(request)) return around(path.resolve(dirname(from), request))
  const name = request.split('/', request.startsWith('@') ? 2 : 1).join('/')
  /** @type {string[]} */
  const dirs = Module._nodeModulePaths(packageOf(from))
  const found = dirs.findIndex((dir) => existsSync(path.join(dir, name)))
  const packages = dirs.slice(0, found + 1).map((dir) => path.join(dir, name))
  return found < 0 || request === name ? packages : [...packages, ...around(path.join(dirs[found], request))]
}

/**
 * @param {Pack} pack @param {string} key @param {unknown} result @param {string} request
 * @param {string[]} files the importer and, unless it is built in, the imported file
 */
function learnImport(pack, key, result, request, files) {
  if (!pack.isLearning()) return
  const folders = files.length > 1 ? foldersSearched(request, files[0]) : []
  // Otherwise it was found in a way of its own, as through `imports` in a package.json or through NODE_PATH.
  if (!folders.length && files.length > 1) return
  pack.newImports.set(key, { result, paths: [...files, ...files.slice(1).map(dirname), ...folders] })
}

/** @param {Pack} pack */
function resolveRequires(pack) {
  const { _resolveFilename: resolve, _findPath: find, _resolveLookupPaths: lookupPaths } = Module
  Module._resolveFilename = function (/** @type {Internal[]} */ ...args) {
    const [request, parent, isMain, options] = args
    const from = parent?.filename
    const isPatched = Module._findPath !== find || Module._resolveLookupPaths !== lookupPaths
    const isUsual = !isMain && !options?.paths && !isPatched
    if (!from || !isUsual || !packageOf(from) || typeof request !== 'string') return resolve.apply(this, args)
    const settings = [Object.keys(Module._extensions), ...(options?.conditions ?? []), isPath(request) || parent.paths]
    const key = `require ${request}\0${dirname(from)}\0${settings}`
    const known = attempt(() => pack.resultOf(key))
    if (known) return known
    const result = resolve.apply(this, args)
    if (packageOf(result)) attempt(() => learnImport(pack, key, result, request, [from, result]))
    return result
  }
}

/**
 * A hook changes the way of every `import`, and slows every `require`. So this one serves Vitest's own modules, and is
 * gone before a DOM or any test code loads.
 * @param {Pack} pack
 */
function resolveImports(pack) {
  const hooks = Module.registerHooks?.({
    resolve(/** @type {string} */ specifier, /** @type {Internal} */ context, /** @type {Function} */ next) {
      const { parentURL = '', conditions } = context
      const isImport = [...conditions].includes('import')
      if ('__vitest_worker__' in globalThis || (!isImport && packageOf(parentURL))) hooks.deregister()
      if (!isImport || !packageOf(parentURL)) return next(specifier, context)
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

/** Node warns of the first `import()` in a script that is compiled here. This makes that one, unheard. */
function spendImportWarning() {
  const { emitWarning } = ownProcess
  ownProcess.emitWarning = () => {}
  scriptOf("import('node:path').catch(() => {})", `${temp}/import.js`).runInThisContext()()
  ownProcess.emitWarning = emitWarning
}

/**
 * A module's script, from the pack or to be added to it.
 * @param {Pack} pack @param {string} text @param {string} file
 */
function packedScript(pack, text, file) {
  const cachedData = pack.codeOf(file, text)
  if (cachedData) return scriptOf(text, file, cachedData)
  if (!pack.isLearning()) return undefined
  const script = scriptOf(text, file)
  pack.newScripts.set(file, { text, script })
  return script
}

/**
 * The call that runs a module's text, and what is to be done after it.
 * @param {Pack} pack @param {Internal} module @param {[string, string, string?]} args those of Node's `_compile`
 */
function planFor(pack, module, args) {
  const [text, file, format = 'commonjs'] = args
  // Text that does not compile may be an ES module, or start with `#!`.
  const script = format === 'commonjs' && attempt(() => packedScript(pack, text, file))
  if (!script) return { call: [compile, module, args] }
  // Only Node can make a module's `require`. Under one name, V8 compiles this text once.
  const require = compile.call(module, 'return require', 'require', format)
  // By this mark Node tells a cycle through an ES module.
  const running = Object.getOwnPropertySymbols(module).find(({ description }) => description === 'kIsExecuting')
  if (running) module[running] = true
  return {
    call: [script.runInThisContext(), module.exports, [module.exports, require, module, file, dirname(file)]],
    after: () => running && (module[running] = false),
  }
}

/** @param {Pack} pack */
function loadScripts(pack) {
  // Packages find out who requires them from the stack, so this must look like the function that it stands in for.
  const source =
    'return function _compile(...args) { const { call, after } = planFor(this, args); ' +
    'const result = apply(...call); after?.(); return result }'
  const make = vm.compileFunction(source, ['apply', 'planFor'], { filename: 'node:internal/modules/cjs/loader' })
  const compileFromPack = make(Reflect.apply, planFor.bind(undefined, pack))
  // Before Node 24, a stack finds this name only by looking for the function among the prototype's values.
  Object.defineProperty(compile, 'name', { value: '_compile' })
  // A getter chooses between the two, since it leaves no frame on the stack.
  Object.defineProperty(Module.prototype, '_compile', {
    get() {
      // Tools that rewire modules replace the wrapper.
      const isPlain = Module.wrap === wrap && Module.wrapper[0] === HEAD && Module.wrapper[1] === TAIL
      const file = isPlain && !ownProcess.sourceMapsEnabled && this?.filename
      const fits = file && packageOf(file) && (pack.hasCode(file) || pack.learns !== false)
      return fits ? compileFromPack : compile
    },
    set(value) {
      Object.defineProperty(this, '_compile', { value, writable: true, enumerable: true, configurable: true })
    },
  })
}

const temp = fileURLToPath(new URL('../..', import.meta.url))
const at = process.execArgv.findIndex((flag) => flag.endsWith('/vitest-mcp/pack-loader.cjs'))
if (at >= 0) process.execArgv.splice(at, 1)

const pack = attempt(() => {
  const { dir, group } = JSON.parse(fs.readFileSync(`${temp}/pack.json`, 'utf8'))
  // Flags such as --conditions decide where an import leads.
  const flags = process.execArgv.filter((flag) => !flag.includes(path.basename(temp)))
  flags.push(process.env.NODE_OPTIONS ?? '', process.env.NODE_PRESERVE_SYMLINKS ?? '')
  const hash = [...flags.join()].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 2 ** 47, 0)
  return new Pack(dir, `${group}-${hash.toString(16)}-`, `${temp}/learning`)
})
if (pack) {
  resolveRequires(pack)
  resolveImports(pack)
  // In Node 20, `import()` throws in a script that comes from cached code.
  if (parseInt(process.versions.node) >= 22) {
    spendImportWarning()
    loadScripts(pack)
  }
  Object.defineProperty(process, Symbol.for('vitest-mcp.savePack'), { value: () => attempt(() => pack.save()) })
}
