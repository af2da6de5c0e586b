#!/usr/bin/env node
import fs = require('fs')
const cast = <Shape>(<unknown>value)
const same = <T>(value: T): (A | B) => value
const curried = (): ((a: string) => void) => (a) => {}

type Mapped<T> = {
  -readonly [K in keyof T as `get${Capitalize<K & string>}`]+?: T[K]
}
type Head<T> = T extends readonly [infer H extends string, ...rest: unknown[]]
  ? H
  : T extends abstract new (...args: any[]) => infer R ? R : typeof import('a').b<T>
type Guard = ({ a, b: [c] }: Input, d?: -1) => d is unique symbol
interface Callable<T> extends A<T>, B.C {
  <U>(value: U): T
  new (): T
  get size(): number
  get?(): void
  readonly: boolean
}
declare global {
  var count: number
}
declare module 'a' {
  export class B {
    c: string
  }
}
namespace A.B {
  export const enum Level {
    Low = 1 << 2,
    'very high',
  }
}
export function overloaded(a: string): string
export function overloaded(
  a: unknown,
) {
  return {
    get, set: 1,
    async *walk() {},
    get [a]() { return (b as number) < 2 },
  } as const
}
const text = `
  // no comment

  ${a}
`
const größe = '😀 \
b'
