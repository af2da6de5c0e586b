const main = document.querySelector('main')
const filter = main.querySelector('input')
const [matchCount, clearFilter] = main.querySelector('.matches').children
const bar = document.querySelector('footer')
const [barText, allTests, closeBar] = bar.children
const files = [...main.querySelectorAll('.file')]
const testNames = JSON.parse(main.dataset.tests)

/** The `file` that the address names, and the `line` that the bar describes or else the one that was just `left`. */
let current = {}
/** Set while a key is held down. Browsers refuse a page that rewrites its address many times a second. */
let isRepeating = false

// Files and lines

const headingOf = (file) => file.firstElementChild
const pathOf = (file) => file.querySelector('.path').textContent
const numberOf = (line) => line.firstChild.textContent

/** Returns the lines of a file. Those of a large page are text in a noscript element until they are needed. */
function linesOf(file) {
  const unbuilt = file.querySelector('noscript')
  if (unbuilt) unbuilt.outerHTML = unbuilt.textContent
  return [...file.querySelectorAll('.line')]
}

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties)
  made.append(...children)
  return made
}

// The bar

const STATES = {
  covered: 'is covered',
  partial: 'is partly covered',
  uncovered: 'is not covered',
  'starts-gap': 'starts a gap',
  checked: 'is checked',
  'partly-checked': 'is not fully checked',
  unchecked: 'is unchecked',
}
const TESTS_NAMED = 3

function testsOf({ file, line }) {
  const set = line?.dataset.by ? JSON.parse(file.querySelector('data').value)[line.dataset.by] : {}
  const named = (indexes = []) => indexes.map((index) => testNames[index])
  return { verb: set.verb, known: named(set.known), perhaps: named(set.perhaps) }
}

function testsInWords({ verb, known, perhaps }) {
  const some = (tests) => {
    const more = tests.length - TESTS_NAMED
    return tests.slice(0, TESTS_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '')
  }
  return [
    known.length > 0 && `${verb} by ${some(known)}.`,
    perhaps.length > 0 && `Perhaps run by ${some(perhaps)}, whose lines are not recorded.`,
  ]
}

function describe({ file, line }, tests) {
  const state = Object.keys(STATES).find((name) => line.classList.contains(name))
  const gaps = [...file.querySelectorAll('.gap')]
  const reasons = (line.dataset.why?.split(' ') ?? []).map((index) => {
    const gap = gaps[index]
    const lead = gap.parentElement === line ? 'Gap: ' : `Gap at line ${numberOf(gap.parentElement)}: `
    return element('p', {}, lead, ...gap.cloneNode(true).childNodes, '.')
  })
  const link = element('a', { href: hashOf(current) }, `${pathOf(file)}:${numberOf(line)}`)
  const changed = line.classList.contains('changed') ? ' (changed)' : ''
  const verdict = ` ${STATES[state] ?? main.dataset.stateless}.${line.title && ` ${line.title}.`}`
  const byTests = testsInWords(tests).filter(Boolean).map((words) => element('p', { className: 'tests' }, words))
  return [element('p', {}, link, changed, verdict), ...reasons, ...byTests]
}

/** Shows the current line, or else a message, or else nothing. */
function fillBar(message) {
  const tests = testsOf(current)
  const paragraphs = current.line ? describe(current, tests) : message ? [element('p', {}, message)] : []
  barText.replaceChildren(...paragraphs.flatMap((paragraph) => [paragraph, ' ']))
  closeBar.hidden = paragraphs.length === 0

  const names = [...tests.known, ...tests.perhaps.map((test) => `${test} (perhaps)`)]
  const [heading, list] = allTests.children
  allTests.hidden = Math.max(tests.known.length, tests.perhaps.length) <= TESTS_NAMED
  heading.replaceChildren(`All ${names.length} test files `, element('kbd', {}, 't'))
  list.replaceChildren(...names.map((name) => element('li', {}, name)))
}

// The current place, and the address

const hashOf = ({ file, line }) => (file ? `#${file.id}${line ? `:${numberOf(line)}` : ''}` : '')
const addressWith = (hash) => location.href.split('#')[0] + hash

function remember() {
  if (!isRepeating) history.replaceState({ ...history.state, filter: filter.value }, '', addressWith(hashOf(current)))
}

/** Returns the last line that has scrolled under its file's heading, if the window's top is inside a file. */
function passedLine() {
  const at = (y, selector) => document.elementsFromPoint(innerWidth / 2, y).find((each) => each.matches(selector))
  const file = at(1, '.file')
  return file && at(headingOf(file).getBoundingClientRect().bottom - 1, '.line')
}

