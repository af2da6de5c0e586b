import { expect, it } from 'vitest'
import { shippingCost } from '../src/shipping'

const mugs = (quantity: number) => [{ sku: 'mug', price: 1200, quantity }]

it('charges for standard shipping of a small order', () => {
  expect(shippingCost(mugs(1), 'standard')).toBe(490)
})

it('ships a large order free', () => {
  expect(shippingCost(mugs(5), 'standard')).toBe(0)
})

it('always charges for express shipping', () => {
  expect(shippingCost(mugs(5), 'express')).toBe(1290)
})
