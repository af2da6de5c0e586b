// Reads the files that outputs_test.go had written to out/.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { after, test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'

const [odd, readers, tools, executablePath] = process.argv.slice(2)
const load = createRequire(path.join(readers, 'index.js'))
const read = (format) => readFileSync(`out/report.${format}`, 'utf8')
const { files } = JSON.parse(read('json'))
const counts = (metric) => Object.fromEntries(files.map((file) => [file.path, [file[metric].covered, file[metric].total]]))

const { chromium } = createRequire(path.join(tools, 'index.js'))('playwright-core')
const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] })
after(() => browser.close())

test('the run is the one expected', () => {
  assert.deepEqual(counts('lines'), { [odd]: [0, 1], 'src/sign.ts': [4, 5] })
})

test('istanbul', () => {
  const map = load('istanbul-lib-coverage').createCoverageMap(JSON.parse(read('istanbul')))
  for (const file of files) {
    const summary = map.fileCoverageFor(path.resolve(file.path)).toSummary()
    for (const metric of ['lines', 'statements', 'functions', 'branches']) {
      assert.deepEqual([summary[metric].covered, summary[metric].total], counts(metric)[file.path])
    }
  }
})

for (const [format, parse] of [
  ['lcov', (text, done) => load('lcov-parse').source(text, done)],
  ['cobertura', load('cobertura-parse').parseContent],
]) {
  test(format, async () => {
    const records = await promisify(parse)(read(format))
    for (const metric of ['lines', 'functions', 'branches']) {
      const found = records.map(({ file, [metric]: { details } }) => [file, [details.filter((item) => item.hit || item.taken).length, details.length]])
      assert.deepEqual(Object.fromEntries(found), counts(metric), metric)
    }
  })
}

const isCommand = (line) => line.trim().startsWith('::')

test('the log of GitHub Actions holds our commands and no other', () => {
  const lines = readFileSync('out/log', 'utf8').split('\n')
  assert.deepEqual(lines.filter(isCommand), read('github').trimEnd().split('\n'))
  assert.deepEqual(lines.filter((line) => !isCommand(line) && line.includes('##[')), [])

  const annotations = lines.filter(isCommand).map((line) => {
    const [, level, properties] = line.match(/^::(\w+) (.*?)::/)
    return { level, ...Object.fromEntries(properties.split(',').map((pair) => pair.split(/=(.*)/, 2).map(decodeURIComponent))) }
  })
  assert.deepEqual(annotations.filter(({ file }) => file).map(({ level, file, line }) => `${level} ${file}:${line}`).toSorted(), [
    'error test/zero.test.ts:3', `warning ${odd}:2`, 'warning src/sign.ts:6',
  ])
  assert.ok(annotations.some(({ title }) => title.endsWith('``` 100%, ##[error]')))
})

test('markdown', async () => {
  const page = await browser.newPage()
  await page.setContent(load('marked').parse(read('markdown')))
  assert.equal(await page.locator('img, b, em, a, script').count(), 0)
  assert.deepEqual(await page.locator('table').last().locator('td:first-child').allTextContents(), ['src/sign.ts', odd])
  const text = await page.locator('body').textContent()
  for (const part of ['</code></script><img src=x> ``` ]]>', '<img src=x> ``` 100%', 'Patch coverage: 60%']) assert.ok(text.includes(part), part)
  const outsideCode = await page.evaluate(() => {
    for (const code of document.querySelectorAll('code')) code.remove()
    return document.body.textContent
  })
  assert.doesNotMatch(outsideCode, /@\w/)
})

async function openPage(options) {
  const page = await browser.newPage(options)
  const trouble = []
  page.on('console', (message) => trouble.push(message.text()))
  page.on('pageerror', (error) => trouble.push(error))
  page.on('request', (request) => request.isNavigationRequest() || trouble.push(request.url()))
  await page.goto(pathToFileURL('out/report.html').href)
  return { page, trouble }
}

test('html shows text as text, and needs no script or other file', async () => {
  const { page, trouble } = await openPage({ javaScriptEnabled: false })
  assert.deepEqual(await page.locator('.path').allTextContents(), ['src/sign.ts', odd])
  assert.equal(await page.locator('img').count(), 0)
  for (const [index, file] of ['src/sign.ts', odd].entries()) {
    const shown = await page.locator('.file').nth(index).locator('.line > code').allTextContents()
    assert.equal(`${shown.join('\n')}\n`, readFileSync(file, 'utf8'))
  }
  const sign = page.locator('.file').first()
  const numbers = (mark) => sign.locator(`.${mark} > b`).allTextContents()
  assert.deepEqual([await numbers('changed'), await numbers('partial'), await numbers('uncovered')], [[...'234567'], ['5'], ['6']])
  assert.deepEqual(await sign.locator('.c').allTextContents(), ['/* 😀 */'])
  assert.ok(await sign.locator('.gap').isVisible())
  assert.deepEqual(trouble, [])
})

// The rest of the page is tested without a run, in internal/report/htmlreport.
test('html names the test files that ran a line', async () => {
  const { page, trouble } = await openPage()
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key)
    return (await page.getByRole('status').textContent()).trim()
  }
  assert.match(await press('n'), /^src\/sign\.ts:5 \(changed\) is partly covered\. Gap: .*never true\. Run by test\/plus\.test\.ts\.$/)
  assert.match(await press('k', 'ArrowUp'), /^src\/sign\.ts:3 .*Run by test\/zero\.test\.ts\.$/)
  assert.match(await press('k'), /Run by test\/plus\.test\.ts, test\/zero\.test\.ts\.$/)
  await press('n', 'n')
  await page.reload()
  assert.ok((await press()).startsWith(`${odd}:1 `))
  assert.deepEqual(trouble, [])
})
