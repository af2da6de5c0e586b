// A fork worker that starts ahead of need. It loads Vitest and the test environment's package, and waits.
const { createRequire } = process.getBuiltinModule('node:module')
const { pathToFileURL } = process.getBuiltinModule('node:url')

const [entry, workerModule, environment, entryMustWait] = process.argv.slice(2)
process.argv.splice(1, Infinity, entry)

// The first message holds the variables that were not known yet. Node keeps later ones until Vitest listens.
const adopted = new Promise((resolve) => {
  process.once('message', (/** @type {Record<string, string | null>} */ variables) => {
    for (const [name, value] of Object.entries(variables)) {
      if (value === null) delete process.env[name]
      else process.env[name] = value
    }
    resolve(undefined)
  })
})

await import(pathToFileURL(workerModule).href)
if (environment) {
  if (entryMustWait) Object.defineProperty(process, Symbol.for('vitest-mcp.loadedAhead'), { value: true })
  try {
    await import(pathToFileURL(createRequire(workerModule).resolve(environment)).href)
  } catch {
    // Vitest reports a missing environment when it needs it.
  }
}
process.send?.('vitest-mcp.ready')
if (entryMustWait) await adopted.then(() => import(pathToFileURL(entry).href))