/** Notes how far the reader has scrolled, for a reload while no line is selected. */
function rememberView() {
  if (current.line || isRepeating) return
  const line = passedLine()
  history.replaceState({ ...history.state, view: line && [line.closest('.file').id, numberOf(line)] }, '')
}

function restoreView([id, number]) {
  const file = files.find((candidate) => candidate.id === id)
  const line = file && linesOf(file)[number - 1]
  if (!line) return
  file.open = line.closest('details').open = true
  scrollBy(0, line.getBoundingClientRect().bottom - headingOf(file).offsetHeight)
}

function setCurrent(place, message) {
  current.line?.removeAttribute('aria-current')
  current = place
  current.line?.setAttribute('aria-current', 'true')
  fillBar(message)
  if (!message) remember()
}

/** Scrolls a line into the room between its file's heading and the bar: a third of the way down, or just inside. */
function scrollToLine(line, isJump) {
  const top = headingOf(line.closest('.file')).offsetHeight
  const bottom = innerHeight - bar.offsetHeight
  const box = line.getBoundingClientRect()
  const spare = Math.max(bottom - top - box.height, 0)
  const margin = Math.min(spare / 2, 24)
  const wanted = isJump ? top + spare / 3 : Math.min(Math.max(box.top, top + margin), top + spare - margin)
  scrollBy(0, box.top - wanted)
}

function select(line, isJump) {
  if (!line) return
  const file = line.closest('.file')
  file.open = line.closest('details').open = true
  setCurrent({ file, line })
  line.tabIndex = -1
  line.focus({ preventScroll: true })
  scrollToLine(line, isJump)
}

function decoded(text) {
  try {
    return decodeURIComponent(text)
  } catch {
    return text // An address that was typed may hold a bare "%".
  }
}

/** Shows the first screen. The focus goes to the link that leads to the place that is left, if there is one. */
function returnToTop(message) {
  const link = [...document.querySelectorAll('header a')].find(({ hash }) => hash === hashOf(current))
  const focus = current.file && (link?.checkVisibility() ? link : document.querySelector('h1'))
  setCurrent({}, message)
  scrollTo(0, 0)
  focus?.focus()
}

