// Uses the pages that browser_test.go has written, and asserts what a reader sees: the viewport, the focus, the address.
import assert from 'node:assert/strict'
import { createRequire } from 'node:module'
import path from 'node:path'
import { after, afterEach, test } from 'node:test'
import { pathToFileURL } from 'node:url'

const [dir, longPath, tools, executablePath] = process.argv.slice(2)
const { chromium } = createRequire(path.join(tools, 'index.js'))('playwright-core')
const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] })
after(() => browser.close())

const DESKTOP = { width: 1280, height: 800 }
const PHONE = { width: 390, height: 844 }
const trouble = []
afterEach(() => assert.deepEqual(trouble.splice(0), []))

async function newPage(options) {
  const made = await browser.newPage(options)
  made.on('console', (message) => trouble.push(message.text()))
  made.on('pageerror', (error) => trouble.push(error))
  made.on('request', (request) => request.isNavigationRequest() || trouble.push(request.url()))
  return made
}

const page = await newPage()
const urlOf = (name) => pathToFileURL(path.join(dir, `${name}.html`)).href

async function open(name, hash = '', viewport = DESKTOP) {
  await page.goto('about:blank')
  await page.setViewportSize(viewport)
  await page.goto(urlOf(name) + hash)
}

/** Waits until the events of the last action have been handled, and their effects drawn. */
const drawn = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))))
const plain = (text) => text.replaceAll(/\s+/g, ' ').trim()
const texts = async (locator) => (await locator.allTextContents()).map(plain)
const barText = async () => plain(await page.getByRole('status').textContent())
const address = () => page.evaluate(() => decodeURIComponent(location.hash.slice(1)))
const fileAt = (name, on = page) => on.locator('.file').filter({ has: on.getByText(name, { exact: true }) })
const headingOf = (name) => fileAt(name).locator('> summary')
const lineOf = (name, number, on = page) => fileAt(name, on).locator('.line').nth(number - 1)
const shownPaths = () => texts(page.locator('.path:visible'))
const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement)
const filter = page.getByRole('searchbox')

/** Reports whether both ends of an element are in the viewport, with nothing on top of them. */
const isSeen = (locator) =>
  locator.evaluate((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect()
    const corners = [[left + 4, top + 4], [right - 4, bottom - 4]]
    return corners.every(([x, y]) => element.contains(document.elementFromPoint(x, y)))
  })

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key)
  return address()
}

async function assertSelected(name, number) {
  await drawn()
  const line = lineOf(name, number)
  assert.equal(await address(), `${name}:${number}`)
  assert.ok((await barText()).startsWith(`${name}:${number} `), await barText())
  assert.ok(await isSeen(line), `line ${number} is seen`)
  assert.ok(await hasFocus(line), `line ${number} has the focus`)
  assert.equal(await page.locator('[aria-current]').count(), 1)
}

async function describe(name, number) {
  await page.evaluate((hash) => (location.hash = hash), `${name}:${number}`)
  await assertSelected(name, number)
  return (await barText()).slice(`${name}:${number} `.length)
}

const PLACES = ['src/orders.ts:602–603', 'src/orders.ts:705–707', 'src/fresh.ts:1–7', `${longPath}:32–33`, 'src/stray.ts:1–2']

test('the first screen of a change has its verdict, its untested lines and labelled figures', async () => {
  await open('change')
  const links = page.getByRole('navigation', { name: 'Untested in the change' }).getByRole('link')
  assert.deepEqual((await texts(links)).toSorted(), PLACES.toSorted())
  for (const link of await links.all()) assert.ok(await isSeen(link))

  assert.match(await page.locator('header > p').textContent(), /^Changes since main /)
  const card = page.locator('.card').first()
  assert.equal(plain(await card.textContent()), 'Changed lines 40% 8 of 20 Target 45%: cover 1 more')
  const red = await page.locator('.verdict').evaluate((badge) => getComputedStyle(badge).backgroundColor)
  assert.equal(await card.locator('b').evaluate((value) => getComputedStyle(value).color), red)
  assert.deepEqual(await texts(page.locator('.figures h2')), ['The change', 'The whole project'])
  assert.deepEqual(await texts(headingOf('src/orders.ts').locator('.figure')),
    ['4/8 changed lines', '1/2 changed branches', '95.41% of all its lines'])
  assert.deepEqual(await texts(page.locator('.tag')),
    ['new', 'unreached', 'new', 'not measured', 'below threshold', 'outside the totals'])
})

