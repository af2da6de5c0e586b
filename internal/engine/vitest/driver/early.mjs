// Node preloads this in a worker whose probes must be set before Vitest starts there: for a custom environment, which
// is loaded ahead of the recorder, and for a vm pool, whose contexts keep the first exports of `fs` that they see.
import { hidePreload } from './probe-children.mjs'
import { workerWatcher } from './watcher.mjs'

hidePreload('early.mjs')
Object.assign(workerWatcher(), { early: true, sawEnvironment: true })
