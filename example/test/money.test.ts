import { expect, it } from 'vitest'
import { formatPrice, percentOf } from '../src/money'

it('rounds a percentage to whole cents', () => {
  expect(percentOf(999, 15)).toBe(150)
})

it('formats a price', () => {
  expect(formatPrice(1250)).toBe('€12.50')
})
