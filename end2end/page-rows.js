// As the `rows` example, but through the release page: page-rows.js PATH START COUNT [--meant]

import { createReadStream, statSync } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { chromium } from '@playwright/test'
import { chromium as launchOptions } from './support/browsers.js'
import { serveSite } from './support/release.js'

/** @type {Record<string, string>} */
const CODES = { 'Not Parquet': 'not-parquet', Damaged: 'damaged', Unsupported: 'unsupported', 'Over a limit': 'limit' }
const [file, start, count, spelling] = process.argv.slice(2)

/** @param {import('@playwright/test').Page} page */
async function printRows(page) {
  const button = (/** @type {string} */ name) => page.getByRole('button', { name, exact: true })
  const alert = page.getByRole('alert').first()
  const outcome = button('Download JSON').or(alert).first()
  await page
    .locator(statSync(file).isDirectory() ? 'input[webkitdirectory]' : 'input[multiple]')
    .first()
    .setInputFiles(file)
  await outcome.waitFor()
  if (await page.getByText('Preview columns').count()) {
    await page.getByLabel('Stored values').setChecked(spelling !== '--meant')
    await page.getByText('Preview columns').click()
    await button('Select all').click()
    await page.getByText('Advanced').click()
    await page.getByLabel('First row (zero-based)').fill(start)
    await page.getByRole('textbox', { name: 'Preview rows' }).fill(count)
    await button('Preview selected rows').click()
    await outcome.waitFor()
  }
  if (await alert.count()) {
    const [title, ...message] = (await alert.textContent())?.split(': ') ?? []
    console.error([CODES[title.trim()], ...message].join(': '))
    return 1
  }
  const download = page.waitForEvent('download')
  await button('Download JSON').click()
  await pipeline(createReadStream(await (await download).path()), process.stdout, { end: false })
  return 0
}

const server = await serveSite()
const browser = await chromium.launch(launchOptions)
try {
  const page = await browser.newPage()
  await page.goto(server.url)
  process.exitCode = await printRows(page)
} finally {
  await browser.close()
  server.close()
}
