// No test imports this file.
export const LIMIT = 3

export function clamp(n: number): number {
  return n > LIMIT ? LIMIT : n
}

export const isEven = (n: number) => n % 2 === 0
