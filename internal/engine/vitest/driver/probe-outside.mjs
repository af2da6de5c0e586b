// Reports what leaves this thread's JavaScript: sockets and native code.
import dgram from 'node:dgram'
import dns from 'node:dns'
import { errorMonitor } from 'node:events'
import net from 'node:net'
import { probeNodeSqlite, probeSqliteAddon } from './probe-sqlite.mjs'
import { spy, wrap } from './spy.mjs'

/** @import { Report } from './probes.mjs' */

/** Built-in modules that reach files without `fs`. */
const NATIVE_BUILT_IN = /^NativeModule (wasi)$/

/**
 * The address in the arguments of `connect` or `listen`: `HOST:PORT`, or the path of a local socket.
 * @param {any[]} args
 */
function addressOf(args) {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args
  if (typeof first === 'string' && Number.isNaN(Number(first))) return first
  if (first && typeof first === 'object') return first.path || `${first.host ?? ''}:${first.port ?? 0}`
  return `${typeof second === 'string' ? second : ''}:${typeof first === 'function' ? 0 : (first ?? 0)}`
}

/** @param {Report} report */
function probeSockets(report) {
  spy(net.Socket.prototype, 'connect', (args, socket) => {
    const address = addressOf(args)
    report('connect', address)
    socket.once('connect', () => report('accepted', address, []))
    socket.once(
      errorMonitor,
      (/** @type {any} */ error) => error?.code === 'ECONNREFUSED' && report('refused', address, []),
    )
  })
  spy(net.Server.prototype, 'listen', (args, server) => {
    report('bind', addressOf(args))
    server.prependOnceListener('listening', () => {
      const address = server.address()
      if (address) report('listen', typeof address === 'string' ? address : `${address.address}:${address.port}`)
    })
  })
  spy(dgram.Socket.prototype, 'bind', () => report('connect', 'a UDP port'))
  for (const owner of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype]) {
    for (const name of Object.keys(owner).filter((each) => /^(lookup|resolve|reverse)/.test(each))) {
      spy(owner, name, ([host]) => report('lookup', String(host)))
    }
  }
}

/**
 * @param {Report} report
 * @returns {() => void} reports the native built-in modules that have been loaded since the last call
 */
export function probeOutside(report) {
  wrap(process, 'dlopen', (call, args) => {
    const [module, file] = args
    let isHooked = false
    try {
      const result = call(args)
      isHooked = probeSqliteAddon(report, String(file), module.exports)
      return result
    } finally {
      report(isHooked ? 'load' : 'addon', String(file))
    }
  })
  probeNodeSqlite(report)
  probeSockets(report)
  const { moduleLoadList } = /** @type {any} */ (process)
  let checked = 0
  return () => {
    for (; checked < moduleLoadList.length; checked++) {
      const name = NATIVE_BUILT_IN.exec(moduleLoadList[checked])?.[1]
      if (name) report('addon', `node:${name}`, [])
    }
  }
}
