export const first = (n) => (n > 1 ? 'many' : 'one')
export function greet(name) {
  const wave = '👋🏽 héllo'; return name === '世界' ? wave + '🌍' : wave + name
}
export function slash(text) {
  return /[/*'"]/.test(text) && text.includes('// not a comment') /* a comment */ && text.length > 2
}
