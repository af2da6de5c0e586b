// Questions about a module that need its syntax tree, which Vite's parser gives.
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { extname } from 'node:path'
import { getOrMake, resolveFromVitest, state } from './state.mjs'

/** @import { Internal } from './state.mjs' */

/** Code without a match cannot load a module that Vite's graph lacks, and need not be parsed. */
const MAY_LOAD =
  /__vite_ssr_dynamic_import__\((?!"[^"]*"\))|\brequire\b|createRequire|\b(mock|import)\s*\(|\b(doMock|importActual|importMock)\b/
/** The methods of `vi` that load a module, other than `mock`, whose name is too common to tell by. */
const LOADERS = new Set(['doMock', 'importActual', 'importMock'])
const FUNCTIONS = new Set(['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression'])
const COMPONENTS = new Set(['.vue', '.svelte', '.astro', '.marko'])
/** The plugins that meet a component's markup only if no compiler has taken it. */
const PLAIN_PLUGINS = /^(vite:import-analysis|vitest:)/

/** @param {string} text */
export const digest = (text) => createHash('sha256').update(text).digest('hex').slice(0, 16)

/** @param {Internal} node @param {(node: Internal) => void} visit */
function walk(node, visit) {
  if (node.type) visit(node)
  for (const key in node) if (node[key] && typeof node[key] === 'object') walk(node[key], visit)
}

/** @param {Internal} node @returns {Internal} */
function unwrap(node) {
  if (node.type === 'SequenceExpression') return unwrap(node.expressions.at(-1))
  return node.type === 'ParenthesizedExpression' ? unwrap(node.expression) : node
}

/** @param {Internal} node @returns {string | undefined} */
function constantText(node) {
  if (node?.type === 'TemplateLiteral' && node.expressions.length === 0) return node.quasis[0].value.cooked
  return node?.type === 'Literal' && typeof node.value === 'string' ? node.value : undefined
}

/**
 * Whether a callee is a method of `vi`, which may be global, imported, a property of an import, or go by another name.
 * @param {Internal} callee
 */
const isMocker = ({ object, property }) =>
  LOADERS.has(property?.name) ||
  (property?.name === 'mock' && ['vi', 'vitest', 'jest'].includes(object.name ?? object.property?.name))

/**
 * The modules that code asks for by other means than `import`. `computed` is set if a name is not a constant.
 * @param {string} code
 */
export function hiddenLoads(code) {
  const found = {
    loaded: /** @type {string[]} */ ([]),
    required: /** @type {string[]} */ ([]),
    mocked: /** @type {string[]} */ ([]),
    computed: false,
  }
  if (!MAY_LOAD.test(code)) return found
  /** @type {{ argument: Internal, list: string[] }[]} */
  const calls = []
  /** @type {Map<string, { uses: number, text: string | undefined }>} */
  const names = new Map()
  const callees = new Set()
  const named = (/** @type {string} */ name) => getOrMake(names, name, () => ({ uses: 0, text: undefined }))
  walk(state.api.parseAst(code), (node) => {
    if (node.name === 'createRequire' || node.type === 'ImportExpression') found.computed = true
    // Under another name, `require` could be called with anything.
    const value = node.init ?? node.right ?? node.value
    if (value?.name === 'require' || node.arguments?.some((/** @type {Internal} */ each) => each.name === 'require'))
      found.computed = true
    if (LOADERS.has((node.property ?? node.key)?.name) && !callees.has(node)) found.computed = true
    if (node.type === 'Identifier') named(node.name).uses++
    if (node.type === 'VariableDeclarator' && node.id.name) named(node.id.name).text = constantText(node.init)
    if (node.type !== 'CallExpression') return
    const callee = unwrap(node.callee)
    const [argument] = node.arguments
    callees.add(callee)
    if (isMocker(callee)) calls.push({ argument, list: found.mocked })
    else if ((callee.name ?? callee.property?.name) === 'require') calls.push({ argument, list: found.required })
    // Vite's graph has the constant imports.
    else if (callee.name === '__vite_ssr_dynamic_import__' && argument?.type !== 'Literal')
      calls.push({ argument, list: found.loaded })
  })
  for (const { argument, list } of calls) {
    // `const name = 'x'; import(name)` hides a module from bundlers. With no other use of the name, it is as good as a
    // constant.
    const variable = names.get(argument?.name)
    const isPlain = variable?.uses === 1 + calls.filter((call) => call.argument?.name === argument?.name).length
    const specifier = constantText(argument) ?? (isPlain ? variable?.text : undefined)
    if (specifier === undefined) found.computed = true
    else list.push(specifier)
  }
  return found
}

/**
 * The first name that the pattern of outside calls finds in code, other than in a comment, a string or a method's head.
 * @param {string} code
 */
export function outsideCall(code) {
  const matches = Array.from(code.matchAll(state.outsideCall), ({ indices }) => indices?.slice(1).find(Boolean) ?? [])
  if (!matches.length) return undefined
  const [names, heads] = [new Set(), new Set()]
  walk(state.api.parseAst(code), (node) => {
    if (node.type === 'Identifier') names.add(node.start)
    if (node.key && FUNCTIONS.has(node.value?.type)) heads.add(node.key.start)
  })
  const call = matches.find(([start]) => names.has(start) && !heads.has(start))
  return call && code.slice(...call)
}

/**
 * A module's top level or a function's body, as the carry package reads it.
 * @typedef {object} Region
 * @property {number} start
 * @property {number} end
 * @property {string} shape a digest of its syntax, without positions, comments or the bodies of its functions
 * @property {number[]} anchors where its nodes start and end
 * @property {Region[]} bodies
 */

/**
 * @param {string} code
 * @param {(node: Internal, isBody: boolean) => string} markOf what else belongs to a node's shape
 * @param {string} salt what else belongs to the top level's shape
 */
export function outline(code, markOf, salt) {
  const top = region(state.api.parseAst(code), markOf, salt)
  return { ...top, start: 0, end: code.length, anchors: [0, code.length, ...top.anchors.slice(2)] }
}

/**
 * @param {Internal} root
 * @param {(node: Internal, isBody: boolean) => string} markOf
 * @param {string} shape
 * @returns {Region}
 */
function region(root, markOf, shape) {
  /** @type {number[]} */
  const anchors = []
  /** @type {Region[]} */
  const bodies = []
  /** @param {Internal} node */
  const visit = (node) => {
    if (node.type) {
      anchors.push(node.start, node.end)
      shape += markOf(node, false)
    }
    for (const key in node) {
      const value = node[key]
      if (key === 'start' || key === 'end' || key === 'range' || key === 'loc' || value === false) continue
      if (key === 'body' && FUNCTIONS.has(node.type)) {
        const body = unwrap(value)
        anchors.push(body.start, body.end)
        shape += `{${markOf(body, true)}}`
        bodies.push(region(body, markOf, ''))
      } else if (value && typeof value === 'object') {
        shape += `${key}(`
        visit(value)
        shape += ')'
      } else if (!(key === 'expression' && FUNCTIONS.has(node.type))) {
        shape += `${key}${value?.length}:${value}`
      }
    }
  }
  visit(root)
  return { start: root.start, end: root.end, shape: digest(shape), anchors, bodies }
}

/**
 * Whether a file is sound in the language that its extension names, whatever the config makes of it.
 * @param {string} file
 * @param {string} [refusedBy] the plugin whose transform threw, which alone can judge a component's markup
 */
export async function parsesAsWritten(file, refusedBy) {
  const extension = extname(file)
  const isComponent = COMPONENTS.has(extension)
  if (isComponent ? refusedBy && !PLAIN_PLUGINS.test(refusedBy) : !/^\.[cm]?[jt]sx?$/.test(extension)) return false
  const vite = await import(resolveFromVitest('vite'))
  const text = readFileSync(file, 'utf8')
  try {
    for (const { code, lang } of isComponent ? scriptsOf(text) : [{ code: text, lang: languageOf(extension) }]) {
      // A component's script may export what its markup declares.
      if (vite.rolldownVersion) vite.parseAst(code, { lang, showSemanticErrors: !isComponent })
      else await vite.transformWithEsbuild(code, `script.${lang}`, { tsconfigRaw: '{}' })
    }
    return true
  } catch {
    return false
  }
}

/** JSX is at home in any JavaScript, as Next.js and Babel have it. @param {string} extension */
const languageOf = (extension) => (extension.endsWith('tsx') ? 'tsx' : extension.endsWith('ts') ? 'ts' : 'jsx')

/** The scripts of a component, with Astro's front matter. @param {string} text */
function scriptsOf(text) {
  const [fenced = '', frontMatter = ''] = /^\s*---(.*?\n)---/s.exec(text) ?? []
  // Front matter may return from its top level. `throw` takes the same operands, and a module may do that.
  const code = frontMatter.replace(/\breturn\b(?=[ \t]*([;}\r\n])?)/g, (_, end) => (end ? 'throw 0' : 'throw'))
  const scripts = [{ code, lang: 'ts' }]
  const elements = /<!--.*?-->|<script\b((?:"[^"]*"|'[^']*'|[^"'>])*)(?<!\/)>(.*?)<\/script>/gs
  for (const [, attributes, content] of text.replace(fenced, '').matchAll(elements)) {
    if (content === undefined || /\btype=(?!["']?module)/.test(attributes)) continue
    scripts.push({ code: content, lang: /\blang=["']?[jt]sx/.test(attributes) ? 'tsx' : 'ts' })
  }
  return scripts
}
