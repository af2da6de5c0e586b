// A fork worker that starts ahead of need. It loads Vitest and the package of a DOM environment, and waits.
const { createRequire } = process.getBuiltinModule('node:module')
const { pathToFileURL } = process.getBuiltinModule('node:url')

const [entry, workerModule, dom, kind] = process.argv.slice(2)
process.argv.splice(1, Infinity, entry)
if (dom) Object.defineProperty(process, Symbol.for('vitest-mcp.workerKind'), { value: kind })

/**
 * Keeps messages until Vitest listens. Node would do so too, but not with those that came before this module ran: it
 * emits them all at once, whether or not a listener stays for them.
 */
function holdMessages() {
  /** @type {any[]} */
  const held = []
  const hold = (/** @type {unknown} */ message) => held.push(message)
  process.on('message', hold).on('newListener', function handOver(event) {
    if (event !== 'message') return
    process.off('message', hold).off('newListener', handOver)
    process.nextTick(() => held.forEach((message) => process.emit('message', message, undefined)))
  })
}

// The first message holds the variables that were not known yet.
const adopted = new Promise((resolve) => {
  process.once('message', (/** @type {Record<string, string | null>} */ variables) => {
    for (const [name, value] of Object.entries(variables)) {
      if (value === null) delete process.env[name]
      else process.env[name] = value
    }
    if (process.listenerCount('message') === 0) holdMessages()
    resolve(undefined)
  })
})

const importer = pathToFileURL(workerModule).href
await import(importer)
try {
  // Some versions of happy-dom have a second build, for `require`. Under Vitest 3 only `require` can resolve here.
  if (dom === 'jsdom') await import(pathToFileURL(createRequire(importer).resolve(dom)).href)
  else if (dom) await import(import.meta.resolve(dom, importer))
} catch {
  // Vitest loads it, or reports that it is missing.
}
process.send?.('vitest-mcp.ready')
// Vitest 3's entry is another module, which reads the worker's number at once.
if (entry !== workerModule) await adopted.then(() => import(pathToFileURL(entry).href))
