// Hooks on the ways in which JavaScript learns about the world, or changes it. The main process and the workers share
// them. They judge nothing: Go's effects package does.
import { syncBuiltinESMExports } from 'node:module'
import { probeClock } from './probe-clock.mjs'
import { probeEnvironment } from './probe-environment.mjs'
import { probeFiles } from './probe-files.mjs'
import { probeOutside } from './probe-outside.mjs'

/**
 * Takes one effect. Its kind is one of the effects package's. Only a probe that knows better gives `by`.
 * @typedef {(kind: string, target: string, by?: string[]) => void} Report
 */
/** @typedef {{ kind: string, target: string, by?: string[], importer?: string, resolved?: string }} Effect */

/**
 * @param {Report} report
 * @returns {() => void} reports what can be found out only afterwards
 */
export function installProbes(report) {
  probeFiles(report)
  probeEnvironment(report)
  const checks = [probeClock(report), probeOutside(report)]
  syncBuiltinESMExports()
  return () => checks.forEach((check) => check())
}
