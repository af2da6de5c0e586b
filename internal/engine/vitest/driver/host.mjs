// The driver's entry point. It answers the requests of protocol.go, one JSON value a line, and ends,
// with its workers, when the channel closes.
import { readFileSync, rmSync } from 'node:fs'
import { connect, Socket } from 'node:net'
import { createInterface } from 'node:readline'
import { close, hasClosingCode, watchExitListeners } from './closing.mjs'
import { repeatCommands } from './commands.mjs'
import { admit, convert, listSources, measure } from './coverage.mjs'
import { exitProcess, interceptExit, takeExitCode } from './exit.mjs'
import { start } from './instance.mjs'
import { captureOutput } from './logs.mjs'
import { describeModules, invalidate, outlineModules, takeNewModules } from './modules.mjs'
import { hasObservations, observeMainProcess, takeObservations } from './observer.mjs'
import { usePack } from './pack-place.mjs'
import { describeError } from './results.mjs'
import { cancel, listSpecs, run } from './runs.mjs'
import { setUp, tearDown } from './setups.mjs'
import { prepareSpares, wantSpares } from './spares.mjs'
import { messageOf, state } from './state.mjs'
import { parseScripts } from './tree.mjs'
import { endTrials, hostTrials, killWorker, orderWorkers } from './trials.mjs'
import { writesEnded } from './writes.mjs'

/** @type {Record<string, (params: any) => unknown>} */
const methods = {
  start,
  listSpecs,
  listSources,
  admit,
  measure,
  invalidate,
  repeatCommands,
  describeModules,
  outlineModules,
  usePack,
  setUp,
  run,
  tearDown,
  close,
  convert,
  parseScripts,
  hostTrials,
}
/** Notices get no reply, and may arrive during a request. @type {Record<string, (params: any) => unknown>} */
const notices = {
  cancel: () => [cancel(), endTrials()],
  wantSpares,
  prepareSpares,
  orderWorkers,
  killWorker,
  endTrials,
}

const [port] = process.argv.slice(2)
const channel = port ? connect(Number(port), '127.0.0.1').setNoDelay() : new Socket({ fd: 3 })
if (port) channel.write(readFileSync(0))

// Taken before the clock is watched.
const { now } = Date
let lastReply = now()

state.send = (message) => channel.write(`${JSON.stringify(message)}\n`)
observeMainProcess()
watchExitListeners()
captureOutput()

/** See News in protocol.go. @param {number} began */
const takeNews = (began) => ({
  began,
  ...takeObservations(),
  modules: takeNewModules(),
  failures: takeExitCode().map(describeError),
  hasClosingCode: hasClosingCode(),
})

/** @param {string} line */
async function answer(line) {
  const { method, params } = JSON.parse(line)
  if (method in notices) return void notices[method](params)
  if (hasObservations()) state.send({ news: takeNews(lastReply) })
  const began = now()
  const reply = await Promise.resolve(params)
    .then(methods[method])
    .then(
      (result) => ({ result }),
      (error) => ({ error: explain(error) }),
    )
  if (method === 'start') interceptExit()
  await writesEnded()
  state.send({ reply: { ...reply, ...takeNews(began), ofStart: method === 'start' } })
  lastReply = now()
}

/** @param {any} error @returns {string} */
function explain(error) {
  const causes = [...(error instanceof AggregateError ? error.errors : []), ...(error?.cause ? [error.cause] : [])]
  return [messageOf(error), ...causes.map(explain)].join('\n')
}

async function end() {
  if (state.needsTeardown) {
    const limit = new Promise((resolve) => setTimeout(resolve, state.vitest.config.teardownTimeout))
    await Promise.race([
      tearDown()
        .then(() => state.vitest.close())
        .catch(() => {}),
      limit,
    ])
  }
  await writesEnded()
  for (const dir of [state.temp, ...state.vitestTemps]) rmSync(dir, { recursive: true, force: true, maxRetries: 3 })
  // Whoever started the driver may be gone, so the driver ends its own process group. On Windows a job object does.
  if (process.platform !== 'win32') process.kill(0, 'SIGKILL')
  exitProcess()
}

channel.on('error', () => {}).on('close', end)
createInterface({ input: channel })
  .on('line', answer)
  .on('error', () => {})
