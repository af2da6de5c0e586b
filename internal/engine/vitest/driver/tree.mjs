// The syntax trees of source as it is written. Package mutant says what to parse, and reads the answer.
import { createRequire } from 'node:module'
import { messageOf, resolveFromVitest, state } from './state.mjs'

/** @import { Internal } from './state.mjs' */

/** The properties that become a node's flags, from the lowest bit up. */
const FLAGS = ['computed', 'optional', 'declare']

/** Every coverage provider depends on magicast, and that on Babel's parser. Under pnpm only this way leads there. */
function loadParser() {
  const provider = resolveFromVitest(`@vitest/coverage-${state.vitest.config.coverage.provider}`)
  return createRequire(createRequire(provider).resolve('magicast'))('@babel/parser')
}

/** See Tree in package mutant. @param {Internal} program */
function flatten(program) {
  const words = new Map([['', 0]])
  /** @param {string} word */
  const indexOf = (word) => words.get(word) ?? words.set(word, words.size).size - 1
  /** @type {number[]} */
  const nodes = []
  // A long chain of operators is deeper than the call stack.
  const waiting = [{ node: program, field: '', parent: -1 }]
  for (let index = 0, next; (next = waiting.pop()); index++) {
    const { node, field, parent } = next
    const flags = FLAGS.reduce((sum, name, bit) => sum | (node[name] ? 1 << bit : 0), 0)
    const word = node.operator ?? node.kind ?? ''
    nodes.push(indexOf(node.type), indexOf(field), indexOf(word), flags, parent, node.start, node.end)
    const children = []
    for (const key of Object.keys(node)) {
      for (const child of Array.isArray(node[key]) ? node[key] : [node[key]]) {
        if (typeof child?.type === 'string') children.push({ node: child, field: key, parent: index })
      }
    }
    for (const child of children.toSorted((a, b) => b.node.start - a.node.start)) waiting.push(child)
  }
  return { words: [...words.keys()], nodes }
}

/**
 * The tree in the first dialect that fits, or else what is wrong in the first one.
 * @param {Internal} parser
 * @param {{ text: string, dialects: string[][] }} script
 */
export function treeOf(parser, { text, dialects }) {
  let failure
  for (const plugins of dialects) {
    try {
      const { program } = parser.parse(text, {
        plugins,
        sourceType: 'module',
        // Whether the code is sound is for the project's compiler to say: a component's script may export what only
        // its markup declares.
        errorRecovery: true,
        createParenthesizedExpressions: true,
        attachComment: false,
      })
      return flatten(program)
    } catch (error) {
      failure ??= /** @type {Internal} */ (error)
    }
  }
  return { error: messageOf(failure).replace(/ \(\d+:\d+\)$/, ''), errorAt: failure?.pos ?? 0 }
}

/** @param {{ scripts: { text: string, dialects: string[][] }[] }} params */
export function parseScripts({ scripts }) {
  const parser = loadParser()
  return scripts.map((script) => treeOf(parser, script))
}
