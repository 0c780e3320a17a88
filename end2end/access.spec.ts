import AxeBuilder from '@axe-core/playwright'
import type { Locator, Page } from '@playwright/test'
import { expect, fixture, test } from './support/inspector'

async function expectNoViolations(page: Page): Promise<void> {
  await expect(page.getByRole('progressbar')).toHaveCount(0)
  const { violations } = await new AxeBuilder({ page }).analyze()
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([])
}

for (const colorScheme of ['light', 'dark'] as const) {
  test(`axe finds nothing on any tab in the ${colorScheme} theme`, async ({ app, page }) => {
    test.slow()
    await page.emulateMedia({ colorScheme })
    await expect(app.button('Browse file')).toBeVisible()
    await expectNoViolations(page)
    await app.sample()
    await app.settled()
    await app.unfold('Preview columns')
    await app.unfold('Advanced')
    await app.click('Row panel')
    await app.filter('status', 'is not null')
    for (const tab of await page.getByRole('tab').all()) {
      await tab.click()
      await expectNoViolations(page)
    }
    await app.tab('Profile')
    await app.row('Column profiles', 1).first().click()
    await expectNoViolations(page)
    await app.tab('Columns')
    await app.grid('Columns').getByText('placed_at').click()
    await expectNoViolations(page)
    await app.tab('Preview')
    await app.row('Preview', 0).nth(4).dblclick()
    await expectNoViolations(page)
    await app.click('Close')
    await app.choose('Open folder', 'dataset')
    await app.tab('Dataset')
    await expect(app.grid('Files')).toBeVisible()
    await expectNoViolations(page)
  })
}

test('the main job can be done by keyboard alone', async ({ app, page }) => {
  const tabTo = async (target: Locator) => {
    await expect(target).toBeVisible()
    for (
      let presses = 0;
      presses < 80 && !(await target.evaluate(element => element === document.activeElement));
      presses++
    ) {
      await page.keyboard.press('Tab')
    }
    await expect(target).toBeFocused()
  }
  const activate = async (target: Locator, key = 'Enter') => {
    await tabTo(target)
    await page.keyboard.press(key)
  }
  const chooser = page.waitForEvent('filechooser')
  await activate(app.button('Browse file'))
  await (await chooser).setFiles(fixture('long.parquet'))

  await activate(page.locator('summary', { hasText: 'Preview columns' }))
  await activate(page.getByRole('checkbox', { name: 'noise' }), 'Space')
  await activate(page.locator('summary', { hasText: 'Advanced' }))
  await tabTo(page.getByLabel('First row (zero-based)'))
  await page.keyboard.type('14\n')
  const download = page.waitForEvent('download')
  await activate(app.button('Download CSV'))
  expect((await download).suggestedFilename()).toBe('long-preview.csv')
  await expect(app.row('Preview', 0)).toHaveText(['14', '14', 'w0'])

  await activate(page.getByRole('tab', { name: 'Preview' }), 'ArrowDown')
  for (let presses = 0; presses < 4; presses++) await page.keyboard.press('ArrowDown')
  await activate(app.grid('Columns'))
  await expect(app.grid('Row groups of the column')).toBeVisible()
})

test('the focus stays nearby when a button removes itself', async ({ app, page }) => {
  await app.sample()
  const panel = await app.tab('Skipping')
  await app.click('Add condition')

  await app.button('Remove').last().press('Enter')
  await expect(panel.locator(':focus')).toHaveCount(1)

  await app.button('Clear').press('Enter')
  await expect(page.locator(':focus')).toContainText('Browse file')
})

test('nothing overflows at 360 px', async ({ app, page }) => {
  await page.setViewportSize({ width: 360, height: 740 })
  await app.sample()
  await app.unfold('Preview columns')
  for (const tab of await page.getByRole('tab').all()) {
    await tab.click()
    await expect(page.getByRole('progressbar')).toHaveCount(0)
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360)
  }
})
