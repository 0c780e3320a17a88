// Playwright drives only its own build of Firefox, so Puppeteer drives the installed one.

import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { launch } from 'puppeteer-core'
import { firefox } from './support/browsers.js'
import { expect, fixture, test } from './support/inspector'

const OFFLINE = {
  'network.proxy.type': 1,
  'network.proxy.ssl': '127.0.0.1',
  'network.proxy.ssl_port': 1,
  'network.proxy.http': '127.0.0.1',
  'network.proxy.http_port': 1,
}

test('the main job works in Firefox', async () => {
  const downloads = test.info().outputPath()
  const extraPrefsFirefox = {
    ...OFFLINE,
    'browser.download.folderList': 2,
    'browser.download.dir': downloads,
    'dom.events.testing.asyncClipboard': true,
  }
  const browser = await launch({
    browser: 'firefox',
    ...firefox,
    extraPrefsFirefox,
    defaultViewport: { width: 1440, height: 900 },
  })
  try {
    const page = await browser.newPage()
    const text = () => page.$eval('main', main => main.textContent)
    const click = (name: string) => page.locator(`::-p-xpath(//button[.="${name}"])`).click()
    await page.goto(process.env.DEMO_URL ?? '')
    await (await page.waitForSelector('input[multiple]'))?.uploadFile(fixture('long.parquet'))
    await expect.poll(text).toContain('Rows 0–99 · 3 columns')
    await click('Last')
    await expect.poll(text).toContain('Rows 399,900–399,999')

    await click('Download JSON')
    const downloaded = () => readFile(path.join(downloads, 'long-preview.json'), 'utf8').catch(String)
    await expect.poll(downloaded).toMatch(/^\[\n\{"row":"399900",/)
    await click('Copy')
    await expect.poll(text).toContain('Copied.')
    expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(/^row\tnoise\tword\s+399900\t/)
    await (await page.waitForSelector('input[multiple]'))?.uploadFile(fixture('meanings.parquet'))
    await expect.poll(text).toContain('2026-03-29T13:30:00.000+02:00')
    await click('Storage distribution')
    await page.waitForSelector('canvas')
    await page.screenshot({ path: test.info().outputPath('firefox.png'), fullPage: true })
  } finally {
    await browser.close()
  }
})
