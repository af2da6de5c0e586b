// @vitest-environment happy-dom
import { expect, test } from 'vitest'
import { createApp } from 'vue'
import * as arms from '../src/arms'
import Badge from '../src/Badge.vue'
import { middleware, names, Queue } from '../src/names'
import { Panel } from '../src/Panel'
import * as saved from '../src/saved.js'
import { allowed, find, Store } from '../src/typed'
import * as wide from '../src/wide.js'

test('arms', () => {
  expect(arms.logic(1, 1, 'Ada').label).toBe('Ada')
  expect(arms.assign({ size: 1, open: true }).size).toBe(1)
  expect(arms.grade(60)).toBe('B')
  expect(arms.guard(1)).toBe('none')
  expect(arms.unpack({ width: 1, tabs: true }, 1)).toEqual([1, true, 1])
  expect(arms.sum([])).toBe(0)
  expect(() => arms.explode(() => JSON.parse('{'))).toThrow()
  expect(arms.nested(1)).toBe('positive')
})

test('names', () => {
  new Queue(1).push(1)
  expect(names([])).toEqual([])
  expect(middleware('a')).toBeTypeOf('function')
})

test.each([wide, saved])('wide', ({ first, greet, slash }) => {
  expect([first(1), greet('x').endsWith('x'), slash('*')]).toEqual(['one', true, false])
})

test('a component', () => {
  const root = document.createElement('div')
  createApp(Badge, { count: 1, tags: [] }).mount(root)
  expect(root.textContent).toContain('1')
})

test('JSX', () => {
  expect(Panel({ title: 'a', open: false }).tag).toBe('section')
})

test('typed', () => {
  expect(new Store().name).toBe('store')
  expect(find(['a'], 'a', { on() {} })).toBe('found the first')
  expect(allowed({ admin: false, age: 1, name: '' })).toBe(false)
})
