// A pack holds what a worker found out while it loaded installed modules, so that the next need not find it out
// again: where each import led, and the compiled code of CommonJS files. It is a few files, written once.
//
// Code counts only for the text that it was made from, and an import only while its files, their package.json and the
// folders that it searched are untouched. The pack's name, which Go chooses, stands for this Node and this install, so
// that an outdated pack is not even read.
const { getBuiltinModule, pid } = process
const fs = getBuiltinModule('node:fs')
const { dirname } = getBuiltinModule('node:path')

// Taken before the probes are set: what is read here is no input of a test.
const { closeSync, existsSync, openSync, readdirSync, readSync, renameSync, statSync, unlinkSync, writeSync } = fs
const { parse, stringify } = JSON
const { now } = Date

const MOST_PARTS = 8
/** Fewer new entries than this are not worth a further part. */
const LEAST_NEW = 30
/** A file this young could change again, and keep its times. */
const SETTLING_MS = 2000
const HEAD_BYTES = 8
const PACKAGE = /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^.\\/][^\\/]*(?=[\\/]|$)/

/**
 * `files` has the path and the stamp of each file, and an import names files by their places there.
 * @typedef {object} Index
 * @property {[string, string][]} files
 * @property {Record<string, { result: any, files: number[] }>} imports
 * @property {Record<string, { at: number, length: number, sum: number }>} scripts
 */
/** @typedef {Index & { descriptor: number, start: number, holds: boolean[] }} Part */

/** The folder of the installed package that a path lies in. @param {string} path */
export const packageOf = (path) => PACKAGE.exec(path)?.[0]

/** @type {typeof import('node:zlib') | undefined} */
let zlib

/** Tells both other text and damaged code. @param {string} text @param {Uint8Array} code */
const checksum = (text, code) => (zlib ??= getBuiltinModule('node:zlib')).crc32(code, zlib.crc32(text))

/** @param {string} path */
function stampOf(path) {
  const { ino, size, mtimeMs, ctimeMs } = statSync(path, { throwIfNoEntry: false }) ?? {}
  return { stamp: `${ino} ${size} ${mtimeMs} ${ctimeMs}`, changed: ctimeMs ?? 0 }
}

/**
 * The package.json of a path's package, and any in the folders between the two.
 * @param {string} path @returns {string[]}
 */
function manifestsOver(path) {
  const [manifest, top = path] = [`${path}/package.json`, packageOf(path)]
  if (path === top) return [manifest]
  return [...(existsSync(manifest) ? [manifest] : []), ...manifestsOver(dirname(path))]
}

/** @param {number} descriptor @param {number} at @param {number} length */
function bytesAt(descriptor, at, length) {
  const bytes = Buffer.allocUnsafeSlow(length)
  return bytes.subarray(0, readSync(descriptor, bytes, 0, length, at))
}

/** @param {string} path @param {Uint8Array[]} chunks */
function write(path, chunks) {
  const descriptor = openSync(path, 'wx', 0o600)
  try {
    for (const chunk of chunks) writeSync(descriptor, chunk)
  } finally {
    closeSync(descriptor)
  }
}

export class Pack {
  /** @type {Part[]} */
  parts = []
  began = now()
  /** What this worker has learnt. @type {Map<string, { result: unknown, paths: string[] }>} */
  newImports = new Map()
  /** @type {Map<string, { text: string, script: import('node:vm').Script }>} */
  newScripts = new Map()
  /**
   * Whether this worker is the one that learns. That is not known until there is something to learn.
   * @type {boolean | undefined}
   */
  learns

  /**
   * @param {string} dir where the parts lie, among the cache's entries
   * @param {string} name what their names start with
   * @param {string} claim a file that only the worker which learns has made, and that holds its process id
   */
  constructor(dir, name, claim) {
    this.dir = dir
    this.name = name
    this.claim = claim
    const names = readdirSync(dir).filter((each) => each.startsWith(name))
    if (names.length >= MOST_PARTS) this.learns = false
    for (const each of names.toSorted().toReversed()) {
      try {
        const descriptor = openSync(`${dir}/${each}`, 'r')
        const length = parseInt(bytesAt(descriptor, 0, HEAD_BYTES).toString(), 16)
        const index = parse(bytesAt(descriptor, HEAD_BYTES, length).toString())
        this.parts.push({ ...index, descriptor, start: HEAD_BYTES + length, holds: [] })
      } catch {
        // It has been removed or damaged.
      }
    }
  }

  /** @param {Part} part @param {{ files: number[] } | undefined} entry */
  holds = (part, entry) =>
    entry?.files.every((at) => (part.holds[at] ??= stampOf(part.files[at][0]).stamp === part.files[at][1]))

  /** @param {string} key what was imported, how, and from which folder */
  resultOf(key) {
    return this.parts.find((part) => this.holds(part, part.imports[key]))?.imports[key].result
  }

  /** @param {string} file */
  hasCode = (file) => this.parts.some(({ scripts }) => scripts[file])

  /** @param {string} file @param {string} text */
  codeOf(file, text) {
    for (const { scripts, descriptor, start } of this.parts.filter((part) => part.scripts[file])) {
      const { at, length, sum } = scripts[file]
      const code = bytesAt(descriptor, start + at, length)
      if (checksum(text, code) === sum) return code
    }
    return undefined
  }

  /** One worker learns at a time, or all that start together would write the same part. */
  isLearning() {
    if (this.learns === undefined) {
      this.learns = false
      write(this.claim, [Buffer.from(String(pid))])
      this.learns = true
    }
    return this.learns
  }

  /** Adds a part. By now the scripts have run, so their code includes the functions that are compiled on first use. */
  save() {
    if (!this.learns) return
    this.learns = false
    try {
      if (this.newImports.size + this.newScripts.size >= LEAST_NEW) this.writePart()
    } finally {
      unlinkSync(this.claim)
    }
  }

  writePart() {
    /** @type {Index} */
    const index = { files: [], imports: {}, scripts: {} }
    /** @type {Map<string, number>} */
    const places = new Map()
    /** The places of files and of their packages' manifests, or none if one has not settled. @param {string[]} paths */
    const placesOf = (paths) => {
      const all = paths.flatMap((path) => [path, ...manifestsOver(path)])
      for (const path of all.filter((each) => !places.has(each))) {
        const { stamp, changed } = stampOf(path)
        places.set(path, changed < this.began - SETTLING_MS ? index.files.push([path, stamp]) - 1 : -1)
      }
      const files = [...new Set(all.map((path) => places.get(path) ?? -1))]
      return files.includes(-1) ? undefined : files
    }
    for (const [key, { result, paths }] of this.newImports) {
      const files = placesOf(paths)
      if (files) index.imports[key] = { result, files }
    }
    const chunks = []
    let at = 0
    for (const [file, { text, script }] of this.newScripts) {
      const code = script.createCachedData()
      index.scripts[file] = { at, length: code.length, sum: checksum(text, code) }
      at += code.length
      chunks.push(code)
    }
    if (Object.keys({ ...index.imports, ...index.scripts }).length < LEAST_NEW) return
    const head = Buffer.from(stringify(index))
    // The names are those of the cache package, which removes old entries and abandoned ones.
    const stamp = (BigInt(now()) * 1_000_000n).toString(16).padStart(16, '0') + pid
    const length = Buffer.from(head.length.toString(16).padStart(HEAD_BYTES, '0'))
    write(`${this.dir}/partial-${stamp}`, [length, head, ...chunks])
    renameSync(`${this.dir}/partial-${stamp}`, `${this.dir}/${this.name}${stamp}.results`)
  }
}
