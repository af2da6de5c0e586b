// A fork worker that starts ahead of need: Vitest's own, with the test environment's package already loaded.
import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'

const [entrypoint, environment] = process.argv.slice(2)
process.argv.splice(1, Infinity, entrypoint)
await import(pathToFileURL(entrypoint).href)

if (environment === 'jsdom' || environment === 'happy-dom') {
  try {
    await import(pathToFileURL(createRequire(entrypoint).resolve(environment)).href)
  } catch {
    // Vitest reports a missing environment when it needs it.
  }
}
