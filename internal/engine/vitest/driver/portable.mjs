// Code may hold the checkout's path. Its digest and its positions are taken as if a stand-in were in that place, so
// that they hold in any checkout.

/** By spelling: see StandIns in the checkout package. @type {Map<string, string>} */
let standIns = new Map()
let spellings = /(?!)/g
let names = /(?!)/

/** @param {string[]} texts */
const anyOf = (texts) =>
  texts.map((text) => text.replace(/[^\w/-]/g, (char) => (char > '~' ? char : `\\${char}`))).join('|')

/** @param {[string, string][]} pairs @param {string[]} directories the names of the checkout's */
export function setCheckout(pairs, directories) {
  standIns = new Map(pairs)
  if (pairs.length) spellings = new RegExp(anyOf([...standIns.keys()]), 'g')
  names = new RegExp(`["'\`/\\\\](?:${anyOf(directories)})["'\`/\\\\$]`)
}

/** @param {string} code */
const withoutImports = (code) => code.replace(/import__\(["'][^"']*/g, '')

/** Whether portable code has the name of the checkout's directory as a string or in a path. @param {string} text */
export const namesCheckout = (text) => names.test(withoutImports(text))

/** Whether code has a path through node_modules, which a glob is not. @param {string} code */
export const namesPackages = (code) =>
  /node_modules[/\\][\w@.$\\]|\([^()[\]]*(?:\(\)[^()[\]]*)?node_modules/.test(withoutImports(code))

/** Whether code asks where it is, or for the working directory. @param {string} code */
export const usesLocation = (code) =>
  /\bcwd\b|__dirname|__filename|import[._]meta_*\.(?:url|dirname|filename)/.test(code)

/** Whether code takes the name of its own directory or of the working one. @param {string} code */
export const takesDirectoryName = (code) =>
  /basename\)?\(.{0,60}(?:cwd|dirname|root)|(?:cwd\(\)|dirname)\.split\(/i.test(code)

/**
 * @typedef {object} Portable
 * @property {string} text
 * @property {(at: number) => number} store turns a position in the real text into one in this
 * @property {(at: number) => number} restore does the reverse
 */

/** @param {string} real @returns {Portable} */
export function portable(real) {
  /** The end of each path in the real text, and by how much all that follows it has moved. @type {number[][]} */
  const shifts = []
  let moved = 0
  const text = real.replace(spellings, (spelling, at) => {
    const standIn = standIns.get(spelling) ?? spelling
    shifts.push([at + spelling.length, (moved += standIn.length - spelling.length)])
    return standIn
  })
  return {
    text,
    store: (at) => at + (shifts.findLast(([end]) => end <= at)?.[1] ?? 0),
    restore: (at) => at - (shifts.findLast(([end, by]) => end + by <= at)?.[1] ?? 0),
  }
}
