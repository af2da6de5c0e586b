// Starts fork workers ahead of need, on cores that are idle, so that a test file does not wait for Node, Vitest and
// jsdom to load. Vitest is given one only in the place of a process that it would have started in the same way.
import childProcess from 'node:child_process'
import { readFileSync, rmSync } from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { availableParallelism } from 'node:os'
import { normalize } from 'node:path'
import { describeWorkers } from './adapter.mjs'
import { expectedLaunch, kindWithDom, workerModule } from './adapter-forks.mjs'
import { contentOf } from './probe-files.mjs'
import { spy, wrap } from './spy.mjs'
import { ownModule, slash, state, TRIAL_VARIABLE } from './state.mjs'
import { digest } from './syntax.mjs'

/** @import { ChildProcess } from 'node:child_process' */
/** @import { Launch } from './adapter-forks.mjs' */
/** @import { Internal } from './state.mjs' */
/** @typedef {{ recipe: string, env: NodeJS.ProcessEnv, dom: string, child: ChildProcess, ready: boolean }} Spare */

const CORES = availableParallelism()
/** The most that wait. Each takes about 50 MB, or 150 MB with jsdom. */
const [MOST, MOST_WITH_DOM, MOST_BETWEEN_QUESTIONS] = [24, 8, Math.min(CORES, 4)]
const LEAST_FREE_BYTES = 1 << 30
/** The variables that nothing reads while a worker loads, so that a spare can be given them later. */
const READ_LATE = /^(VITE_.*|BASE_URL|DEV|PROD|SSR|TINYPOOL_WORKER_ID)$/
/** The variables that name a file which Node reads when it starts. A global set-up may have written it since. */
const NAME_FILES = ['NODE_EXTRA_CA_CERTS', 'OPENSSL_CONF', 'SSL_CERT_FILE']
const DOM_ENVIRONMENTS = ['jsdom', 'happy-dom']

const { fork } = childProcess

/** @type {Spare[]} */
let spares = []
/** What the next workers are taken to be. @type {{ launch: Launch, dom: string, most: number } | undefined} */
let expected
/** How many more of them are wanted. */
let wanted = 0
/** Vitest's workers that are running. */
let working = 0
let isBetweenQuestions = false
let whileLoading = () => {}
/** The kinds of worker whose preloaded files Go looks at before each question. @type {Set<string>} */
const watchedKinds = new Set()
/** A process inherits this, and it cannot be read without being set. @type {unknown} */
let umask

/** All that a worker's start depends on. @param {Launch} launch */
function recipeOf({ entry, execArgv, env, serialization }) {
  // Windows takes a name in any case, and Vitest gives it each one twice.
  const canonical = (/** @type {string} */ name) => (process.platform === 'win32' ? name.toUpperCase() : name)
  const early = Object.keys(env).filter((name) => env[name] !== undefined && !READ_LATE.test(name))
  const pairs = new Set(early.map((name) => `${canonical(name)}=${env[name]}`).toSorted())
  const command = [normalize(entry), ...execArgv].map(slash)
  const files = NAME_FILES.map((name) => env[name] && digest(String(contentOf(env[name]))))
  return JSON.stringify([command, [...pairs], files, serialization, process.cwd(), umask, state.pack])
}

/** @param {(spare: Spare, at: number) => boolean} stays */
function keepOnly(stays) {
  const kept = spares.filter(stays)
  for (const spare of spares) if (!kept.includes(spare)) spare.child.kill('SIGKILL')
  spares = kept
  freeLearnersPlace()
}

/** Lets another worker add to the pack, unless a spare that still waits is to: see isLearning in pack.mjs. */
function freeLearnersPlace() {
  const claim = `${state.temp}/learning`
  try {
    const pid = Number(readFileSync(claim, 'utf8'))
    if (!spares.some(({ child }) => child.pid === pid)) rmSync(claim)
  } catch {
    // There is none.
  }
}

/** @param {Launch} launch @param {string} dom */
function startSpare(launch, dom) {
  const { entry, ...options } = launch
  const args = [entry, workerModule(), dom, kindWithDom(dom)]
  const child = fork(ownModule('spare.mjs'), args, { ...options, stdio: 'pipe' })
  const spare = { recipe: recipeOf(launch), env: launch.env, dom, child, ready: false }
  spares.push(spare)
  // Vitest must not get this message, if it has taken the process over by then.
  wrap(child, 'emit', (call, event) => {
    if (event[0] !== 'message' || event[1] !== 'vitest-mcp.ready') return call(event)
    spare.ready = true
    replenish()
  })
  // One that ends by itself would do so again.
  const giveUp = () => {
    if (spares.includes(spare)) [spares, wanted] = [spares.filter((each) => each !== spare), 0]
  }
  // Node holds messages back while nothing listens.
  child.on('message', () => {})
  child.on('error', giveUp).on('disconnect', giveUp)
}

