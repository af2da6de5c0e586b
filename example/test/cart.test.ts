import { describe, expect, it } from 'vitest'
import { addItem, total } from '../src/cart'

const mug = { sku: 'mug', price: 1200, quantity: 1 }
const tea = { sku: 'tea', price: 450, quantity: 2 }

describe('addItem', () => {
  it('appends a new product', () => {
    expect(addItem([mug], tea)).toEqual([mug, tea])
  })

  it('adds to the quantity of a product in the cart', () => {
    expect(addItem([mug, tea], mug)).toEqual([{ ...mug, quantity: 2 }, tea])
  })
})

describe('total', () => {
  it('sums price times quantity', () => {
    expect(total([mug, tea])).toBe(2100)
  })

  it('takes off a coupon', () => {
    expect(total([mug, tea], { code: 'TEN', percentOff: 10 })).toBe(1890)
  })
})
