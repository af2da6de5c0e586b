// The project's own code that runs when Vitest closes, and may set the exit code then: a plugin's last hooks, and what
// was handed to onClose or listens for the end of the process.
import * as adapter from './adapter.mjs'
import { takeExitCode, thrownBy } from './exit.mjs'
import { forgetOutput } from './logs.mjs'
import { describeError } from './results.mjs'
import { isProjectScript, scriptsOf } from './scripts.mjs'
import { callSites, packagesOf, PROJECT, spy } from './spy.mjs'
import { state } from './state.mjs'

/** @import { Internal } from './state.mjs' */

const EVENTS = ['beforeExit', 'exit']
const TOOLCHAIN_PLUGIN = /^(vite|vitest|builtin)(:|$)/

/** @type {Set<Function>} */
const ownListeners = new Set()
/** Whether the project wrote each hook that has been looked at. @type {Map<Function, boolean>} */
const isOwnHook = new Map()

export function watchExitListeners() {
  for (const name of ['on', 'once', 'addListener', 'prependListener']) {
    spy(process, name, ([event, listener]) => {
      if (EVENTS.includes(event) && packagesOf(callSites(8))[0] === PROJECT) ownListeners.add(listener)
    })
  }
}

const liveListeners = () =>
  EVENTS.flatMap((event) => /** @type {NodeJS.EventEmitter} */ (process).listeners(event)).filter((each) =>
    ownListeners.has(each),
  )

export function hasClosingCode() {
  if (!state.vitest) return false
  const hooks = adapter
    .allProjects()
    .flatMap((project) => /** @type {Internal[]} */ (project.vite.config.plugins))
    .filter(({ name }) => !TOOLCHAIN_PLUGIN.test(name))
    .flatMap(({ buildEnd, closeBundle }) => [buildEnd, closeBundle].map((hook) => hook?.handler ?? hook))
    .concat(adapter.closeCallbacks())
    .filter((hook) => typeof hook === 'function')
  const unknown = hooks.filter((hook) => !isOwnHook.has(hook))
  if (unknown.length) scriptsOf(unknown).forEach((url, at) => isOwnHook.set(unknown[at], isProjectScript(url)))
  return liveListeners().length > 0 || hooks.some((hook) => isOwnHook.get(hook))
}

/** Runs that code. The driver is of no use afterwards. */
export async function close() {
  forgetOutput()
  state.needsTeardown = false
  const thrown = await thrownBy(async () => {
    await state.vitest.close()
    for (const listener of liveListeners()) await listener.call(process, process.exitCode ?? 0)
  })
  return { errors: [...thrown, ...takeExitCode('Code that runs when Vitest closes')].map(describeError) }
}