test('a changed file is open at its hunks, and the rest unfolds', async () => {
  await open('change')
  const orders = fileAt('src/orders.ts')
  const numbers = async () => (await texts(orders.locator('.line > b:visible'))).map(Number)
  const from = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i)
  assert.deepEqual(await numbers(), [...from(598, 612), ...from(698, 711)])
  assert.deepEqual(await texts(orders.locator('.fold > summary')),
    ['Lines 1–597, 7 other gaps', 'Lines 613–697', 'Lines 712–800'])
  assert.equal(await fileAt('src/old.ts').getAttribute('open'), null)
  await orders.getByText('Lines 613–697').click()
  assert.deepEqual(await numbers(), from(598, 711))
})

test('n goes through the change first, and to its old gaps only once they are unfolded', async () => {
  await open('change')
  const listed = (await texts(page.locator('.places a'))).map((place) => place.replace(/–\d+$/, ''))
  for (const place of [...listed, 'src/old.ts:12', listed[0]]) assert.equal(await press('n'), place)
  assert.equal(await press('p'), 'src/old.ts:12')
  await describe('src/orders.ts', 612)
  assert.equal(await press('j'), 'src/orders.ts:698')
  await page.getByText('Lines 1–597').click()
  await press('n')
  await assertSelected('src/orders.ts', 2)
})

test('the bar gives each line its tests or its reason', async () => {
  await open('change')
  const flows = 'Run by test/all.test.ts, test/e2e/flow0.test.ts, test/e2e/flow1.test.ts and 4 more.'
  assert.equal(await describe('src/orders.ts', 606), `(changed) is covered. ${flows}`)
  await press('t')
  await drawn()
  assert.equal(await page.locator('footer li:visible').count(), 7)
  assert.ok(await isSeen(lineOf('src/orders.ts', 606)))
  assert.equal(await describe('src/orders.ts', 596), 'is covered. Run by test/all.test.ts.')
  assert.equal(await page.locator('footer li:visible').count(), 0)
  assert.match(await describe('src/orders.ts', 602), /^\(changed\) is partly covered\. Gap: if .* was never true\. Run by /)
  assert.match(await describe('src/orders.ts', 603), /^\(changed\) is not covered\. Gap at line 602: if .* was never true\.$/)
  assert.equal(await describe('src/orders.ts', 701), 'starts a gap. Gap: step70(amount) was never called.')
  assert.equal(await describe('src/orders.ts', 707), '(changed) is not covered. Gap at line 701: step70(amount) was never called.')
  assert.equal(await describe('src/orders.ts', 610), 'does not count.')
  assert.equal(await describe('src/stray.ts', 2), '(changed) is not covered. Gap at line 1: this file is missing from the coverage.')
  assert.equal(await describe('src/old.ts', 6), 'is covered. Perhaps run by test/all.test.ts, whose lines are not recorded.')
})

test('links, reloads, Back and Forward land on their line', async () => {
  await open('change')
  const link = page.getByRole('link', { name: '705–707' })
  await link.click()
  await assertSelected('src/orders.ts', 705)
  await page.getByRole('link', { name: '32–33' }).click()
  await assertSelected(longPath, 32)
  await page.evaluate(() => scrollBy(0, -600))
  await page.reload()
  await assertSelected(longPath, 32)
  const { hash } = new URL(page.url())
  await page.goBack()
  await assertSelected('src/orders.ts', 705)
  await page.goBack()
  await drawn()
  assert.deepEqual([await address(), await barText(), await isSeen(link), await hasFocus(link)], ['', '', true, true])
  await page.goForward()
  await assertSelected('src/orders.ts', 705)

  await open('broken', hash) // in which the file has another rank
  await assertSelected(longPath, 32)
})

test('with no line selected, keys and a reload start from what the reader sees', async () => {
  await open('broken', '#src/orders.ts:403')
  assert.equal(await press('Escape', 'j'), 'src/orders.ts:404')
  await page.getByRole('contentinfo').getByRole('button').click()
  assert.equal(await press('k'), 'src/orders.ts:403')

  await press('Escape')
  await lineOf('src/orders.ts', 222).evaluate((line) => {
    line.scrollIntoView({ block: 'center' })
    return new Promise((done) => addEventListener('scrollend', done))
  })
  const top = async () => (await lineOf('src/orders.ts', 222).boundingBox()).y
  const before = await top()
  await page.reload()
  await drawn()
  assert.ok(Math.abs((await top()) - before) < 20, 'it is within a line of where it was')
  const number = Number((await press('j')).split(':')[1])
  assert.ok(number > 200 && number < 222, `j went to line ${number}`)
})

