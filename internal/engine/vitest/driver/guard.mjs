// The first set-up file of every test file, in Node and in a browser. Like the setup-*.mjs files it is unpacked
// outside node_modules, as .js, so that Vitest runs it again for each test file that shares a worker.

const worker = /** @type {any} */ (globalThis).__vitest_worker__
const { temp, writeSnapshots, triesMutants } = worker.config.vitestMcp

// With `updateSnapshot: 'none'` a missing snapshot would fail its test. Stopping the write keeps Vitest's verdict.
const skip = async () => {}
if (!writeSnapshots)
  Object.assign(worker.config.snapshotOptions.snapshotEnvironment, { saveSnapshotFile: skip, removeSnapshotFile: skip })

// After vi.setSystemTime, Vitest puts back the Date that it found when it was loaded, in the place of the probe's.
const { vi } = /** @type {any} */ (globalThis).__vitest_index__ ?? {}
if (vi && Symbol.for('vitest-mcp.recorder') in globalThis) {
  const [{ useRealTimers }, watched] = [vi, Date]
  vi.useRealTimers = () => {
    const result = useRealTimers()
    if (Date.prototype === watched.prototype && Date.now === watched.now) globalThis.Date = watched
    return result
  }
}

/** @param {any} task @returns {any[]} */
const withSuites = (task) => (task && task !== task.file ? [...withSuites(task.suite), task] : [])

/** Each is told of the task that Vitest turns to. @type {Record<string, (task: any) => void>} */
const listeners = (worker.vitestMcpListeners ??= {})
let { current } = worker
/** @param {any} task */
function turnTo(task) {
  current = task
  // The task that the running code is put down to. Concurrent tests cannot be told apart.
  if (task) worker.vitestMcpOwner = withSuites(task).some(({ concurrent }) => concurrent) ? task.file : task
  for (const listener of Object.values(listeners)) listener(task)
}
Object.defineProperty(worker, 'current', { configurable: true, enumerable: true, get: () => current, set: turnTo })

// See trial-worker.mjs.
worker.vitestMcpAddHooks?.()

// A test that blocks its thread never reports that it began, so each one leaves its name on disk first.
const fs = globalThis.process?.getBuiltinModule?.('node:fs')
if (fs && !triesMutants) {
  const { writeSync } = fs
  const { stringify } = JSON
  const marker = fs.openSync(`${temp}/running/${process.env.VITEST_POOL_ID}`, 'w')
  listeners.mark = (task) => {
    const names = withSuites(task).map(({ name }) => name)
    const line = stringify({ project: worker.config.name, file: worker.filepath, names, timeout: task?.timeout })
    try {
      writeSync(marker, `${line}\n`, 0)
    } catch {
      // The test has mocked the file system below `fs`, as mock-fs does.
    }
  }
}
turnTo(current)
