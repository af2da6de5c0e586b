// What the set-up hands to the tests, as text: see Yields in the facts package.
import { inspect } from 'node:util'
import * as adapter from './adapter.mjs'
import { variables } from './probe-environment.mjs'
import { state } from './state.mjs'

/** @import { Internal } from './state.mjs' */

const inherited = { ...variables }

/** All of a value, with the names of this process's temp directories taken out. @param {unknown} value */
function textOf(value) {
  const whole = { depth: null, maxArrayLength: null, maxStringLength: null, sorted: true, breakLength: Infinity }
  // A Buffer's own inspector shows only its start, and only a URL's own shows anything.
  const text = [true, false].map((customInspect) => inspect(value, { ...whole, customInspect })).join()
  return [state.temp, ...state.vitestTemps].reduce((rest, dir) => rest.replaceAll(dir, ''), text)
}

/** @param {object} values */
const textsOf = (values) => Object.fromEntries(Object.entries(values).map(([key, value]) => [key, textOf(value)]))

/** The variables that the config or a global set-up has changed. One that is deleted is null. */
export function changedVariables() {
  const names = Object.keys({ ...inherited, ...variables }).filter((name) => variables[name] !== inherited[name])
  return Object.fromEntries(names.map((name) => [name, variables[name] ?? null]))
}

/** @param {(project: Internal) => unknown} describe */
const byProject = (describe) =>
  Object.fromEntries(state.vitest.projects.map((/** @type {Internal} */ project) => [project.name, describe(project)]))

let altered = ''

/** Returns a function that notes what has changed in the meantime of all else that workers get from this process. */
export function noteAlterations() {
  const describe = () => JSON.stringify([process.cwd(), process.umask(), configYields()])
  const before = describe()
  return () => {
    const after = describe()
    if (after !== before) altered = after
  }
}

export const currentYields = () => ({
  altered,
  variables: changedVariables(),
  provided: byProject((project) => textsOf(project.getProvidedContext())),
})

export const configYields = () => ({
  configs: byProject((project) => textOf(adapter.configThatTestsSee(project))),
  defines: byProject((project) => textsOf(project.serializedConfig.defines ?? {})),
})
