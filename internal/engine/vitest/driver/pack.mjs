// A pack holds what a worker found out while it loaded installed modules, so that the next need not find it out
// again: where each import led, and the text and compiled code of CommonJS files. It is a few files, written once.
//
// An entry counts only while its files, their package.json and the folders that an import searched are untouched. The
// pack's name, which Go chooses, stands for this Node and this install, so that an outdated pack is not even read.
const fs = process.getBuiltinModule('node:fs')

// Taken before the probes are set: what is read here is no input of a test.
const { closeSync, openSync, readdirSync, readSync, renameSync, statSync, unlinkSync, writeSync } = fs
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
 * `files` has the path and the stamp of each file, and an entry names files by their places there.
 * @typedef {object} Index
 * @property {[string, string][]} files
 * @property {Record<string, { result: any, files: number[] }>} imports
 * @property {Record<string, { files: number[], at: number, text: number, code: number, sum: number }>} scripts
 */
/** @typedef {Index & { descriptor: number, start: number, holds: boolean[] }} Part */

/** The folder of the installed package that a path lies in. @param {string} path */
export const packageOf = (path) => PACKAGE.exec(path)?.[0]

/** @param {Uint8Array} bytes */
const checksum = (bytes) => process.getBuiltinModule('node:zlib').crc32(bytes)

/** @param {string} path */
function stampOf(path) {
  const { ino, size, mtimeMs, ctimeMs } = statSync(path, { throwIfNoEntry: false }) ?? {}
  return { stamp: `${ino} ${size} ${mtimeMs} ${ctimeMs}`, changed: ctimeMs ?? 0 }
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
   * @param {string} claim a path that only the worker which learns has made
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

  /** Each is given out once: a test that loads a file again may have changed it. @param {string} file */
  takeScript(file) {
    const part = this.parts.find((each) => this.holds(each, each.scripts[file]))
    if (!part) return undefined
    const { at, text, code, sum } = part.scripts[file]
    for (const each of this.parts) delete each.scripts[file]
    const bytes = bytesAt(part.descriptor, part.start + at, code + text)
    if (checksum(bytes) !== sum) return undefined
    return { cachedData: bytes.subarray(0, code), text: bytes.toString('utf8', code) }
  }

  /** One worker learns at a time, or all that start together would write the same part. */
  isLearning() {
    if (this.learns === undefined) {
      this.learns = false
      write(this.claim, [])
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
      const all = paths.flatMap((path) => [path, `${packageOf(path) ?? path}/package.json`])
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
      const files = placesOf([file])
      if (!files) continue
      const code = script.createCachedData()
      const bytes = Buffer.concat([code, Buffer.from(text)])
      index.scripts[file] = { files, at, code: code.length, text: bytes.length - code.length, sum: checksum(bytes) }
      at += bytes.length
      chunks.push(bytes)
    }
    if (Object.keys({ ...index.imports, ...index.scripts }).length < LEAST_NEW) return
    const head = Buffer.from(stringify(index))
    // The names are those of the cache package, which removes old entries and abandoned ones.
    const stamp = (BigInt(now()) * 1_000_000n).toString(16).padStart(16, '0') + process.pid
    const length = Buffer.from(head.length.toString(16).padStart(HEAD_BYTES, '0'))
    write(`${this.dir}/partial-${stamp}`, [length, head, ...chunks])
    renameSync(`${this.dir}/partial-${stamp}`, `${this.dir}/${this.name}${stamp}.results`)
  }
}