function replenish() {
  const busy = () => spares.filter(({ ready }) => !ready).length + Math.max(working, isBetweenQuestions ? 0 : 1)
  const hasRoom = () => spares.length < MOST_BETWEEN_QUESTIONS || process.availableMemory() > LEAST_FREE_BYTES
  if (!expected) return
  const { launch, dom, most } = expected
  while (spares.length < Math.min(wanted, most) && busy() < CORES && hasRoom()) startSpare(launch, dom)
}

/** A spare for a launch of Vitest's, if there is one. @param {Launch} launch */
function adopt(launch) {
  const recipe = recipeOf(launch)
  const at = spares.findIndex((spare) => spare.recipe === recipe && spare.child.connected)
  if (at < 0) return undefined
  const [spare] = spares.splice(at, 1)
  const { child, env } = spare
  const late = Object.keys({ ...env, ...launch.env }).filter((name) => READ_LATE.test(name))
  child.send(Object.fromEntries(late.map((name) => [name, launch.env[name]?.toString() ?? null])))
  return spare
}

/** Has Vitest's calls of `fork` take spares. It must be called before Vitest is loaded. */
export function offerSpares() {
  spy(process, 'umask', ([mask]) => (umask = mask ?? umask))
  wrap(childProcess, 'fork', (call, args) => {
    const [entry, , options] = args
    const isExpected = expected && normalize(String(entry)) === expected.launch.entry && options?.env
    if (!isExpected || TRIAL_VARIABLE in options.env) return call(args)
    const { execArgv, env, serialization } = options
    const { child = call(args), ready = false } = adopt({ entry, execArgv, env, serialization }) ?? {}
    if (!ready) setImmediate(whileLoading)
    working++
    wanted = Math.max(wanted - 1, 0)
    child.once('exit', () => (working--, replenish()))
    // Vitest may be about to start another.
    setImmediate(replenish)
    return child
  })
  syncBuiltinESMExports()
}

/**
 * Says which workers come next. None is started for a project that is not recorded, since a change to what a waiting
 * worker has loaded would go unnoticed.
 * @param {Internal | undefined} project none before the config is loaded
 * @param {string} environment the test environment of all that come next, if they share one
 * @param {boolean} recorded
 * @returns {boolean} whether they can be spares
 */
export function expectWorkers(project, environment, recorded) {
  const isFork = !project || (project.config.pool === 'forks' && !project.config.browser?.enabled)
  const launch = recorded && isFork ? expectedLaunch(project) : undefined
  const dom = DOM_ENVIRONMENTS.includes(environment) ? environment : ''
  const sharesWorkers = project && !describeWorkers(project).isolated
  expected = launch && { launch, dom, most: sharesWorkers ? 1 : dom ? MOST_WITH_DOM : MOST }
  const recipe = launch && recipeOf(launch)
  keepOnly((spare) => spare.recipe === recipe && spare.dom === dom)
  return Boolean(launch)
}

/** Has `work` called when Vitest has taken a worker that is still loading. @param {() => void} work */
export const onWorkerLoading = (work) => void (whileLoading = work)

/** Starts spares for test files that may run soon. @param {{ count: number }} params */
export function wantSpares({ count }) {
  isBetweenQuestions = false
  wanted = Math.max(wanted, count)
  replenish()
}

/** Stops the spares that would go on loading though no test file needs them. @param {number} count test files */
export function limitSpares(count) {
  isBetweenQuestions = false
  wanted = count
  keepOnly(({ ready }, at) => ready || at < count)
}

/** @param {string[]} kinds */
export const noteWatchedKinds = (kinds) => kinds.forEach((kind) => watchedKinds.add(kind))

/** Has a few wait for the next question, if a change to the files that they hold would be noticed. */
export function prepareSpares() {
  const isWatched = expected?.dom ? watchedKinds.has(kindWithDom(expected.dom)) : watchedKinds.size > 0
  isBetweenQuestions = true
  wanted = isWatched ? MOST_BETWEEN_QUESTIONS : 0
  keepOnly((_, at) => at < wanted)
  replenish()
}
