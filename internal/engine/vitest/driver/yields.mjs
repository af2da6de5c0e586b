// What the set-up hands to the tests, as text: see Yields in the facts package.
import { inspect } from 'node:util'
import * as adapter from './adapter.mjs'
import { variables } from './probe-environment.mjs'
import { state } from './state.mjs'

/** @import { Internal } from './state.mjs' */

const inherited = { ...variables }

/** All of a value, with the names of this process's temp directories taken out. @param {unknown} value */
function textOf(value) {
  const text = inspect(value, {
    depth: null,
    maxArrayLength: null,
    maxStringLength: null,
    sorted: true,
    breakLength: Infinity,
  })
  return [state.temp, ...state.vitestTemps].reduce((rest, dir) => rest.replaceAll(dir, ''), text)
}

/** The variables that the config or a global set-up has changed. One that is deleted is null. */
export function changedVariables() {
  const names = Object.keys({ ...inherited, ...variables }).filter((name) => variables[name] !== inherited[name])
  return Object.fromEntries(names.map((name) => [name, variables[name] ?? null]))
}

/** @param {(project: Internal) => unknown} describe */
const byProject = (describe) =>
  Object.fromEntries(state.vitest.projects.map((/** @type {Internal} */ project) => [project.name, describe(project)]))

export const currentYields = () => ({
  variables: changedVariables(),
  provided: byProject((project) =>
    Object.fromEntries(Object.entries(project.getProvidedContext()).map(([key, value]) => [key, textOf(value)])),
  ),
})

export const configYields = () => byProject((project) => textOf(adapter.configThatTestsSee(project)))