test('an address that this report lacks says so', async () => {
  await open('change', '#src/gone%.ts:3')
  assert.equal(await barText(), 'This report has no file src/gone%.ts.')
  await open('change', '#src/old.ts:99')
  assert.equal(await barText(), 'src/old.ts has no line 99 in this report.')
  assert.ok(await isSeen(lineOf('src/old.ts', 1)))
})

test('closing a file keeps the view and the focus, and empties the bar', async () => {
  const heading = headingOf('src/orders.ts')
  const byMouse = () => page.mouse.click(300, 15) // where the heading is stuck
  for (const close of [() => press('Escape', 'Enter'), byMouse]) {
    await open('broken', '#src/orders.ts:400')
    await close()
    await drawn()
    assert.equal(await fileAt('src/orders.ts').getAttribute('open'), null)
    assert.deepEqual([await isSeen(heading), await hasFocus(heading), await barText(), await address()], [true, true, '', ''])
  }
})

test('the bar follows clicks and held keys, and lets go of a line that the reader has left', async () => {
  await open('broken', '#src/orders.ts:100')
  await lineOf('src/orders.ts', 105).click()
  await assertSelected('src/orders.ts', 105)
  await page.evaluate(() => {
    const send = (type) => document.activeElement.dispatchEvent(new KeyboardEvent(type, { key: 'j', repeat: true, bubbles: true }))
    for (let i = 0; i < 210; i++) send('keydown') // Chromium ignores what follows 200 changes of the address
    send('keyup')
  })
  await assertSelected('src/orders.ts', 315)
  await press('Tab', 'Tab') // past the last fold, to the next file
  assert.equal(await barText(), '')
  await describe('src/orders.ts', 5)
  await filter.fill('old')
  assert.deepEqual([await barText(), await address()], ['', ''])
})

test('the filter trims, counts, says when nothing matches, and survives Back', async () => {
  await open('broken')
  assert.match(await page.locator('header > p').textContent(), /; 7 files: /)
  assert.deepEqual(await texts(page.locator('main h2')), [
    '5 files, worst first, and then 2 with nothing to cover', '2 files with nothing to cover',
  ])
  assert.equal((await shownPaths()).length, 7)

  await press('/', ...' SRC/O ')
  assert.deepEqual(await shownPaths(), ['src/orders.ts', 'src/old.ts'])
  assert.equal(await page.locator('main h2:visible').innerText(), '2 of 5 files')
  await filter.fill(' old.ts ')
  await page.goto('about:blank')
  await page.goBack()
  assert.deepEqual([await filter.inputValue(), await shownPaths()], [' old.ts ', ['src/old.ts']])
  await page.locator('.places a').click()
  await assertSelected('src/orders.ts', 702)
  await page.goBack()
  await drawn()
  assert.deepEqual(await shownPaths(), ['src/old.ts'])

  await filter.fill('<b>zebra')
  assert.ok(await isSeen(page.getByText('No file matches “<b>zebra”.')))
  await page.getByRole('button', { name: 'Clear the filter' }).click()
  assert.deepEqual([(await shownPaths()).length, await hasFocus(filter)], [7, true])
})

test('failures, lost lines and each kind of threshold are on the first screen', async () => {
  await open('broken')
  assert.equal(await page.locator('.verdict').textContent(), 'Tests failed')
  assert.ok(await isSeen(page.getByRole('group', { name: 'Failures' }).filter({ hasText: 'orders > <b>sum</b>' })))
  assert.deepEqual(await texts(page.getByRole('navigation', { name: 'Lost since the baseline' }).getByRole('listitem')),
    ['src/orders.ts:702–705 covered in the baseline, and lost since'])
  assert.deepEqual(await texts(page.locator('.fold > summary')), ['Lines 1–698, 8 other gaps', 'Lines 709–800'])
  const cards = await texts(page.locator('.card'))
  assert.equal(cards[0], 'Lines 94.07% 254 of 270 · -1.11 vs baseline Target 60%: met Baseline 95.18%: cover 3 more')
  assert.match(cards[3], /Limit of 3 uncovered: cover 11 more/)
  await page.locator('.missed').getByRole('link').click()
  assert.deepEqual([await address(), await isSeen(lineOf('src/fresh.ts', 1))], ['src/fresh.ts', true])
  assert.match(await fileAt('src/fresh.ts').locator('.advice').textContent(), /^No test reaches this file\. Add tests in a new/)
})

