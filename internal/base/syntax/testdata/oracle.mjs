// Usage: node oracle.mjs < PATHS, in a folder that resolves @babel/parser.
// Prints, as a line of JSON for each file, what Babel's tokens and tree say that the package should find.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { extname, join } from 'node:path'

const { parse } = createRequire(join(process.cwd(), 'oracle.js'))('@babel/parser')
const [BLANK, CLOSING, DECLARATION, IMPORT, CODE] = [0, 1, 2, 3, 4]

function* walk(node, parent) {
  yield [node, parent]
  for (const child of Object.values(node).flat()) {
    if (typeof child?.type === 'string') yield* walk(child, node)
  }
}

function kindOf({ type }, text) {
  const kinds = { string: 'string', num: 'number', bigint: 'number', regexp: 'regexp', jsxName: 'word' }
  return kinds[type.label] ?? (/^[\p{ID_Start}_$\\]/u.test(text) ? 'word' : 'sign')
}

// Babel has several tokens for a stretch of a template, a private name and the name of a tag, and one for a text.
function tokensOf(ast, nodes, text) {
  const whole = new Map()
  for (const [node] of nodes) {
    if (node.type === 'TemplateElement') {
      whole.set(node.start - 1, [node.end + (node.tail ? 1 : 2), 'string'])
    } else if (/^(PrivateName|JSXMemberExpression|JSXNamespacedName)$/.test(node.type) && !whole.has(node.start)) {
      whole.set(node.start, [node.end, 'word'])
    }
  }
  const tokens = []
  for (const token of ast.tokens) {
    const { start, end, type } = token
    if (!type.label || start === end || start < tokens.at(-1)?.end || type.label === '#!...') continue
    if (type.label === 'jsxText') {
      for (const line of text.slice(start, end).matchAll(/\S([^\r\n]*\S)?/g)) {
        tokens.push({ start: start + line.index, end: start + line.index + line[0].length, kind: 'text' })
      }
    } else {
      const [last, kind] = whole.get(start) ?? [end, kindOf(token, text.slice(start, end))]
      tokens.push({ start, end: last, kind, sign: kind === 'sign' ? text.slice(start, end) : '' })
    }
  }
  return tokens
}

const isFunction = (node) => /Function(Declaration|Expression)$|Method$|^TSDeclareFunction$/.test(node.type)
const isType = (node) => /^TS(TypeAnnotation|TypeParameter|Interface|TypeAlias|IndexSig|NamespaceExp)/.test(node.type)

// Each node paints its text with a role, and the nodes inside it paint over that.
function paintRoles(nodes, text) {
  const roles = new Uint8Array(text.length).fill(CODE)
  for (const [node, parent] of nodes) {
    const start = parent?.declaration === node ? parent.start : node.start
    const paint = (role, from = start, to = node.end) => roles.fill(role, from, to)
    const afterDecorators = node.decorators?.at(-1)?.end ?? start
    if (parent && isFunction(parent) && parent.body === node) paint(CODE)
    if (/^(Import|ExportAll|ExportNamed)Declaration$/.test(node.type) && !node.declaration) {
      paint(IMPORT)
    } else if (node.type === 'TSImportEqualsDeclaration' && node.importKind === 'type') {
      paint(IMPORT)
    } else if (isType(node) || node.declare && !node.value) {
      paint(DECLARATION, afterDecorators)
    } else if (/^Class(Declaration|Expression)$/.test(node.type)) {
      if (roles[node.body.start] === CODE) paint(CODE, node.body.start)
      paint(DECLARATION, afterDecorators, node.body.start + 1)
    } else if (isFunction(node) && node.type !== 'ArrowFunctionExpression') {
      paint(DECLARATION, afterDecorators)
    } else if (node.type === 'ArrowFunctionExpression' && node.returnType) {
      paint(DECLARATION, node.returnType.end, text.indexOf('=>', node.returnType.end) + 2)
    } else if (/^Class\w*Property$/.test(node.type) && !node.value) {
      paint(DECLARATION, afterDecorators)
    } else if (/^TS(As|Satisfies)Expression$/.test(node.type)) {
      paint(DECLARATION, node.expression.end)
    } else if (node.type === 'TSTypeAssertion') {
      paint(DECLARATION, node.start, node.typeAnnotation.end)
    } else if (node.type.startsWith('JSXClosing') || node.expression?.type === 'JSXEmptyExpression') {
      paint(CLOSING)
    } else if (node.type.startsWith('JSXOpening')) {
      paint(CLOSING, node.selfClosing ? text.lastIndexOf('/', node.end - 1) : node.end - 1)
    }
    if (parent && isFunction(parent) && parent.body === node && node.type === 'BlockStatement') {
      paint(DECLARATION, node.start, node.start + 1)
    }
    if (/^TSTypeParameter(Declaration|Instantiation)$/.test(node.type)) paint(CLOSING, node.end - 1)
  }
  for (const [node] of nodes) {
    const types = node.typeParameters ?? node.typeArguments
    if (types && node.arguments?.length === 0) roles.fill(CLOSING, types.end, node.end)
  }
  return roles
}

