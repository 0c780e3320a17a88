// Previews, verifies and exports large or wide files in the release build: large.js FILE...
// It prints a table of seconds and of the worker's memory, and fails on any alert.

import { mkdtempSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { chromium } from '@playwright/test'
import { chromium as launchOptions } from '../end2end/support/browsers.js'
import { serveSite } from '../end2end/support/release.js'

/** Of a file with `pictures` in its name, only this many rows are exported. */
const PICTURES = 400
const MIB = 2 ** 20

/** @param {import('@playwright/test').Page} page */
const workerMemory = page =>
  page.workers()[0].evaluate(async () => {
    const bindings = await import(location.href.replace('loader.js', 'worker.js'))
    return /** @type {number} */ ((await bindings.default()).memory.buffer.byteLength)
  })

/** @type {(page: import('@playwright/test').Page, file: string) => Promise<string[]>} */
async function measure(page, file) {
  /** @type {string[]} */
  const cells = []
  /** @type {(act: () => Promise<unknown>, shown: string) => Promise<void>} */
  const time = async (act, shown) => {
    const began = performance.now()
    await act()
    const isOver = (/** @type {string} */ text) =>
      document.querySelector('[role=alert]') !== null || document.body.textContent.includes(text)
    await page.waitForFunction(isOver, shown)
    cells.push(((performance.now() - began) / 1000).toFixed(2))
    for (const alert of await page.getByRole('alert').allInnerTexts()) throw new Error(`${file}: ${alert}`)
  }
  /** @type {(role: 'button' | 'tab', name: string) => () => Promise<void>} */
  const press = (role, name) => () => page.getByRole(role, { name, exact: true }).click()

  await time(() => page.locator('input[multiple]').setInputFiles(file), 'Rows 0–')
  const rows = Number((await page.locator('.pqi-summary dd').first().innerText()).replaceAll(',', ''))
  await page.getByText('Preview columns').click()
  await press('button', 'Select all')()
  await page.getByText('Advanced').click()
  // A short file is previewed whole, which shows what its width costs.
  const isShort = rows <= 1000
  const middle = isShort ? 0 : Math.floor(rows / 2)
  await page.getByRole('textbox', { name: 'Preview rows' }).fill(isShort ? '1000' : '100')
  await page.getByLabel('First row (zero-based)').fill(`${middle}`)
  await time(press('button', 'Preview selected rows'), `Rows ${middle.toLocaleString('en')}–`)
  if (isShort) cells.push('')
  else await time(press('button', 'Last'), `–${(rows - 1).toLocaleString('en')} ·`)
  await press('tab', 'Verify')()
  await time(press('button', 'Verify file'), 'No faults')

  await press('tab', 'Export')()
  if (path.basename(file).includes('pictures')) {
    await page.getByLabel('Rows to export').selectOption({ label: 'A row range' })
    await page.getByLabel('To row (included)').fill(`${PICTURES - 1}`)
  }
  const download = page.waitForEvent('download')
  await time(press('button', 'Export rows'), 'The export is complete')
  const exported = statSync(await (await download).path()).size
  await (await download).delete()
  return [...cells, ...[exported, await workerMemory(page)].map(bytes => Math.round(bytes / MIB).toLocaleString('en'))]
}

const server = await serveSite()
console.log('| File | First rows | Middle, or all | Last | Verify | Export | CSV, MiB | Worker, MiB |')
console.log(`|${' --- |'.repeat(8)}`)
for (const file of process.argv.slice(2)) {
  // A private window has no disk for Blobs, and so holds less than a user's does.
  const profile = mkdtempSync(path.join(tmpdir(), 'parquet-inspector-'))
  const browser = await chromium.launchPersistentContext(profile, launchOptions)
  try {
    const page = await browser.newPage()
    page.setDefaultTimeout(120_000)
    await page.goto(server.url)
    console.log(`| ${path.parse(file).name} | ${(await measure(page, path.resolve(file))).join(' | ')} |`)
  } finally {
    await browser.close()
    rmSync(profile, { recursive: true })
  }
}
server.close()
