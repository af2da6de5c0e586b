import { type Item, total } from './cart'
import type { Cents } from './money'

const FREE_FROM: Cents = 5000

export function shippingCost(items: Item[], method: 'standard' | 'express' | 'pickup'): Cents {
  switch (method) {
    case 'standard':
      return total(items) >= FREE_FROM ? 0 : 490
    case 'express':
      return 1290
    case 'pickup':
      return 0
  }
}