test('the page of mutants', async () => {
  await open('mutants')
  assert.equal(plain(await page.locator('.card.poor').textContent()), 'Unchecked places 1 Limit 0: check 1 more')
  assert.deepEqual(await texts(page.locator('.fold > summary')), ['Lines 1–17'])
  await page.getByRole('navigation').getByRole('link').click()
  await assertSelected('src/price.ts', 22)
  assert.match(await barText(), /is unchecked\. \d mutants: \d killed, 1 survived\. Gap: .*cents > 100.* Run by test\/all\.test\.ts\.$/)
  assert.equal(await describe('src/price.ts', 23), '(changed) is checked. 1 mutant: 1 killed. Killed by test/price.test.ts.')
  assert.equal(await describe('src/price.ts', 24), '(changed) is not fully checked. 1 mutant: 1 undecided.')
  assert.equal(await describe('src/price.ts', 25), '(changed) has no mutant.')
  assert.equal(await describe('src/price.ts', 26), '(changed) is not covered. No test runs its 2 mutants.')
})

test('at 390 px nothing runs off the edge', async () => {
  for (const name of ['broken', 'mutants', 'change']) {
    await open(name, '', PHONE)
    assert.ok(await isSeen(page.locator('.places b').first()), name)
    await press('n')
    const cutOff = await page.evaluate(() => {
      for (const details of document.querySelectorAll('details')) details.open = true
      const all = document.querySelectorAll('.gap, code, .path, .figure, .tag, .card, .places a, .places a *, pre, li, footer p')
      const isCut = (element) => element.getBoundingClientRect().right > 390 || element.scrollWidth > element.clientWidth
      return [...all].filter(isCut).map((element) => element.textContent)
    })
    assert.deepEqual(cutOff, [], name)
  }
  await page.getByRole('link', { name: '32–33' }).click()
  await assertSelected(longPath, 32)
})

/** Runs in the page, and returns the kinds of text whose contrast is below WCAG's 4.5. */
function faintTexts() {
  const luminance = (colour) => {
    const [r, g, b] = colour.match(/\d+/g).map((v) => (v / 255 <= 0.04045 ? v / 255 / 12.92 : ((v / 255 + 0.055) / 1.055) ** 2.4))
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05
  }
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor
    return colour.startsWith('rgba') ? behind(element.parentElement) : colour
  }
  const faint = [...document.querySelectorAll('body *')].filter((element) => {
    const ratio = luminance(getComputedStyle(element).color) / luminance(behind(element))
    return element.firstChild?.nodeType === Node.TEXT_NODE && Math.max(ratio, 1 / ratio) < 4.5
  })
  const kinds = new Set(faint.map((element) => `${element.tagName}.${element.className} on ${behind(element)}`))
  return { isDark: luminance(behind(document.body)) < 0.1, faint: [...kinds] }
}

test('all text is legible in light and in dark', async () => {
  await open('change', '#src/orders.ts:602')
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme })
    assert.deepEqual(await page.evaluate(faintTexts), { isDark: colorScheme === 'dark', faint: [] })
  }
})

test('a screen reader is told what the colours say', async () => {
  await open('change')
  assert.match(await lineOf('src/orders.ts', 603).ariaSnapshot(), /changed 603 not covered/)
})

test('2,000 files start as few elements, and each can be reached', async () => {
  const last = 'src/area49/module1999.ts'
  await open('many', `#${last}:23`, PHONE)
  assert.ok((await page.evaluate(() => document.querySelectorAll('*').length)) < 100_000)
  await drawn()
  const line = page.locator('[aria-current]')
  assert.deepEqual([await isSeen(line), await hasFocus(line)], [true, true])
  assert.equal(await barText(), `${last}:23 is not covered. Gap at line 21: step2(amount) was never called.`)
  assert.equal(await press('p', 'p', 'p'), 'src/area49/module1949.ts:21')
  await drawn()
  assert.ok(await isSeen(line))
  await press('/', ...'e1234', 'Enter', 'Enter', 'j', 'j', 'j')
  assert.match(await barText(), /^src\/area34\/module1234\.ts:3 is covered\. Run by test\/all\.test\.ts\.$/)
  assert.ok((await line.textContent()).includes('</noscript><img src=x>'))
  assert.equal(await page.evaluate(() => document.images.length), 0)
})

test('without scripts, links and folds work, and every file has its source', async () => {
  const still = await newPage({ javaScriptEnabled: false, viewport: DESKTOP })
  await still.goto(urlOf('change'))
  await still.getByRole('link', { name: '32–33' }).click()
  assert.ok(await isSeen(lineOf(longPath, 32, still)))
  await still.getByText('Lines 1–597').click()
  assert.ok(await lineOf('src/orders.ts', 3, still).isVisible())
  assert.equal(await still.locator('input:visible, button:visible, img').count(), 0)

  await still.goto(urlOf('some'))
  await still.locator('main summary').last().click()
  assert.equal(await still.locator('noscript').last().locator('.line:visible').count(), 120)
})
