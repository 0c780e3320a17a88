import { expect, Inspector, test } from './support/inspector'

test('the main job works in Firefox', async ({ page }) => {
  const app = new Inspector(page)
  await page.goto(process.env.DEMO_URL ?? '')
  await app.sample()
  await app.setWindow('14,998', '5')
  await app.click('Preview selected rows')
  await expect(app.row('Preview', 1).nth(1)).toHaveText('9007199254755992')

  // Downloads cannot be read over BiDi, so the Blob is taken on its way there.
  await page.evaluate(() => {
    URL.createObjectURL = blob => {
      void (blob as Blob).text().then(text => document.body.setAttribute('data-download', text))
      return 'about:blank'
    }
    HTMLAnchorElement.prototype.click = () => {}
  })
  await app.click('Download JSON')
  await expect(page.locator('body')).toHaveAttribute('data-download', /^\[\n\{"order_id":"9007199254755991",/)
  await app.tab('Row groups')
  await expect(app.grid('Row groups')).toContainText('10,499')
})
