// The exit code, by which a reporter, a hook in the config or a global set-up fails a run.
import { recentOutput } from './logs.mjs'

export const exitProcess = process.exit.bind(process)

/** Thrown in the place of an exit, so that the code after it does not run. */
class Exit extends Error {}

/** Whether something has asked to end the process, which is then in no state to go on. */
export let exited = false
let onExit = () => {}

export function interceptExit() {
  process.exit = (code) => {
    if (code !== undefined) process.exitCode = code
    exited = true
    onExit()
    throw new Exit('process.exit() was called')
  }
  process.on('uncaughtException', (error) => {
    if (error instanceof Exit) return
    console.error(error)
    // Node would have ended the process with this code.
    process.exitCode = 1
    exited = true
    onExit()
  })
}

/**
 * Waits for work to end, or to exit the process, and returns what it threw.
 * @param {() => Promise<unknown>} work
 * @returns {Promise<unknown[]>}
 */
export function thrownBy(work) {
  return new Promise((resolve) => {
    onExit = () => resolve([])
    work().then(
      () => resolve([]),
      (error) => resolve(error instanceof Exit ? [] : [error]),
    )
  })
}

/** Clears the exit code, and returns an error if it was one of failure. */
export function takeExitCode(culprit = 'A reporter, a plugin or a hook in the config') {
  const code = Number(process.exitCode ?? 0)
  process.exitCode = undefined
  if (!code) return []
  return [
    { name: 'Error', type: 'Exit Code', message: `${culprit} set the exit code to ${code}.\n${recentOutput()}`.trim() },
  ]
}
