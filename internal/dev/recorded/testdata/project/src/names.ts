export const double = (n: number): number => n * 2

export const load = async function (url: string, { retries = 1 } = {}) {
  return [url, retries]
}

export const handlers = {
  onSave(id: string) {
    return id
  },
  onClose: () => {
    return 'closed'
  },
}

export class Queue<T> {
  #items: T[] = []

  constructor(private readonly limit: number) {}

  get size(): number {
    return this.#items.length
  }

  push(item: T, urgent?: boolean): void {
    if (this.#items.length >= this.limit) {
      throw new Error('full')
    }
    this.#items.push(item)
  }

  static async from<T>(
    items: Map<string, T>,
    done: (count: number, last: T) => void,
  ): Promise<Queue<T>> {
    return new Queue<T>(items.size)
  }
}

export function names(users: { name: string; active: boolean }[]) {
  return users
    .filter((user) => user.active || user.name === 'root')
    .map(user => user.name.toUpperCase())
}

export const middleware = (config: string) => (next: () => string) => {
  return config + next()
}

export default function (input: string) {
  return input.trim()
}
