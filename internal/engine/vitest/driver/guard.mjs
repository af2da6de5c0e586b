// The first set-up file of every test file, in Node and in a browser. Unlike the other modules it is unpacked
// outside node_modules, as guard.js, so that Vitest runs it again for each test file that shares a worker.

const worker = /** @type {any} */ (globalThis).__vitest_worker__
const { temp, writeSnapshots } = worker.config.vitestMcp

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

// A test that blocks its thread never reports that it began, so each one leaves its name on disk first.
const fs = globalThis.process?.getBuiltinModule?.('node:fs')
if (fs) {
  const { writeSync } = fs
  const { stringify } = JSON
  const marker = fs.openSync(`${temp}/running/${process.env.VITEST_POOL_ID}`, 'w')
  /** @type {any} */
  let current
  /** @param {any} task @returns {string[]} */
  const namesOf = (task) => (task && task !== task.file ? [...namesOf(task.suite), task.name] : [])
  const mark = () => {
    const line = stringify({ project: worker.config.name, file: worker.filepath, names: namesOf(current) })
    try {
      writeSync(marker, `${line}\n`, 0)
    } catch {
      // The test has mocked the file system below `fs`, as mock-fs does.
    }
  }
  Object.defineProperty(worker, 'current', {
    configurable: true,
    enumerable: true,
    get: () => current,
    set(task) {
      current = task
      mark()
    },
  })
  mark()
}
