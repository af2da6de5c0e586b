// Reports the processes and threads that are started. Those that run this very Node can be followed: they are made to
// preload follower.mjs, and their effects then count as the test's own.
import childProcess from 'node:child_process'
import Module from 'node:module'
import workerThreads from 'node:worker_threads'
import { variables } from './probe-environment.mjs'
import { expectOthersLinks, pathOf } from './probe-files.mjs'
import { isThisNode } from './programs.mjs'
import { spy, wrap } from './spy.mjs'
import { canPreload, preloadFlag } from './state.mjs'

/** @import { Report } from './probes.mjs' */
/** @import { Start } from './programs.mjs' */

/** The name of a variable for a process, and of the environment data for a thread. */
const HANDOVER = 'VITEST_MCP_FOLLOWER'
/** Node's flags that make it read files in native code, run code in another thread, or refuse a preload. */
const UNFOLLOWED_FLAG = new RegExp(
  '(^|\\s)--(no-(experimental-)?require-module|(experimental-)?' +
    '(env-file|loader|(default-)?config-file|snapshot|run|test|watch|permission|localstorage|openssl|icu|frozen))',
)
/** The functions of `child_process` that wait for the end of a program. */
export const SYNCHRONOUS = ['spawnSync', 'execFileSync', 'execSync']

/** Whether the options of an asynchronous start are for git, which ends by itself. @param {any} options */
export const startsGit = ({ file, args, shell }) =>
  shell ? /^git [^&]*$/.test(args?.at(-1)) : /(^|[\\/])git(\.exe)?$/.test(file)

/** Takes a preload of ours out of the flags that a program sees, and hands on. @param {string} name */
export function hidePreload(name) {
  const at = process.execArgv.indexOf(preloadFlag(name))
  if (at >= 0) process.execArgv.splice(at, 1)
}

/** The file to which a follower adds its effects. The variables are left as the test set them. */
export function takeLog() {
  if (!workerThreads.isMainThread) return /** @type {string | undefined} */ (workerThreads.getEnvironmentData(HANDOVER))
  const { log, options } = JSON.parse(variables[HANDOVER] ?? '{}')
  delete variables[HANDOVER]
  if (options !== undefined) variables.NODE_OPTIONS = options
  else if (log) delete variables.NODE_OPTIONS
  return /** @type {string | undefined} */ (log)
}

/**
 * The program that a shell command starts. The rest of it may hold secrets, so after anything but plain assignments
 * the shell is named in its place.
 * @param {string} command
 */
const programOf = (command) => /^\s*(?:\w+=[\w./:@,+-]*\s+)*([\w./\\:@+-]+)(?:\s|$)/.exec(command)?.[1] ?? 'sh'

/**
 * Reports the start of a process, and returns the variables that make it a follower, if it can be one.
 * @param {Report} report @param {string | undefined} log @param {string} kind @param {Start} start
 */
function followProcess(report, log, kind, start) {
  const options = start.variable('NODE_OPTIONS')
  const flags = [options, start.file, ...start.args].join(' ')
  if (!log || UNFOLLOWED_FLAG.test(flags) || !isThisNode(start, report)) {
    return void report(kind, start.shell ? programOf(start.file) : start.file)
  }
  expectOthersLinks()
  return {
    NODE_OPTIONS: `${JSON.stringify(preloadFlag('follower.mjs'))} ${options ?? ''}`,
    [HANDOVER]: JSON.stringify({ log, options }),
  }
}

/** @param {Report} report @param {string | undefined} log */
function probeProcesses(report, log) {
  for (const name of SYNCHRONOUS) {
    wrap(childProcess, name, (call, given) => {
      const [file, ...rest] = given
      const args = rest.find(Array.isArray) ?? []
      const options = rest.find((each) => each && typeof each === 'object' && !Array.isArray(each)) ?? {}
      const env = options.env || process.env
      const shell = options.shell || name === 'execSync'
      const added = followProcess(report, log, 'command', {
        ...(shell ? { file: [file, ...args].join(' '), args: [], shell } : { file: String(file), args }),
        cwd: options.cwd,
        variable: (key) => env[key],
      })
      if (!added) return call(given)
      return call([file, ...(name === 'execSync' ? [] : [args]), { ...options, env: { __proto__: env, ...added } }])
    })
  }
  wrap(childProcess.ChildProcess.prototype, 'spawn', (call, given) => {
    const { file, args = [], cwd, envPairs = [], shell } = given[0] ?? {}
    /** @type {string[]} */
    const pairs = envPairs
    const added = followProcess(report, log, startsGit(given[0] ?? {}) ? 'command' : 'process', {
      ...(shell ? { file: args.at(-1), args: [], shell } : { file: String(file), args: args.slice(1) }),
      cwd,
      variable: (key) => pairs.find((pair) => pair.startsWith(`${key}=`))?.slice(key.length + 1),
    })
    if (!added) return call(given)
    const kept = pairs.filter((pair) => !pair.startsWith('NODE_OPTIONS='))
    return call([{ ...given[0], envPairs: [...kept, ...Object.entries(added).map((pair) => pair.join('='))] }])
  })
}

/** @param {Report} report @param {string | undefined} log */
function probeThreads(report, log) {
  wrap(workerThreads, 'Worker', (call, given) => {
    const [entry, options] = given
    const flags = options?.execArgv ?? process.execArgv
    if (log && Array.isArray(flags) && !UNFOLLOWED_FLAG.test(flags.join(' '))) {
      const path = options?.eval ? undefined : pathOf(entry)
      if (path) report('resolve', path, [], { importer: '', resolved: '' })
      expectOthersLinks()
      workerThreads.setEnvironmentData(HANDOVER, log)
      try {
        return call([entry, { ...options, execArgv: [preloadFlag('follower.mjs'), ...flags] }])
      } catch (error) {
        // A thread may inherit flags that it cannot be given.
        if (/** @type {any} */ (error)?.code !== 'ERR_WORKER_INVALID_EXEC_ARGV') throw error
      }
    }
    report('thread', '')
    return call(given)
  })
  // A loader's hooks run in a thread of Node's own.
  if (log) spy(Module, 'register', () => report('thread', ''))
}

/** @param {Report} report @param {string} [log] where followers write; without it, nothing is followed */
export function probeChildren(report, log) {
  probeProcesses(report, canPreload ? log : undefined)
  probeThreads(report, canPreload ? log : undefined)
}
