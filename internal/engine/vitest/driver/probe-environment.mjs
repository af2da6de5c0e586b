// Reports what is read of the environment's variables and of the machine.
import os from 'node:os'
import { resolve } from 'node:path'
import v8 from 'node:v8'
import workerThreads from 'node:worker_threads'
import { callSites, packagesOf, spy, wrap } from './spy.mjs'

/** @import { Report } from './probes.mjs' */

/** The variables themselves, which can be read without a report. */
export const variables = process.env

const SPAWNER = 'node:child_process'
const LISTER_DEPTH = 20

/** Functions of `os` by the variables that they read in native code. */
const NATIVE_READS = { homedir: ['HOME', 'USERPROFILE'], tmpdir: ['TMPDIR', 'TMP', 'TEMP'] }
const MACHINE_FACTS = [
  'hostname',
  'userInfo',
  'cpus',
  'availableParallelism',
  'release',
  'version',
  'networkInterfaces',
]
/** These change by themselves, as the date does. */
const PASSING_FACTS = ['totalmem', 'freemem', 'loadavg', 'uptime']

/** Who lists or copies the variables. Node does that itself, to hand them to a process that it starts. */
function lister() {
  const sites = callSites(LISTER_DEPTH)
  return sites[0]?.getFileName() === SPAWNER ? [SPAWNER] : packagesOf(sites)
}

/**
 * A proxy that reports reads of variables.
 * @param {Record<string, any>} real @param {Report} report
 */
export function watchVariables(real, report) {
  /** The names that were listed, and have not been read since. Such a read may be only part of a copy. */
  let listed = new Set()
  const read = (/** @type {string | symbol} */ name) =>
    typeof name === 'string' && report('env', name, listed.delete(name) ? lister() : undefined)
  /** @type {Record<string, any>} */
  const watched = new Proxy(real, {
    get: (_, name) => (read(name), Reflect.get(real, name)),
    has: (_, name) => (read(name), name in real),
    set: (_, name, value, receiver) => Reflect.set(real, name, value, receiver === watched ? real : receiver),
    ownKeys() {
      report('envnames', '', lister())
      return [...(listed = new Set(Reflect.ownKeys(real)))]
    },
    getOwnPropertyDescriptor(_, name) {
      if (listed.has(name)) report('envnames', '', lister())
      else read(name)
      return Reflect.getOwnPropertyDescriptor(real, name)
    },
  })
  return watched
}

/**
 * A value in which `process.env`, at any depth, is replaced by a copy.
 * @param {any} value @param {Map<unknown, unknown>} copies @returns {any}
 */
function cloneable(value, copies) {
  if (copies.has(value)) return copies.get(value)
  const inner = (/** @type {unknown} */ each) => cloneable(each, copies)
  /** @type {any} */
  let copy
  if (value instanceof Map) {
    copies.set(value, (copy = new Map()))
    for (const [key, each] of value) copy.set(inner(key), inner(each))
  } else if (value instanceof Set) {
    copies.set(value, (copy = new Set()))
    for (const each of value) copy.add(inner(each))
  } else if (Array.isArray(value) || Object.prototype.toString.call(value) === '[object Object]') {
    copies.set(value, (copy = Array.isArray(value) ? [] : {}))
    for (const key of Object.keys(value)) copy[key] = inner(value[key])
  }
  return copy ?? value
}

/** V8 refuses to clone a proxy, so whatever clones is tried again with a copy in the place of ours. */
function allowCloning() {
  const watched = process.env
  const cloners = [
    [globalThis, 'structuredClone'],
    [v8, 'serialize'],
    [workerThreads, 'Worker'],
    [workerThreads.Worker.prototype, 'postMessage'],
    [workerThreads.MessagePort.prototype, 'postMessage'],
    [workerThreads.BroadcastChannel.prototype, 'postMessage'],
  ]
  for (const [owner, name] of cloners) {
    wrap(owner, String(name), (call, args) => {
      try {
        return call(args)
      } catch (error) {
        if (!String(/** @type {any} */ (error)?.message).includes('could not be cloned')) throw error
        return call(cloneable(args, new Map([[watched, { ...watched }]])))
      }
    })
  }
}

/** @param {Report} report */
export function probeEnvironment(report) {
  process.env = watchVariables(variables, report)
  allowCloning()
  for (const [name, names] of Object.entries(NATIVE_READS)) {
    spy(os, name, () => names.forEach((each) => report('env', each)))
  }
  spy(process, 'chdir', ([dir]) => typeof dir === 'string' && report('check', resolve(dir)))
  for (const name of MACHINE_FACTS) spy(os, name, () => report('machine', name))
  for (const name of ['getuid', 'geteuid', 'getgid', 'getegid']) spy(process, name, () => report('machine', name))
  for (const name of PASSING_FACTS) spy(os, name, () => report('clock', name))
}