function lineRoles(tokens, painted, text) {
  const lineOf = new Uint32Array(text.length + 1)
  for (const { index, 0: ending } of text.matchAll(/\r\n?|\n/g)) lineOf[index + ending.length] = 1
  for (let i = 1; i < lineOf.length; i++) lineOf[i] += lineOf[i - 1]
  const lines = Array.from({ length: lineOf.at(-1) + 1 }, () => BLANK)
  tokens.forEach(({ start, end, sign }, i) => {
    const before = tokens[i - 1]?.sign
    const closes = /^[)\]},;]$/.test(sign) || sign === '{' && before === '=>' || /^({|=>)$/.test(sign) && before === ')'
    text.slice(start, end).split(/\r\n?|\n/).forEach((part, later) => {
      const role = part.trim() === '' ? BLANK : closes || later && part.trim() === '`' ? CLOSING : painted[start]
      lines[lineOf[start] + later] = Math.max(lines[lineOf[start] + later], role)
    })
  })
  return lines.map((role) => ' }dic'[role]).join('')
}

function* extentsOf(nodes) {
  for (const [node] of nodes) {
    if (node.type === 'LogicalExpression' || node.type === 'ConditionalExpression') {
      yield [node.operator ?? '?', node.start, node.end]
    } else if (node.type === 'IfStatement') {
      yield ['then', node.consequent.start, node.consequent.end]
      if (node.alternate) yield ['else', node.alternate.start, node.alternate.end]
    } else if (isFunction(node) && node.body) {
      yield ['body', node.body.extra?.parenStart ?? node.body.start, node.end]
    }
  }
}

export function describe(text, extension) {
  const plugins = ['decorators-legacy', 'decoratorAutoAccessors', 'deprecatedImportAssert']
  if (extension.includes('ts')) plugins.push('typescript')
  if (!extension.endsWith('ts')) plugins.push('jsx')
  const ast = parse(text, { sourceType: 'module', plugins, tokens: true, errorRecovery: true, attachComment: false })
  const nodes = [...walk(ast.program)]
  const tokens = tokensOf(ast, nodes, text)
  const bytes = [0]
  for (const char of text) bytes.push(...Array(char.length).fill(bytes.at(-1) + Buffer.byteLength(char)))
  const spans = (list) => list.map(([name, from, to]) => `${bytes[from]}-${bytes[to]} ${name}`)
  const comments = [ast.program.interpreter ?? [], ast.comments].flat()
  return {
    tokens: spans(tokens.map(({ kind, start, end }) => [kind, start, end])),
    comments: spans(comments.map(({ start, end }) => ['comment', start, end])),
    extents: spans([...extentsOf(nodes)]).toSorted(),
    roles: lineRoles(tokens, paintRoles(nodes, text), text),
  }
}

if (process.argv[1] === import.meta.filename) {
  for (const path of readFileSync(0, 'utf8').split('\n')) {
    console.log(JSON.stringify({ path, ...describe(readFileSync(path, 'utf8'), extname(path)) }))
  }
}