/** Goes where the address says, with the filter that this entry of the history had. */
function followAddress() {
  const [, name, number] = location.hash.match(/^#?(.*?)(?::(\d+))?$/)
  const path = decoded(name)
  const file = files.find((candidate) => decoded(candidate.id) === path)
  filter.value = history.state?.filter ?? filter.value
  if (file && !matcher()(file)) filter.value = ''
  applyFilter()
  if (!file) {
    returnToTop(path && `This report has no file ${path}.`)
    return
  }
  const line = linesOf(file)[number - 1]
  if (line) {
    select(line, true)
    return
  }
  file.open = true
  headingOf(file).focus({ preventScroll: true })
  setCurrent({ file }, number && `${path} has no line ${number} in this report.`)
  scrollBy(0, file.getBoundingClientRect().top)
}

function followLink(link) {
  if (link.hash !== location.hash) history.pushState(null, '', addressWith(link.hash))
  followAddress()
}

/** Opens or closes a file or a fold, and keeps its heading where the reader sees it. */
function toggle(details) {
  const heading = headingOf(details)
  const file = details.closest('.file')
  const before = heading.getBoundingClientRect().top
  linesOf(file)
  details.open = !details.open
  heading.focus({ preventScroll: true })
  if (details === file || details.contains(current.line)) setCurrent(file.open ? { file } : {})
  scrollBy(0, heading.getBoundingClientRect().top - before)
}

/** Leaves the current line for the heading of its file, which is stuck in view. */
function deselect() {
  const { file, line } = current
  if (file) headingOf(file).focus({ preventScroll: true })
  setCurrent({ file, left: line })
  rememberView()
}

// The filter

const comparable = (text) => text.normalize().toLowerCase().replaceAll('\\', '/')
const comparablePaths = new Map(files.map((file) => [file, comparable(pathOf(file))]))

/** Returns a test for whether a file's path holds every word of the filter. */
function matcher() {
  const words = comparable(filter.value).split(/\s+/)
  return (file) => words.every((word) => comparablePaths.get(file).includes(word))
}

function applyFilter() {
  const wanted = filter.value.trim()
  const matches = matcher()
  const shown = Map.groupBy(files.filter(matches), (file) => file.parentElement)
  for (const file of files) file.toggleAttribute('hidden', !matches(file))
  for (const section of main.querySelectorAll('section')) {
    section.hidden = !shown.has(section)
    section.querySelector('.shown').textContent = wanted && `${shown.get(section)?.length} of `
  }
  const count = [...shown.values()].flat().length
  const words = count === 0 ? 'No file matches' : count === 1 ? '1 file matches' : `${count} files match`
  matchCount.textContent = wanted && `${words} “${wanted}”.`
  clearFilter.hidden = !wanted
}

function focusFilter() {
  filter.focus()
  filter.select()
}

function filterChanged() {
  applyFilter()
  setCurrent(current.file?.hidden ? {} : current)
}

// Keys

const shownFiles = () => files.filter((file) => !file.hidden)
const isFolded = (line) => line.parentElement.matches('.fold:not([open])')

function isInView(shown) {
  const { top, bottom } = shown.getBoundingClientRect()
  return bottom > 0 && top < innerHeight
}

/** Returns where the reader is: at the selected line, at the focus, or as far as the page has been scrolled. */
function position() {
  const focused = document.activeElement
  const isInFile = Boolean(focused.closest('.file'))
  if (current.line) return isInFile ? focused : current.line
  if (current.left && focused === headingOf(current.file) && isInView(current.left)) return current.left
  const passed = passedLine()
  // A file's heading is in view wherever the reader is in that file.
  const isAtFocus = !passed || (isInFile && isInView(focused) && focused !== headingOf(passed.closest('.file')))
  return isAtFocus ? focused : passed
}

/** Returns the nearest of some elements that lies after the reader, or before. */
function nearest(elements, forward) {
  const from = position()
  const side = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING
  const isAhead = (other) => from.compareDocumentPosition(other) & side
  return forward ? elements.find(isAhead) : elements.findLast(isAhead)
}

function stepLine(forward) {
  const file = position().closest('.file') ?? shownFiles()[0]
  if (file) select(nearest(linesOf(file).filter((line) => !isFolded(line)), forward))
}

/** Returns the lines that `n` visits. A gap outside the change is one only once the reader has unfolded it. */
function stopsOf(file) {
  const isStop = (line) => line.matches('.stop, .fold[open] > :has(.gap)')
  return file.classList.contains('has-gaps') ? linesOf(file).filter(isStop) : []
}

function stepGap(forward) {
  const order = forward ? shownFiles() : shownFiles().toReversed()
  const here = position().closest('.file')
  const after = order.indexOf(here) + 1
  let stop = here && nearest(stopsOf(here), forward)
  for (const file of [...order.slice(after), ...order.slice(0, after)]) stop ??= stopsOf(file).at(forward ? 0 : -1)
  select(stop, true)
}

function actionFor({ key, target }) {
  if (target === filter) return key === 'Enter' && (() => shownFiles()[0]?.firstElementChild.focus())
  const onLine = target.matches('.line')
  if (key === 'j' || (onLine && key === 'ArrowDown')) return () => stepLine(true)
  if (key === 'k' || (onLine && key === 'ArrowUp')) return () => stepLine(false)
  if (key === 'n' || key === 'p') return () => stepGap(key === 'n')
  if (key === 't' && !allTests.hidden) return () => (allTests.open = !allTests.open)
  if (key === 'Escape' && !closeBar.hidden) return deselect
  return key === '/' && focusFilter
}

// Events

document.addEventListener('keydown', (event) => {
  isRepeating = event.repeat
  const action = !event.ctrlKey && !event.metaKey && !event.altKey && actionFor(event)
  if (!action) return
  event.preventDefault()
  action()
})

document.addEventListener('keyup', () => {
  if (!isRepeating) return
  isRepeating = false
  remember()
})

document.addEventListener('click', (event) => {
  isRepeating = false // The key may have been let go in another window.
  const link = event.target.closest('a')
  const heading = event.target.closest('main summary')
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault()
    followLink(link)
  } else if (heading) {
    event.preventDefault()
    toggle(heading.parentElement)
  } else if (getSelection().isCollapsed) {
    select(event.target.closest('.line'))
  }
})

// The bar must not speak of one file while the reader is in another.
main.addEventListener('focusin', ({ target }) => {
  const file = target.closest('.file')
  if (file && current.line && file !== current.file) setCurrent({})
})

filter.addEventListener('input', filterChanged)
clearFilter.addEventListener('click', () => {
  filter.value = ''
  filter.focus()
  filterChanged()
})
closeBar.addEventListener('click', deselect)
allTests.addEventListener('toggle', () => current.line && scrollToLine(current.line))
// Two entries of the history may differ in their filter alone, and a browser scrolls by itself between the events.
addEventListener('popstate', followAddress)
addEventListener('hashchange', followAddress)
addEventListener('scrollend', rememberView)

// An offset that the browser kept would be wrong, since the files and folds that were open are closed again.
history.scrollRestoration = 'manual'
document.body.classList.add('scripted')
filter.hidden = main.querySelector('.keys').hidden = false
if (location.hash || history.state) followAddress()
if (history.state?.view && !current.line) restoreView(history.state.view)
