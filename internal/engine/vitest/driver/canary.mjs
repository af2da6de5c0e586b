// Has Node's loader read a file. The follower thereby finds out whether this Node does that through `fs`.
export { PROJECT } from './spy.mjs?again'
