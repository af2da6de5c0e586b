// Has workers load installed modules from the pack, and tells them where it lies.
import { writeFileSync } from 'node:fs'
import * as adapter from './adapter.mjs'
import { state } from './state.mjs'

/** @import { Internal } from './state.mjs' */

/** See Pack in protocol.go. @param {{ dir: string, group: string, projects: string[] }} params */
export function usePack({ dir, group, projects }) {
  state.pack = JSON.stringify({ dir: dir || state.temp, group })
  writeFileSync(`${state.temp}/pack.json`, state.pack)
  const chosen = state.vitest.projects.filter((/** @type {Internal} */ { name }) => projects.includes(name))
  // In Vitest 3 all projects get the same flags.
  if (adapter.usesViteNode() && chosen.length < state.vitest.projects.length) return
  // A vm pool loads installed modules by itself.
  for (const project of chosen) if (!adapter.usesVm(project)) adapter.preload(project, 'pack-loader.mjs')
}
