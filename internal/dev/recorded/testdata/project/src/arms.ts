export function logic(a: number, b: number, name?: string) {
  const both = a > 5 && b > 5
  const either = a > 0 || b > 0
  const label = name ?? 'nobody'
  const mixed = (a > 5 && b > 1) || (a > 0 && b > 0) || name === 'x'
  return { both, either, label, mixed }
}

export function assign(options: { size?: number; open?: boolean }) {
  options.size ??= 10
  options.open ||= isOpen()
  return options
}

function isOpen() {
  return true
}

export function grade(score: number) {
  if (score > 90) return 'A'
  else if (score > 50) {
    return 'B'
  } else {
    return 'C'
  }
}

export function guard(value: unknown) {
  if (
    typeof value !== 'string' ||
    value.length === 0
  ) {
    return 'none'
  }
  const trimmed = value.trim()
  return trimmed.length > 3
    ? trimmed.slice(0, 3)
    : trimmed
}

export function unpack({ width = 80, tabs: useTabs = false }: { width?: number; tabs?: boolean }, depth: number = 2) {
  return [width, useTabs, depth]
}

export function sum(rows: number[][]) {
  let result = 0
  for (const row of rows) {
    result += row.length
  }
  return result
}

export function explode(fail: () => void) {
  fail()
  return 'survived'
}

export function nested(n: number) {
  return n < 0 ? 'negative' : n === 0 ? 'zero' : 'positive'
}
