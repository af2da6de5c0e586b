// Runs each mutant of traps.js written in, switched on among all others, and switched on alone. All three must note the
// same things.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'

const { name, source, switched, trials } = JSON.parse(readFileSync(0, 'utf8'))
const AsyncFunction = (async () => {}).constructor
const show = (value) => JSON.stringify(value, (_, part) => (typeof part === 'object' ? part : `${typeof part} ${part}`))

async function run(code, active) {
  const notes = []
  const reached = new Set()
  const traps = []
  globalThis[name] = (number) => reached.add(number) && number === active
  function note(value) {
    if (notes.push(typeof value === 'function' ? value.name : show(value)) > 500) throw new RangeError('endless')
    return value
  }
  new AsyncFunction('note', 'traps', code)(note, traps)
  for (const trap of traps) {
    try {
      note(await trap())
    } catch (error) {
      notes.push(error.name)
    }
  }
  return { notes, reached }
}

const original = await run(source)
const { notes, reached } = await run(switched)
assert.deepEqual(notes, original.notes)
assert.deepEqual(notes.filter((text) => text?.endsWith('Error')), [])

let noticed = 0
for (const [number, { Label, Edited, Alone }] of trials.entries()) {
  const want = (await run(Edited)).notes
  assert.deepEqual([Label, (await run(switched, number)).notes], [Label, want])
  assert.deepEqual([Label, (await run(Alone, number)).notes], [Label, want])
  if (!reached.has(number)) assert.deepEqual([Label, want], [Label, notes], `${Label} acts, but was not reached`)
  if (String(want) !== String(notes)) noticed++
}
assert.ok(reached.size < trials.length, 'no trap has code that is never reached')
assert.ok(noticed > 150, `only ${noticed} of ${trials.length} mutants change what is noted`)
