// Has Node's loader read a file. The follower thereby finds out whether this Node does that through `fs`.
// @ts-expect-error -- TypeScript knows no query.
export { PROJECT } from './spy.mjs?again'
