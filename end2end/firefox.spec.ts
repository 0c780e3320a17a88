// Playwright drives only its own build of Firefox, so Puppeteer drives the installed one.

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
  const browser = await launch({ browser: 'firefox', ...firefox, extraPrefsFirefox: OFFLINE })
  try {
    const page = await browser.newPage()
    const text = () => page.$eval('main', main => main.textContent)
    const click = (name: string) => page.locator(`::-p-xpath(//button[.="${name}"])`).click()
    await page.goto(process.env.DEMO_URL ?? '')
    await (await page.waitForSelector('input[multiple]'))?.uploadFile(fixture('long.parquet'))
    await expect.poll(text).toContain('Rows 0–99 · 3 columns')
    await click('Last')
    await expect.poll(text).toContain('Rows 399,900–399,999')

    // The download's Blob is read on its way out.
    await page.evaluate(() => {
      HTMLAnchorElement.prototype.click = () => {}
      URL.createObjectURL = blob => {
        void (blob as Blob).text().then(json => document.body.setAttribute('data-download', json))
        return 'about:blank'
      }
    })
    await click('Download JSON')
    await expect.poll(() => page.$eval('body', body => body.dataset.download)).toMatch(/^\[\n\{"row":"399900",/)
    await click('Storage distribution')
    await page.waitForSelector('canvas')
    await page.screenshot({ path: test.info().outputPath('firefox.png'), fullPage: true })
  } finally {
    await browser.close()
  }
})
