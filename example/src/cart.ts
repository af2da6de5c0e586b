import { type Cents, percentOf } from './money'

export interface Item {
  sku: string
  price: Cents
  quantity: number
}

export interface Coupon {
  code: string
  percentOff: number
  expired?: boolean
}

export function addItem(items: Item[], item: Item): Item[] {
  if (!items.some(({ sku }) => sku === item.sku)) {
    return [...items, item]
  }
  return items.map((old) => (old.sku === item.sku ? { ...old, quantity: old.quantity + item.quantity } : old))
}

export function total(items: Item[], coupon?: Coupon): Cents {
  if (coupon?.expired) {
    throw new Error(`Coupon ${coupon.code} has expired`)
  }
  const subtotal = items.reduce((sum, item) => sum + item.price * item.quantity, 0)
  return coupon ? subtotal - percentOf(subtotal, coupon.percentOff) : subtotal
}

export function refund(paid: Cents, daysSincePurchase: number): Cents {
  return daysSincePurchase <= 30 ? paid : percentOf(paid, 50)
}
