// Asks the project's coverage provider which files are source, and has it turn recorded hits into istanbul's maps.
import * as adapter from './adapter-coverage.mjs'
import { restoredPosition } from './adapter-modules.mjs'
import { captureCounters, countersOf, dataOf } from './counters.mjs'
import { invalidate, moduleOf } from './modules.mjs'
import { observeSearch } from './observer.mjs'
import { fileOf, getOrMake, messageOf, resolveFromVitest, slash, state } from './state.mjs'
import { parsesAsWritten } from './syntax.mjs'

/** @import { Internal } from './state.mjs' */
/** @import { Module } from './modules.mjs' */
/** @import { Unit } from './counters.mjs' */
/** @typedef {{ name: string, url?: string, offset: number, units: Unit[] }} Script */
/** @typedef {{ project: string, environment: string, times: number, scripts: Script[] }} Part */

const METRICS = ['lines', 'statements', 'functions', 'branches']
const CONVERSIONS_AT_ONCE = 4

/** @type {Set<string>} */
const measured = new Set()
/** @type {(file: string) => boolean} */
let measuresAlso = () => false
/** @type {Promise<{ provider: Internal, matchers: ReturnType<typeof adapter.sourceMatcher>[] }> | undefined} */
let started

/** @param {string} id */
const measures = (id) => measured.has(slash(fileOf(id))) || measuresAlso(id)

function startProvider() {
  return (started ??= adapter.startProvider().then((provider) => {
    const matchers = [true, false].map((keepExclude) => adapter.sourceMatcher(provider, keepExclude))
    adapter.overrideMatcher(provider, measures)
    // No report is written, no threshold judged, and so no config rewritten.
    provider.reportCoverage = async () => {}
    if (provider.instrumenter) captureCounters(provider, measures)
    return { provider, matchers }
  }))
}

/** Loads the provider's code while tests run, for the conversion that follows them. */
export async function preloadProvider() {
  if (started) return
  try {
    await (
      await import(resolveFromVitest(`@vitest/coverage-${state.vitest.config.coverage.provider}`))
    ).default.getProvider()
  } catch {
    // The provider's real start reports what is wrong with it.
  }
}

/** @param {boolean} ownExclude whether the question brings its own `exclude` */
const matcherFor = async (ownExclude) => (await startProvider()).matchers[Number(ownExclude)]

/** @param {{ ownExclude: boolean }} params */
export async function listSources({ ownExclude }) {
  const { glob } = await matcherFor(ownExclude)
  const { found, effects } = await observeSearch(async () => (adapter.canSearch() ? glob() : []))
  return { files: found, effects }
}

/** What the config says of each file, and its thresholds. @param {{ files: string[], ownExclude: boolean }} params */
export async function admit({ files, ownExclude }) {
  const { provider } = await startProvider()
  const { admits } = await matcherFor(ownExclude)
  const empty = provider.createCoverageMap()
  for (const path of files)
    empty.addFileCoverage({ path, statementMap: {}, fnMap: {}, branchMap: {}, s: {}, f: {}, b: {} })
  /** @type {Internal[]} */
  const groups = provider.options.thresholds ? provider.resolveThresholds(empty) : []
  const members = groups.map((group) => new Set(group.coverageMap.files()))
  return {
    rules: groups.flatMap((group, at) => rulesOf(group, at ? group.name : '', provider.options.thresholds)),
    verdicts: files.map((file) => ({
      admitted: admits(file),
      globs: groups.filter((_, at) => at && members[at].has(file)).map((group) => group.name),
    })),
  }
}

/** @param {Internal} given */
const limitsOf = (given) =>
  Object.fromEntries(
    METRICS.filter((metric) => typeof given?.[metric] === 'number').map((metric) => [metric, given[metric]]),
  )

/** @param {Internal} group @param {string} scope @param {Internal} all */
function rulesOf(group, scope, all) {
  return [
    { scope, perFile: adapter.isPerFile(group, all), limits: limitsOf(group.thresholds) },
    { scope, perFile: true, limits: limitsOf(group.perFileThresholds) },
  ].filter(({ limits }) => Object.keys(limits).length)
}

/** Adds to the files that runs measure. @param {{ files: string[], all: boolean, ownExclude: boolean }} params */
export async function measure({ files, all, ownExclude }) {
  const { provider } = await startProvider()
  if (all) measuresAlso = (await matcherFor(ownExclude)).admits
  const added = files.filter((file) => !measured.has(file))
  for (const file of added) measured.add(file)
  if (provider.instrumenter) invalidate({ files: added })
}

