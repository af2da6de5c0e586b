const filter = document.getElementById('filter')
const statusBar = document.getElementById('status')
const files = [...document.querySelectorAll('details')]
filter.hidden = document.getElementById('keys').hidden = false

filter.addEventListener('input', () => {
  const wanted = filter.value.toLowerCase()
  for (const file of files) file.hidden = !file.querySelector('.path').textContent.toLowerCase().includes(wanted)
})

const STATES = {
  covered: 'is covered',
  partial: 'is partly covered',
  uncovered: 'is not covered',
  checked: 'is checked',
  unchecked: 'is not checked',
}

function describe(line) {
  const state = Object.keys(STATES).find((name) => line.classList.contains(name))
  const changed = line.classList.contains('changed') ? ' (changed)' : ''
  const sentences = [`Line ${line.firstChild.textContent}${changed} ${STATES[state] ?? 'does not count'}.`]
  for (const gap of line.querySelectorAll('.gap')) sentences.push(`Gap: ${gap.textContent}.`)
  if (line.dataset.tests) {
    const names = JSON.parse(line.closest('.source').dataset.tests)
    sentences.push(`Executed by ${line.dataset.tests.split(' ').map((index) => names[index]).join(', ')}`)
  }
  return sentences.join(' ')
}

function select(line, block = 'nearest') {
  if (!line) return
  line.closest('details').open = true
  line.tabIndex = -1
  line.focus({ preventScroll: true })
  line.firstChild.scrollIntoView({ block })
  statusBar.textContent = describe(line)
  history.replaceState(null, '', `#${line.id}`)
}

function stepLine(forward) {
  const from = document.activeElement
  if (from.matches('.line')) select(forward ? from.nextElementSibling : from.previousElementSibling)
  else select((from.closest('details') ?? files.find((file) => !file.hidden))?.querySelector('.line'))
}

function stepGap(forward) {
  const lines = [...document.querySelectorAll('details:not([hidden]) code + .gap')].map((gap) => gap.parentElement)
  if (!forward) lines.reverse()
  const ahead = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING
  select(lines.find((line) => document.activeElement.compareDocumentPosition(line) & ahead) ?? lines[0], 'center')
}

function actionFor(key, target) {
  if (target === filter) {
    return key === 'Enter' ? () => document.querySelector('details:not([hidden]) summary')?.focus() : undefined
  }
  const inSource = target.closest('.source') !== null
  if (key === 'j' || (inSource && key === 'ArrowDown')) return () => stepLine(true)
  if (key === 'k' || (inSource && key === 'ArrowUp')) return () => stepLine(false)
  if (key === 'n' || key === 'p') return () => stepGap(key === 'n')
  if (key === 'Escape' && inSource) return () => target.closest('details').querySelector('summary').focus()
  return key === '/' ? () => filter.focus() : undefined
}

document.addEventListener('keydown', (event) => {
  const action = !event.ctrlKey && !event.metaKey && !event.altKey && actionFor(event.key, event.target)
  if (!action) return
  event.preventDefault()
  action()
})

document.addEventListener('click', (event) => {
  if (getSelection().isCollapsed) select(event.target.closest('.line'))
})

select(document.getElementById(location.hash.slice(1))?.closest('.line'), 'center')
