// Ties what the tracer took in a worker to places in the source: see Trace in the facts package.
import { SourceMap } from 'node:module'
import { posix } from 'node:path'
import * as adapter from './adapter-modules.mjs'
import { fileOf, slash } from './state.mjs'

/** @import { Internal } from './state.mjs' */

/**
 * For each place in a module's code that its source map ties to the file: the offset, and the file's line and column.
 * @param {string} file
 * @param {{ code: string, map?: Internal } | null | undefined} module
 */
function placesOf(file, module) {
  if (!module?.map?.mappings) return []
  const map = new SourceMap(module.map)
  const isOwn = (/** @type {string} */ source) => posix.basename(fileOf(slash(source))) === posix.basename(file)
  const lineStarts = [0, ...Array.from(module.code.matchAll(/\n/g), ({ index }) => index + 1)]
  return lineStarts.flatMap((start, line) => {
    const places = []
    /** @type {Internal} */
    let entry = map.findEntry(line, Infinity)
    for (; entry.generatedLine === line; entry = map.findEntry(line, entry.generatedColumn - 1)) {
      if (!entry.originalSource || !isOwn(entry.originalSource)) continue
      places.push([start + entry.generatedColumn, entry.originalLine + 1, entry.originalColumn])
    }
    return places.toReversed().flat()
  })
}

/**
 * @param {Internal} project
 * @param {string} environment
 * @param {{ scripts: Record<string, Internal>, parts: Internal[], offsets: Record<string, number> }} taken
 */
export async function describeTrace(project, environment, { scripts, parts, offsets }) {
  const { moduleGraph } = project.vite.environments[environment]
  const described = Object.entries(scripts).map(async ([scriptId, script]) => {
    const [file, offset] = [fileOf(script.name), offsets[script.name] ?? 0]
    const modules = new Map()
    for (const { id } of adapter.modulesOfScript(moduleGraph, script.name)) {
      const module = await adapter.transform(project, environment, id)
      modules.set(id, { ...module, length: module?.code.length })
    }
    const runs = parts
      .filter((part) => part.script === scriptId)
      .map(({ task, ranges }) => ({
        task,
        ranges: /** @type {number[]} */ (ranges).map((value, at) => value - (at % 3 < 2 ? offset : 0)),
      }))
    return { file, places: placesOf(file, modules.get(adapter.idOfScript({ ...script, offset }, modules))), runs }
  })
  return Promise.all(described)
}