/** @param {Internal} coverageMap */
export function filesOf(coverageMap) {
  return Object.values(coverageMap?.data ?? {}).map(({ path, statementMap, fnMap, branchMap, s, f, b }) => ({
    path: slash(path),
    statementMap,
    fnMap,
    branchMap,
    s,
    f,
    b,
  }))
}

/** @param {{ jobs: { file: string, parts: Part[] }[] }} params a job without parts maps a file that no test loaded */
export async function convert({ jobs }) {
  const { provider } = await startProvider()
  // The instrumenter hands over the map of an untested file through a field of its own.
  const step = provider.instrumenter ? 1 : CONVERSIONS_AT_ONCE
  const results = []
  for (let at = 0; at < jobs.length; at += step) {
    const batch = jobs
      .slice(at, at + step)
      .map(({ file, parts }) => (parts.length ? replay(provider, parts) : mapUntested(provider, file)))
    results.push(...(await Promise.all(batch)))
  }
  return results
}

/**
 * Runs the provider's own merge and conversion, on the given input in place of the last run's.
 * @param {Internal} provider
 * @param {(handlers: Internal) => Promise<void>} feed
 * @param {string[]} untested
 */
async function generate(provider, feed, untested) {
  let complaint = ''
  const logger = { error: (/** @type {any[]} */ ...args) => (complaint = args.map(messageOf).join('')) }
  const view = Object.assign(Object.create(provider), {
    readCoverageFiles: feed,
    ctx: Object.create(provider.ctx, { logger: { value: logger } }),
  })
  adapter.setUntested(view, untested)
  return { files: filesOf(await view.generateCoverage({ allTestsRun: true })), fault: complaint }
}

/** @param {Internal} provider @param {Part[]} parts */
function replay(provider, parts) {
  /** @type {Map<string, Part[]>} */
  const groups = new Map()
  for (const part of parts) getOrMake(groups, `${part.project}\0${part.environment}`, () => []).push(part)
  const feed = async (/** @type {Internal} */ { onFileRead, onFinished }) => {
    for (const group of groups.values()) {
      const project = state.vitest.getProjectByName(group[0].project)
      const { environment } = group[0]
      for (const { scripts, times } of group) {
        const modules = await Promise.all(scripts.map(({ name }) => moduleOf(project, environment, name)))
        const { instrumenter } = provider
        onFileRead(
          instrumenter ? istanbulPayload(project, environment, scripts, times) : v8Payload(scripts, modules, times),
        )
      }
      adapter.preferModule(
        project,
        environment,
        group.flatMap(({ scripts }) => scripts.map(({ name }) => name)),
      )
      await onFinished(project, adapter.transformModeOf(environment))
    }
  }
  return generate(provider, feed, [])
}

/** @param {number[]} spans @param {(stored: number) => number} place @param {number} times */
const rangesOf = (spans, place, times) =>
  Array.from({ length: spans.length / 3 }, (_, at) => ({
    startOffset: place(spans[at * 3]),
    endOffset: place(spans[at * 3 + 1]),
    count: spans[at * 3 + 2] * times,
  }))

/** @param {Script[]} scripts @param {Module[]} modules those of the scripts @param {number} times */
function v8Payload(scripts, modules, times) {
  return {
    result: scripts.map(({ url, offset, units }, at) => ({
      scriptId: String(at),
      url,
      startOffset: offset,
      functions: units.map(({ kind, name, spans }) => ({
        functionName: name ?? '',
        isBlockCoverage: kind === 'blocks',
        ranges: rangesOf(spans, (stored) => restoredPosition(stored, modules[at]) + offset, times),
      })),
    })),
  }
}

/** @param {Internal} project @param {string} environment @param {Script[]} scripts @param {number} times */
function istanbulPayload(project, environment, scripts, times) {
  return Object.fromEntries(
    scripts.map(({ name, units }) => {
      const counters = countersOf(project.vite.environments[environment].pluginContainer, name)
      if (!counters) throw new Error(`recorded hits do not fit the counters of ${name}`)
      return [name, dataOf(counters, units, times)]
    }),
  )
}

/** @param {Internal} provider @param {string} file */
async function mapUntested(provider, file) {
  const made = await generate(provider, async () => {}, [file]).catch((error) => ({
    files: [],
    fault: messageOf(error),
    fatal: true,
  }))
  if (!made.fault && adapter.providerParses()) return made
  // The transform's own error names the position in the source.
  const refusal = await provider
    .createUncoveredFileTransformer(state.vitest)(file)
    .then(
      () => undefined,
      (/** @type {Internal} */ error) => error,
    )
  const fault = refusal ? messageOf(refusal) : made.fault
  if (!fault) return made
  const parses = await parsesAsWritten(file, refusal?.plugin)
  return { ...made, files: parses ? made.files : [], fault, parses }
}
