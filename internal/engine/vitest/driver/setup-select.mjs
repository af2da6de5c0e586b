// A set-up file, like guard.mjs, for a run of some of a file's tests. Vitest's own filter wants the very line on which
// a test is declared, and a failure is printed with the line on which it failed.

const worker = /** @type {any} */ (globalThis).__vitest_worker__

/** A task and all that it holds. @param {any} task @returns {any[]} */
const withAllInside = (task) => [task, ...(task.tasks ?? []).flatMap(withAllInside)]

/**
 * The tests of the innermost statement around a line that declares any.
 * @param {any[]} tasks
 * @param {[number, number][]} statements first and last lines, innermost first
 */
function testsAround(tasks, statements) {
  const declaredIn = (/** @type {[number, number]} */ [first, last]) =>
    tasks.filter(({ location }) => location?.line >= first && location.line <= last)
  return (statements.map(declaredIn).find((found) => found.length) ?? []).flatMap(withAllInside)
}

/** @param {any} task @returns {string} */
const fullName = (task) => (task.suite ? `${fullName(task.suite)} > ${task.name}` : task.name)

/**
 * Snapshots are numbered across the tests of one name, so one of those alone would be held to another's.
 * @param {any[]} tasks @param {any[]} chosen
 */
function withNamesakes(tasks, chosen) {
  const names = new Set(chosen.filter((task) => !task.tasks).map(fullName))
  return [...chosen, ...tasks.filter((task) => !task.tasks && names.has(fullName(task)))]
}

/** @param {any} file */
function select(file) {
  /** @type {{ ids: string[], lines: { line: number, statements: [number, number][] }[] } | undefined} */
  const only = worker.config.vitestMcp.only[file.filepath]
  if (!only) return
  const tasks = file.tasks.flatMap(withAllInside)
  const byLine = only.lines.map(({ statements }) => testsAround(tasks, statements))
  const wanted = new Set([...only.ids, ...withNamesakes(tasks, byLine.flat()).map(({ id }) => id)])
  const leftOut = [file, ...tasks].filter((task) => !withAllInside(task).some(({ id }) => wanted.has(id)))
  for (const task of leftOut) task.mode = 'skip'
  // Vitest hands a task's meta to the main process.
  file.meta.vitestMcpSelection = {
    leftOut: leftOut.map(({ id }) => id),
    linesWithoutTest: only.lines.filter((_, at) => !byLine[at].length).map(({ line }) => line),
  }
}

// A file becomes the current task once before its tests are collected, and again before they run.
;(worker.vitestMcpListeners ??= {}).select = (/** @type {any} */ task) => {
  if (task?.filepath && task.tasks.length && !task.meta.vitestMcpSelection) select(task)
}
