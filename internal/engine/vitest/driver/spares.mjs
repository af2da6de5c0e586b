// Starts fork workers ahead of need, so that a warm run does not wait for Node, Vitest and jsdom to load.
import { fork } from 'node:child_process'
import { availableParallelism } from 'node:os'
import { onForkStart } from './adapter.mjs'
import { environmentOf } from './modules.mjs'
import { ownModule, state, TRIAL_VARIABLE } from './state.mjs'

/** @import { ChildProcess } from 'node:child_process' */
/** @import { Internal } from './state.mjs' */

const MOST_SPARES = Math.min(availableParallelism(), 4)

/** @type {{ recipe: string, child: ChildProcess }[]} */
let spares = []
/**
 * How Vitest started its last worker.
 * @type {{ entrypoint: string, env: NodeJS.ProcessEnv, execArgv: string[] } | undefined}
 */
let last
let environment = 'node'
/** A waiting worker may hold only what recording keeps track of. */
let wanted = false

const recipe = () => JSON.stringify([last, environment, state.pack])

/**
 * @param {Internal} spec the first of a run, whose environment the others are taken to share
 * @param {boolean} recorded
 */
export function noteEnvironment(spec, recorded) {
  wanted = recorded
  environment = environmentOf(spec.project, spec.moduleId)
}

export function adoptSpares() {
  onForkStart(({ entrypoint, env, execArgv }) => {
    if (TRIAL_VARIABLE in env) return undefined
    last = { entrypoint, env, execArgv }
    const at = spares.findIndex((spare) => spare.recipe === recipe() && spare.child.connected)
    return at < 0 ? undefined : spares.splice(at, 1)[0].child
  })
}

export function prepareSpares() {
  if (!last || !wanted) return
  for (const spare of spares) if (spare.recipe !== recipe()) spare.child.kill('SIGKILL')
  spares = spares.filter((spare) => spare.recipe === recipe() && spare.child.connected)
  while (spares.length < MOST_SPARES) {
    const child = fork(ownModule('spare.mjs'), [last.entrypoint, environment], {
      env: last.env,
      execArgv: last.execArgv,
      stdio: 'pipe',
      serialization: 'advanced',
    })
    spares.push({ recipe: recipe(), child: child.on('error', () => {}) })
  }
}
