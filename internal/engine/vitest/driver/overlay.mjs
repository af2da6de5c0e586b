// Has Vite transform other text in the place of a file's own, for one run. The file itself is never written.
import { readFileSync } from 'node:fs'
import { allProjects, hasModuleGraphs } from './adapter.mjs'
import { forgetTransforms } from './modules.mjs'

/** @import { Internal } from './state.mjs' */

/** The text by file. @type {Map<string, string>} */
let texts = new Map()
/** @type {Set<string>} */
const used = new Set()

/** The files whose other text Vite has taken so far in this run. */
export const overlaidFiles = () => [...used]

/**
 * A query may only make the module a new one, or have a plugin load something else for it, as `?raw` does.
 * @param {string} id @param {string} code
 */
function overlaidFileOf(id, code) {
  const [file] = id.split('?')
  return texts.has(file) && (file === id || code === readFileSync(file, 'utf8')) ? file : undefined
}

export function allowOverlays() {
  const containers = allProjects().flatMap(({ vite }) =>
    (hasModuleGraphs() ? Object.values(vite.environments) : [vite]).map(
      (/** @type {Internal} */ each) => each.pluginContainer,
    ),
  )
  for (const container of new Set(containers)) {
    const { transform } = container
    container.transform = (/** @type {string} */ code, /** @type {string} */ id, /** @type {unknown[]} */ ...rest) => {
      const file = overlaidFileOf(id, code)
      if (file) used.add(file)
      return transform.call(container, file ? texts.get(file) : code, id, ...rest)
    }
  }
}

/**
 * @template T
 * @param {Record<string, string>} overlay
 * @param {() => Promise<T>} work
 */
export async function withOverlay(overlay, work) {
  texts = new Map(Object.entries(overlay))
  used.clear()
  forgetTransforms(Object.keys(overlay))
  try {
    return await work()
  } finally {
    texts = new Map()
    forgetTransforms(Object.keys(overlay))
  }
}
