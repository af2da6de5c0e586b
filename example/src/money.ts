/** Amounts are whole cents. */
export type Cents = number

export function percentOf(amount: Cents, percent: number): Cents {
  return Math.round((amount * percent) / 100)
}

export function formatPrice(amount: Cents, currency = 'EUR'): string {
  return new Intl.NumberFormat('en', { style: 'currency', currency }).format(amount / 100)
}
