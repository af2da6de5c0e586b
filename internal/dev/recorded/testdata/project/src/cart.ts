export interface Item {
  price: number
  quantity?: number
}

export interface Coupon {
  code: string
  expired: boolean
}

export function total(items: Item[], coupon?: Coupon, currency = 'EUR'): string {
  let sum = 0
  for (const item of items) {
    sum += item.price * (item.quantity ?? 1)
  }
  if (coupon?.expired) {
    // Support wants to hear of these.
    throw new Error(`expired: ${coupon.code}`)
  }
  if (coupon) {
    sum *= 0.9
  }
  return `${sum} ${currency}`
}

export function refund(order: { paid: boolean; total: number }): number {
  return order.paid ? order.total : 0
}

export function shipping(country: string, weight: number): number {
  switch (country) {
    case 'DE':
      return weight > 10 ? 9 : 4
    case 'AT':
    case 'CH':
      return 12
    default:
      throw new RangeError(country)
  }
}

export function parse(text: string): Item[] {
  try {
    return JSON.parse(text)
  } catch (error) {
    console.warn(error)
    return []
  }
}
