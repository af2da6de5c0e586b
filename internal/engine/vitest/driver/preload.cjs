// Unpacked beside each module that Node preloads, under that module's name. Node also runs preloads in the thread of a
// loader's hooks, the only one without a port to its parent. Before Node 24, an import there ends that thread.
const { isMainThread, parentPort } = require('node:worker_threads')

if (isMainThread || parentPort) require(__filename.replace(/cjs$/, 'mjs'))
