// Turns Vitest's tasks and errors into the values of results.go.
import { fileURLToPath } from 'node:url'
import { inspect } from 'node:util'
import { nameSeparator } from './adapter.mjs'
import { fileOf, slash } from './state.mjs'

/** @import { Internal } from './state.mjs' */

const MOST_PER_TEXT = 256 * 1024
const MOST_CAUSES = 4
const MOST_FIELDS = 20
const FIELD_LIMITS = { depth: 0, maxArrayLength: 5, maxStringLength: 200, breakLength: Infinity, compact: true }
const FRAME = /^\s*at (?:async )?(?:(.+?) \()?(.+?):(\d+):(\d+)\)?$/gm

/** @param {unknown} value */
const text = (value) => (value === undefined ? '' : String(value).slice(0, MOST_PER_TEXT).toWellFormed())

/** Vitest prints the two values only where it makes a diff of them. @param {unknown} value */
const printed = (value) => text(typeof value === 'object' ? inspect(value, { depth: 6, breakLength: Infinity }) : value)

/** @param {string} name */
const pathOf = (name) => fileOf(name.startsWith('file:') ? slash(fileURLToPath(name)) : slash(name))

/** @param {Internal} error */
function framesOf({ stacks, stack, loc, id }) {
  const parsed = () =>
    Array.from(text(stack).matchAll(FRAME), ([, method, file, line, column]) => ({ method, file, line, column }))
  // The error of a transform has the position in the source beside a stack inside Vite.
  const position =
    loc?.line && (loc.file ?? id) ? [{ file: loc.file ?? id, line: loc.line, column: loc.column + 1 }] : []
  return [...position, ...(stacks?.length ? stacks : parsed())].map(({ method, file, line, column }) => ({
    file: pathOf(file),
    line: Number(line) || 0,
    column: Number(column) || 0,
    function: method,
  }))
}

/** @param {object} error */
function ownValues(error) {
  const own = Object.entries(error).filter(
    ([key]) => !/^(name|message|stacks?|type|constructor|toString|VITEST_.*)$/.test(key),
  )
  return own.length ? printed(Object.fromEntries(own)) : ''
}

/** What every error has, what is reported apart, and what Vitest, Vite and the assertion libraries add. */
const NOT_A_FIELD = new RegExp(
  '^(name|message|stacks?|cause|errors|diff|expected|actual|operator|showDiff|ok|generatedMessage|diffOptions|' +
    'nameStr|stackStr|codeFrame|frame|loc|id|plugin|pluginCode|runnerError|VITEST_.*|__vitest.*)$',
)

/**
 * An error's own fields, such as `status`. Vitest turns a method into text, and adds a `type` to an unhandled error.
 * @param {object} error
 */
const fieldsOf = (error) =>
  Object.entries(error)
    .filter(([name, value]) => !NOT_A_FIELD.test(name) && value !== undefined)
    .filter(([, value]) => typeof value !== 'string' || !/^(Function<|Unhandled |Uncaught )/.test(value))
    .slice(0, MOST_FIELDS)
    .map(([name, value]) => ({ name: text(name), value: text(inspect(value, FIELD_LIMITS)) }))

/** @param {Internal} error @param {number} depth @returns {object} */
function describe(error, depth) {
  if (typeof error !== 'object' || !error) return { name: 'Error', message: text(error) }
  const cause = error.cause ?? error.errors?.[0]
  return {
    name: text(error.name ?? 'Error'),
    // What was thrown need not be an Error.
    message: error.message ? text(error.message) : ownValues(error),
    fields: error.message ? fieldsOf(error) : [],
    diff: text(error.diff),
    expected: printed(error.expected),
    actual: printed(error.actual),
    stack: framesOf(error),
    cause: cause && depth < MOST_CAUSES ? describe(cause, depth + 1) : undefined,
  }
}

/** An error that no test caught. @param {Internal} error */
export const describeError = (error) => ({
  ...describe(error, 0),
  kind: text(error?.type ?? 'Unhandled Error'),
  file: error?.VITEST_TEST_PATH,
})

/** A test that passed on a retry still holds its earlier errors. @param {Internal} task @returns {object[]} */
const errorsOf = ({ result }) =>
  (result?.state === 'pass' ? [] : (result?.errors ?? [])).map((/** @type {Internal} */ error) => describe(error, 0))

/** @param {Internal} file @param {RegExp | undefined} pattern */
export function describeFile(file, pattern) {
  const result = {
    tests: /** @type {object[]} */ ([]),
    errors: /** @type {object[]} */ ([]),
    filteredOut: /** @type {string[]} */ ([]),
    looks: /** @type {object[]} */ ([]),
  }
  // See setup-select.mjs and setup-inspect.mjs.
  const selection = file.meta?.vitestMcpSelection
  const leftOut = new Set(selection?.leftOut)
  /** @param {Internal} task @param {string[]} names */
  const visit = (task, names) => {
    const name = text(names.join(' > '))
    const failed = !task.tasks && task.result?.state === 'fail'
    const looks = Object.values(task.meta?.vitestMcpLooks ?? {})
    result.looks.push(...looks.map((look) => ({ ...look, test: name, failed })))
    if (task.tasks) {
      result.errors.push(...errorsOf(task).map((error) => ({ ...error, suite: name })))
      for (const child of task.tasks) visit(child, [...names, child.name])
    } else if (leftOut.has(task.id) || (pattern && !pattern.test(names.join(nameSeparator())))) {
      result.filteredOut.push(name)
    } else {
      result.tests.push({
        id: task.id,
        name,
        state: task.mode === 'todo' ? 'todo' : (task.result?.state ?? task.mode),
        errors: errorsOf(task),
        millis: task.result?.duration,
        line: task.location?.line,
        retries: task.result?.retryCount,
      })
    }
  }
  visit(file, [])
  const finished = ['pass', 'fail', 'skip', 'todo'].includes(file.result?.state ?? file.mode)
  return {
    project: file.projectName ?? '',
    file: file.filepath,
    ...result,
    finished,
    linesWithoutTest: selection?.linesWithoutTest,
    millis: (file.result?.duration ?? 0) + (file.collectDuration ?? 0) + (file.setupDuration ?? 0),
  }
}
