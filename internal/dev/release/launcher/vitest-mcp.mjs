#!/usr/bin/env node
// Starts the binary from this platform's package, and ends as it ends.
import { spawn } from 'node:child_process'
import { createRequire } from 'node:module'
import { constants } from 'node:os'

const windows = process.platform === 'win32'
const platformPackage = `@vitest-mcp/${process.platform}-${process.arch}`

function fail(message) {
  console.error(`vitest-mcp: ${message}`)
  // 2 is "no answer", except to Claude Code, where it would block the command that the hook was asked about.
  process.exit(process.argv[2] === 'hook' ? 1 : 2)
}

function findBinary() {
  try {
    return createRequire(import.meta.url).resolve(`${platformPackage}/bin/vitest-mcp${windows ? '.exe' : ''}`)
  } catch {
    return fail(`${platformPackage}, which holds the binary, is not installed; install its tarball beside this package`)
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: 'inherit' })
child.on('error', (error) => fail(`${error.message}; install ${platformPackage} again`))
child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]))

// The binary needs the signal to stop its tests and clean up. On Windows the console delivers it,
// and kill() would end the binary on the spot.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => windows || child.kill(signal))
}
