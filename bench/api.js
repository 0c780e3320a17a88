// Times the component API on the inputs of growth.py: api.js FOLDER. `scripts/bench growth` builds what it loads.
// A cell is the time in ms at the usual size, and at ten times that.

import { readdirSync } from 'node:fs'
import path from 'node:path'
import { chromium } from '@playwright/test'
import { chromium as launchOptions } from '../end2end/support/browsers.js'
import { serveSite } from '../end2end/support/release.js'

const folder = process.argv[2]
const files = readdirSync(folder, { withFileTypes: true }).filter(entry => entry.isFile())
const shapes = files.flatMap(({ name }) => name.match(/^(.*)_1$/)?.[1] ?? [])
const server = await serveSite()
const browser = await chromium.launch(launchOptions)

/** @type {(name: string) => Promise<Record<string, number>>} */
async function timeFile(name) {
  const page = await browser.newPage()
  await page.goto(`${server.url}timings.html`)
  await page.locator('input').setInputFiles(path.join(folder, name))
  const times = await page.locator('input').evaluate(async (/** @type {HTMLInputElement} */ input) => {
    const module = await import(new URL('timings.js', location.href).href)
    await module.default()
    return Object.fromEntries(await module.time_features(input.files?.[0]))
  })
  await page.close()
  return times
}

/** @type {Record<string, number>[][]} */
const results = []
for (const shape of shapes) results.push([await timeFile(`${shape}_1`), await timeFile(`${shape}_10`)])
await browser.close()
server.close()

console.log(`| Feature | ${shapes.join(' | ')} |\n|${' --- |'.repeat(shapes.length + 1)}`)
for (const feature of Object.keys(results[0][0])) {
  const cells = results.map(sizes => sizes.map(times => times[feature].toLocaleString('en')).join(' / '))
  console.log(`| ${feature} | ${cells.join(' | ')} |`)
}
