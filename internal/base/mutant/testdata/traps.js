// Code in which a careless switch would act otherwise than the edit. It leaves out semicolons on purpose.
/* oxlint-disable */
traps[0] = function receivers() {
  const box = { text: ' Ab ', trim() { return this.text }, some() { return note(this.text) }, every() { return 0 } }
  note(box.trim().toLowerCase())
  note(box?.some())
  note((box.none || function () { 'use strict'; return typeof this })())
  return box.text
    // A comment with a dot. And a "?." too.
    .trim()
    .slice(note(1))
    .startsWith('b')
}
traps[1] = function chains() {
  for (const a of [{ b: { c: () => ' x', d: 1 } }, { b: null }, undefined]) {
    note(a?.b?.c().trim().length)
    note(a?.b?.[note('d')])
    note(a?.b?.e?.(note(2)))
    note(delete a?.b)
  }
}
traps[2] = async function waiting() {
  function* numbers() {
    return (yield 1) - (yield 2) > 0 && !(yield 3)
  }
  const steps = numbers()
  note([steps.next(), steps.next(5), steps.next(4), steps.next(0)])
  let sum = 1
  sum += await note(2)
  await note(sum)
  return (await note(null)) ?? -(await note(3))
}
traps[3] = function names() {
  let lazy
  lazy ??= () => 1
  note(lazy)
  note(null || function () {})
  note({ method: () => true }.method)
  const { fallback = class {} } = {}
  return fallback
}
traps[4] = function hoisting(late) {
  'use strict'
  note(early())
  note(function () { return typeof this }())
  var early
  function early() { return late === undefined }
  { const late = 1; note(late) }
}
traps[5] = function jumps() {
  outer: for (let i = 0; note(i) < 3; i++) {
    inner: {
      if (i === 0) break inner
      if (i === 1) note('one')
      else continue outer
    }
    switch (i) {
      case 0: note('zero')
      case 1: { note('low') } break
      default: note('never')
    }
  }
  let n = 2
  do n--
  while (note(n) > 0)
  try { note(n); throw n } catch { note('caught') } finally { note('last') }
}
traps[6] = function lines() {
  let a = 1
  a++
  [a].map(note)
  a > 1 && a < 3 && note(a)
  note
  !function () { note('called') }()
  'text'.trim().split('').map(note)
  a = a
    * // why
    3
  return !
    a
}
traps[7] = function classes() {
  class Base {
    static count = 1 + 1
    list = [1]
    flag = true
    constructor(size) { this.size = size }
    some() { return 1 }
    every() { return 2 }
    get double() { return this.size * 2 }
  }
  class Child extends Base {
    #own = 4
    constructor(size = 3 - 1) {
      super(size + 1)
      this.#own %= 3
    }
    some() { return super.some() + this.#own }
  }
  return [new Child(), new Child().some(), new Child(5).double, Base.count]
}
traps[8] = function operands() {
  const loud = (value) => ({ valueOf: () => note(value) })
  const depth = (n) => (note(n) < 1 ? 0 : (n % 2 || depth(n - 1)) && -depth(n - 1) - 1)
  note(loud(7) - loud(2) <= loud(5))
  note(typeof undeclared === 'undefined' || typeof undeclared.deep === 'string')
  note([1 | 6 ^ 3, 7 & 6 & 3, 8 >> 1 << 2, ~5, 0 ?? 1 ?? 2, 0 || 0 || 3])
  note(`a${1 + 2}
b`.length)
  note(/^a\d+$/.exec('a12'))
  return depth(3)
}
