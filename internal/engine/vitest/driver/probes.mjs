// Hooks on the ways in which JavaScript learns about the world, or changes it. The main process and the workers share
// them. They judge nothing: Go's effects package does.
import { syncBuiltinESMExports } from 'node:module'
import { probeClock } from './probe-clock.mjs'
import { probeEnvironment } from './probe-environment.mjs'
import { probeFiles } from './probe-files.mjs'
import { followsMissedImport, probeLoader } from './probe-loader.mjs'
import { probeOutside } from './probe-outside.mjs'

/**
 * Takes one effect. Its kind is one of the effects package's. Only a probe that knows better gives `by`.
 * @typedef {(kind: string, target: string, by?: string[], lookup?: Lookup) => void} Report
 */
/** @typedef {{ importer: string, resolved: string }} Lookup */
/**
 * @typedef {{ kind: string, target: string, by?: string[], importer?: string, resolved?: string, early?: boolean }}
 * Effect
 */

/**
 * @param {Report} report
 * @param {() => void} probeMore sets the probes that differ between the main process and a worker
 * @returns {() => void} reports what can be found out only afterwards
 */
export function installProbes(report, probeMore) {
  probeFiles(report)
  probeLoader(report)
  probeEnvironment((kind, target, by) =>
    report(kind === 'env' && followsMissedImport(target) ? 'missed' : kind, target, by),
  )
  const checks = [probeClock(report), probeOutside(report)]
  probeMore()
  syncBuiltinESMExports()
  return () => checks.forEach((check) => check())
}
