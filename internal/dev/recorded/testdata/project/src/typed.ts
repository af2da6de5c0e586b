export class Store {
  name = 'store'

  reset = (hard: boolean): Store => {
    this.name = hard ? '' : this.name
    return this
  }
}

export class Unused {
  size = 0
}

export const compose = <T>(first: (value: T) => T): ((value: T) => T) => {
  return (value) => first(value)
}

export function find(keys: string[], wanted: string, emitter: { on(name: string, listener: (error: Error) => void): void }) {
  emitter.on('error', (error) => {
    throw error
  })
  while (keys.length > 0) {
    if (keys.pop() === wanted) {
      return `found ${wanted === 'a' ? 'the first' : wanted}`
    }
  }
  const fallback = keys.join()
  return fallback
}

export function allowed(user: { admin: boolean; age: number; name: string }) {
  if (user.admin && (user.age > 17 || user.name === 'root')) {
    return true
  }
  return (() => user.age > 99 && user.name !== '')()
}
