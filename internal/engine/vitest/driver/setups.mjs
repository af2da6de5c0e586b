// Runs global set-ups and their teardowns on request, so that Go can look at the project in between.
import * as adapter from './adapter.mjs'
import { exited, takeExitCode, thrownBy } from './exit.mjs'
import { forgetOutput } from './logs.mjs'
import { forgetGlobalSetup, observeGlobalSetup, reportLoadedScripts } from './observer.mjs'
import { variables } from './probe-environment.mjs'
import { describeError } from './results.mjs'
import { state } from './state.mjs'
import { currentYields, noteAlterations } from './yields.mjs'

/** @import { Internal } from './state.mjs' */

/**
 * The set-ups that are up, by owner, with what each registered through onTestsRerun.
 * @type {Map<string, Function[]>}
 */
const up = new Map()
/** Undoes what the set-ups left in this process. @type {(() => void) | undefined} */
let restore

/** The root project is '', whatever its name. @param {Internal} project @returns {string} */
export const ownerOf = (project) => (project === state.vitest.getRootProject() ? '' : project.name)

/** @param {string} owner */
const projectOf = (owner) => (owner ? state.vitest.getProjectByName(owner) : state.vitest.getRootProject())

function snapshotProcess() {
  const before = { ...variables }
  const restoreProvided = adapter.snapshotProvided()
  return () => {
    for (const name of Object.keys(variables)) if (!(name in before)) delete variables[name]
    Object.assign(variables, before)
    restoreProvided()
    adapter.forgetMainProcessModules()
  }
}

/** @param {unknown[]} thrown @param {string} type */
const described = (thrown, type) => thrown.map((error) => ({ ...describeError(error), kind: type }))

/** @param {{ owners: string[], listScripts: boolean }} params */
export async function setUp({ owners, listScripts }) {
  if (!up.size) restore?.()
  restore ??= snapshotProcess()
  state.needsTeardown = true
  forgetOutput()
  await adapter.initReporters()
  const errors = []
  const compare = noteAlterations()
  for (const owner of owners) {
    const callbacks = adapter.rerunCallbacks()
    const registered = callbacks.length
    forgetGlobalSetup(owner)
    up.set(owner, [])
    const thrown = await thrownBy(() => observeGlobalSetup(owner, () => adapter.runGlobalSetup(projectOf(owner))))
    up.set(owner, callbacks.splice(registered))
    errors.push(...described(thrown, 'Global Set-up Error'), ...takeExitCode('The global set-up').map(describeError))
    if (exited && !errors.length) errors.push(describeError(new Error('The global set-up ended the process.')))
    if (errors.length) break
  }
  compare()
  if (listScripts) reportLoadedScripts()
  return { errors, yields: currentYields(), wantsReruns: [...up.values()].every((callbacks) => callbacks.length) }
}

/** @type {ReturnType<typeof tearDownAll> | undefined} */
let tearingDown

/** The driver's end may come in the middle of a teardown, and then waits for that one. */
export const tearDown = () => (tearingDown ??= tearDownAll().finally(() => (tearingDown = undefined)))

async function tearDownAll() {
  forgetOutput()
  const errors = []
  // As in Vitest, the root's goes first.
  for (const owner of [...up.keys()].toSorted((a, b) => Number(b === '') - Number(a === ''))) {
    const thrown = await thrownBy(() => observeGlobalSetup(owner, () => adapter.runGlobalTeardown(projectOf(owner))))
    if (adapter.teardownErrorsFail()) errors.push(...described(thrown, 'Global Teardown Error'))
  }
  up.clear()
  return { errors: [...errors, ...takeExitCode('The global teardown').map(describeError)], needsRestart: exited }
}

/**
 * Tells set-ups that have stayed up that tests run again, as watch mode does.
 * @param {string[]} owners
 * @param {Internal[]} specs
 */
export async function announceRerun(owners, specs) {
  for (const owner of owners) {
    await observeGlobalSetup(owner, () => Promise.all((up.get(owner) ?? []).map((callback) => callback(specs))))
  }
}
