// Reports what SQLite, which works in native code, is asked to reach: for node:sqlite and for better-sqlite3.
import { existsSync } from 'node:fs'
import { pathOf, reportRead, reportWrite } from './probe-files.mjs'
import { PROJECT, spy, wrap } from './spy.mjs'

/** @import { Report } from './probes.mjs' */

const IN_MEMORY = /^(|:memory:|file::memory:.*|file:.*[?&]mode=memory(&.*)?)$/
const NAMES_A_FILE = /\battach\s+(database\b|['"?:@$(])|\bvacuum\b[^;]*\binto\b|\bload_extension\b/i
const MAY_READ_DATE = /\b(date|time|datetime|julianday|unixepoch|strftime|timediff)\s*\(|\bcurrent_(date|time)/i
const BETTER_SQLITE = /[\\/]node_modules[\\/]better-sqlite3[\\/]/
const exists = existsSync

/** @param {Report} report @param {any} name @param {boolean} readOnly */
function reportOpening(report, name, readOnly) {
  if (IN_MEMORY.test(String(name))) return
  const path = typeof name === 'string' && name.startsWith('file:') ? undefined : pathOf(name)
  if (!path) return report('database', '')
  for (const file of ['', '-wal', '-shm', '-journal'].map((suffix) => path + suffix)) {
    if (readOnly) reportRead(report, file.endsWith('-shm') ? 'check' : 'read', file)
    else if (!exists(file)) reportWrite(report, file, true)
  }
  if (!readOnly) report('database', path)
}

/** @param {Report} report @param {any} prototype that of a connection */
function probeStatements(report, prototype) {
  const onStatement = (/** @type {any[]} */ [sql]) => {
    if (NAMES_A_FILE.test(String(sql))) report('database', '')
    if (MAY_READ_DATE.test(String(sql))) report('clock', '', [PROJECT])
  }
  for (const name of ['exec', 'prepare']) spy(prototype, name, onStatement)
  for (const name of ['loadExtension', 'backup']) spy(prototype, name, () => report('database', ''))
  wrap(prototype, 'createTagStore', (call, args) => {
    const store = call(args)
    for (const name of ['all', 'get', 'iterate', 'run']) spy(store, name, onStatement)
    return store
  })
}

/**
 * A built-in module can be hooked only once it is loaded, of which some versions of Node warn.
 * @param {Report} report
 */
export function probeNodeSqlite(report) {
  const { emitWarning } = process
  process.emitWarning = () => {}
  const sqlite = /** @type {any} */ (process.getBuiltinModule('node:sqlite'))
  process.emitWarning = emitWarning
  if (!sqlite) return
  probeStatements(report, sqlite.DatabaseSync.prototype)
  spy(sqlite, 'DatabaseSync', ([name, options]) => reportOpening(report, name, Boolean(options?.readOnly)))
  spy(sqlite, 'backup', () => report('database', ''))
}

/**
 * Hooks an add-on that has just been loaded, if it is better-sqlite3's, and says whether it did.
 * @param {Report} report @param {string} file @param {any} addon its exports
 */
export function probeSqliteAddon(report, file, addon) {
  const prototype = BETTER_SQLITE.test(file) && addon?.Database?.prototype
  const isWritable = (/** @type {string} */ name) => Object.getOwnPropertyDescriptor(prototype, name)?.writable
  if (!prototype || !['exec', 'prepare', 'loadExtension', 'backup'].every(isWritable)) return false
  probeStatements(report, prototype)
  spy(addon, 'Database', ([name, , , readOnly]) => reportOpening(report, name, Boolean(readOnly)))
  return true
}
