// Has workers load installed modules from the pack, and tells them where it lies.
import { writeFileSync } from 'node:fs'
import * as adapter from './adapter.mjs'
import { expectWorkers, wantSpares } from './spares.mjs'
import { state } from './state.mjs'

/** @import { Internal } from './state.mjs' */

/** See Pack in protocol.go. @param {{ dir: string, group: string }} pack */
export function placePack({ dir, group }) {
  state.pack = JSON.stringify({ dir: dir || state.temp, group })
  writeFileSync(`${state.temp}/pack.json`, state.pack)
}

/** @param {{ dir: string, group: string, projects: string[] }} params `projects` are those that are recorded */
export function usePack({ projects, ...pack }) {
  placePack(pack)
  const chosen = state.vitest.projects.filter((/** @type {Internal} */ { name }) => projects.includes(name))
  // In Vitest 3 all projects get the same flags. A vm pool loads installed modules by itself.
  if (!adapter.usesViteNode() || chosen.length === state.vitest.projects.length)
    for (const project of chosen) if (!adapter.usesVm(project)) adapter.preload(project, 'pack-loader.mjs')
  const [first = state.vitest.projects[0]] = chosen
  expectWorkers(first, adapter.describeWorkers(first).environment, chosen.length > 0)
  wantSpares({ count: 1 })
}
