// Has Vite transform other text in the place of a file's own, for one run. The file itself is never written.
import { allProjects, hasModuleGraphs } from './adapter.mjs'
import { forgetTransforms } from './modules.mjs'

/** @import { Internal } from './state.mjs' */

/** The text by file. A module with a query, such as `?raw`, keeps the file's own. @type {Map<string, string>} */
let texts = new Map()
/** @type {Set<string>} */
const used = new Set()

/** The files whose other text Vite has taken so far in this run. */
export const overlaidFiles = () => [...used]

export function allowOverlays() {
  const containers = allProjects().flatMap(({ vite }) =>
    (hasModuleGraphs() ? Object.values(vite.environments) : [vite]).map(
      (/** @type {Internal} */ each) => each.pluginContainer,
    ),
  )
  for (const container of new Set(containers)) {
    const { transform } = container
    container.transform = (/** @type {string} */ code, /** @type {string} */ id, /** @type {unknown[]} */ ...rest) => {
      if (texts.has(id)) used.add(id)
      return transform.call(container, texts.get(id) ?? code, id, ...rest)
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
