import { expect, test } from 'vitest'
import { parse, shipping, total } from '../src/cart'

test('cart', () => {
  expect(total([{ price: 10, quantity: 1 }], { code: 'A', expired: false }, 'USD')).toBe('9 USD')
  expect(shipping('DE', 1)).toBe(4)
  expect(parse('[]')).toEqual([])
})
