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
/** @typedef {{ kind: string, target: string, by?: string[], importer?: string, resolved?: string }} Effect */

/**
 * @param {Report} report
 * @returns {() => void} reports what can be found out only afterwards
 */
export function installProbes(report) {
  probeFiles(report)
  probeLoader(report)
  probeEnvironment((kind, target) => report(kind === 'env' && followsMissedImport(target) ? 'missed' : kind, target))
  const checks = [probeClock(report), probeOutside(report)]
  syncBuiltinESMExports()
  return () => checks.forEach((check) => check())
}
