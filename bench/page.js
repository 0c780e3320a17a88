// Times the release build from each action to the paint of its result: page.js FILE_OR_FOLDER...
// A cell is that time in ms, and in brackets the longest main-thread task if one passed 50 ms.

import { statSync } from 'node:fs'
import path from 'node:path'
import { chromium } from '@playwright/test'
import { chromium as launchOptions } from '../end2end/support/browsers.js'
import { serveSite } from '../end2end/support/release.js'

/** Whole-file jobs are left out above this size. */
const WHOLE_FILE_BYTES = Number(process.env.WHOLE_FILE_MIB ?? 200) * 2 ** 20

/** Runs in the page. An action starts at the input event, and ends at the first paint with nothing under way. */
function instrument() {
  const state = { began: 0, longest: 0 }
  // For a folder, the task that fires the event is the browser's own listing of the files, and is left out.
  let isFolder = false
  addEventListener('input', ({ target }) => (isFolder = Reflect.get(target ?? {}, 'webkitdirectory') === true), true)
  new PerformanceObserver(list => {
    for (const task of list.getEntries())
      if (task.startTime + (isFolder ? 0 : task.duration) > state.began)
        state.longest = Math.max(state.longest, task.duration)
  }).observe({ type: 'longtask' })
  const painted = () => new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)))
  /** @param {string} shown A selector for what the action brings. */
  const measure = async shown => {
    Object.assign(state, { began: Infinity, longest: 0 })
    state.began = await new Promise(resolve => {
      for (const type of ['click', 'input', 'change', 'wheel'])
        addEventListener(type, () => resolve(performance.now()), { capture: true, once: true })
    })
    const isBusy = () =>
      [...document.querySelectorAll('progress')].some(
        bar => bar.checkVisibility() && !bar.ariaLabel?.includes('findings'),
      )
    do await painted()
    while (isBusy() || !document.querySelector(shown))
    const ms = performance.now() - state.began
    await painted()
    return [ms, state.longest]
  }
  Object.assign(window, { measure })
}

const server = await serveSite()
const browser = await chromium.launch(launchOptions)

/** @type {Map<string, Record<string, string>>} */
const results = new Map()

/** @param {string} file */
async function timeFile(file) {
  const page = await browser.newPage()
  page.setDefaultTimeout(60_000)
  await page.addInitScript(instrument)
  /** @type {(action: string, ms: number, longest?: number) => void} */
  const record = (action, ms, longest = 0) => {
    const text = `${Math.round(ms).toLocaleString('en')}${longest > 50 ? ` (${Math.round(longest)})` : ''}`
    results.set(action, { ...results.get(action), [file]: text })
  }
  /** @type {(action: string, shown: string, act: () => Promise<unknown>) => Promise<void>} */
  const time = async (action, shown, act) => {
    await page.evaluate(shown => void Object.assign(window, { measured: Reflect.get(window, 'measure')(shown) }), shown)
    await act()
    const [ms, longest] = await page.evaluate(() => Reflect.get(window, 'measured'))
    record(action, ms, longest)
  }
  /** @type {(role: 'button' | 'tab', name: string) => () => Promise<void>} */
  const press = (role, name) => () => page.getByRole(role, { name, exact: true }).click()
  const rows = '.pqi-in-window .pqi-data'
  const grid = (/** @type {string} */ name) => `[role=grid][aria-label="${name}"]`

  await page.goto(server.url)
  await page.getByText('Browse file').waitFor()
  record('First load', await page.evaluate(() => performance.now()))
  if (statSync(file).isDirectory()) {
    await time('First rows of a folder', rows, () => page.locator('input[webkitdirectory]').setInputFiles(file))
    await time('Tab: Dataset', grid('Files'), press('tab', 'Dataset'))
    return page.close()
  }
  await time('First preview, cold worker', rows, () => page.locator('input[multiple]').setInputFiles(file))
  await page.locator('.pqi-summary button').waitFor()
  await time('Findings, from opening again', '.pqi-summary button', () =>
    page.locator('input[multiple]').setInputFiles(file),
  )
  await time('Next', rows, press('button', 'Next'))
  await time('Last', rows, press('button', 'Last'))
  await page.getByText('Advanced').click()
  await page.getByLabel('First row (zero-based)').fill('0')
  await page.getByRole('textbox', { name: 'Preview rows' }).fill('1000')
  await time('1,000 rows', rows, press('button', 'Preview selected rows'))
  await page.locator(grid('Preview')).hover()
  await time('Scroll', '[data-row="550"] .pqi-data', () => page.mouse.wheel(0, 14_000))
  await time('Download CSV', 'body', press('button', 'Download CSV'))
  await time('Download JSON', 'body', press('button', 'Download JSON'))
  for (const tab of ['Columns', 'Row groups', 'File metadata', 'Layout', 'Readers', 'Column chunks'])
    await time(`Tab: ${tab}`, 'body', press('tab', tab))
  await time('All chunks', grid('Column chunks'), () =>
    page.getByLabel('Column-chunk detail group').selectOption({ label: 'All groups' }),
  )
  await time('Sort them', '[aria-sort]', () =>
    page.locator(grid('Column chunks')).getByText('Compressed bytes', { exact: true }).click(),
  )
  if (await page.getByLabel('Search Column chunks').count())
    await time('Search them', `${grid('Column chunks')}[aria-rowcount="1"]`, () =>
      page.getByLabel('Search Column chunks').fill('nowhere'),
    )
  await time('Tab: Storage distribution', 'canvas', press('tab', 'Storage distribution'))
  await press('tab', 'Skipping')()
  await page.getByLabel('Operator').selectOption({ label: '<' })
  await page.getByLabel('Value', { exact: true }).fill('1')
  await time('Skipping', '[aria-label=Skipping] :is([role=grid], [role=alert])', press('button', 'Explain skipping'))
  await press('tab', 'Export')()
  await time('Report', 'body', press('button', 'Download report with values'))
  if (statSync(file).size <= WHOLE_FILE_BYTES) {
    await time('Export all rows as CSV', 'body', press('button', 'Export rows'))
    await press('tab', 'Verify')()
    await time('Verify', grid('Coverage'), press('button', 'Verify file'))
  }
  await press('tab', 'Size trial')()
  await time('Size trial', grid('Estimated sizes'), press('button', 'Run size trial'))
  await page.close()
}

const files = process.argv.slice(2).map(file => path.resolve(file))
for (const file of files) await timeFile(file)
await browser.close()
server.close()

console.log(
  `| Action | ${files.map(file => path.parse(file).name).join(' | ')} |\n|${' --- |'.repeat(files.length + 1)}`,
)
for (const [action, cells] of results)
  console.log(`| ${action} | ${files.map(file => cells[file] ?? '').join(' | ')} |`)
