// Values and pages that pass the budget.

import type { Locator } from '@playwright/test'
import { expect, type Inspector, test } from './support/inspector'

const DOCUMENT = (row: number): string => `${row} ${'word '.repeat(60_000)}`

const allow = (within: Locator): Promise<void> =>
  within
    .getByRole('button', { name: /^Allow up to 2 GiB for (this file|these files)$/ })
    .first()
    .click()

async function compare(app: Inspector, first: string, second: string): Promise<void> {
  await app.click('Compare')
  await app.choose('Choose first file', first)
  await app.choose('Choose second file', second)
}

test('large values show their starts, and are whole in the detail, a copy and a download', async ({ app, page }) => {
  await app.open('documents.parquet')
  await expect(app.row('Preview', 1).nth(1)).toHaveText(/^1 word word .*…293 KiB$/)
  await expect(app.alert).toHaveCount(0)

  await app.row('Preview', 1).nth(1).click()
  await page.keyboard.press('Control+c')
  await expect.poll(async () => (await app.clipboard()) === DOCUMENT(1)).toBe(true)
  const rows: { text: string }[] = JSON.parse(await app.download('Download JSON'))
  expect(rows.map(({ text }, row) => text === DOCUMENT(row))).toEqual(Array(100).fill(true))

  await app.open('photos.parquet')
  await app.click('Last')
  await expect(app.preview).toContainText('Rows 50–149')
  await expect(app.row('Preview', 2).nth(2).getByRole('img')).toHaveJSProperty('naturalWidth', 1)
  await app.row('Preview', 2).nth(2).dblclick()
  await expect(page.getByRole('dialog').getByRole('img')).toHaveJSProperty('naturalWidth', 1)
  await app.unfold('Its 293 KiB')
  await expect(page.getByRole('dialog')).toContainText('052')
  await app.click('Close')
  await app.click('Copy')
  await expect(app.alert).toContainText('download them instead')
})

test('large values are compared and downloaded whole', async ({ app, page }) => {
  await compare(app, 'documents.parquet', 'edited.parquet')

  await expect(page.getByText('2 rows differ')).toBeVisible()
  const rows = JSON.parse(await app.download('Download JSON'))
  expect(JSON.stringify(rows).includes(`"${DOCUMENT(70)}!"`)).toBe(true)
})

test('fifty nested lists are read', async ({ app }) => {
  await app.open('deep.parquet')

  expect(await app.download('Download JSON')).toContain(`${'['.repeat(50)}"7"${']'.repeat(50)}`)
})

test.describe('one click allows a value that alone passes the budget', () => {
  test('in the preview, for this file only', async ({ app }) => {
    await app.open('over_budget.parquet')
    await expect(app.alert).toHaveText(
      /^Over a limit: Column “blob”.* needs at least [\d.]+ MiB, over the budget of 32 MiB/,
    )

    await allow(app.preview)
    await expect(app.row('Preview', 2).nth(2)).toHaveText(/^zzzz.*70 MiB$/)

    await app.open('over_budget.parquet')
    await expect(app.alert).toContainText('over the budget of 32 MiB')
  })

  test('in Export', async ({ app, page }) => {
    await app.open('over_budget.parquet')
    const panel = await app.tab('Export')
    await app.click('Export rows')

    const download = page.waitForEvent('download')
    await allow(panel)
    expect((await download).suggestedFilename()).toBe('over_budget-rows-0-to-2.csv')
  })

  test('in Verify', async ({ app }) => {
    await app.open('over_budget.parquet')
    const panel = await app.tab('Verify')
    await app.click('Verify file')
    await expect(panel).toContainText('could not be checked')

    await allow(panel)
    await expect(panel).not.toContainText('could not be checked')
    await expect(panel).toContainText('No faults')
  })

  test('in the dictionary', async ({ app }) => {
    await app.open('over_budget.parquet')
    const panel = await app.tab('Column chunks')
    await panel.getByText('blob', { exact: true }).click()
    await app.unfold('Dictionary')

    await allow(panel.locator('details', { hasText: 'Dictionary' }))
    await expect(app.row('Dictionary', 2).nth(1)).toHaveText('70 MiB')
  })

  test('in the size trial', async ({ app }) => {
    await app.open('one_value.parquet')
    const panel = await app.tab('Size trial')
    await app.click('Run size trial')

    await allow(panel)
    await expect(panel).toContainText('Estimate')
  })

  test('in a filter', async ({ app }) => {
    await app.open('one_value.parquet')
    const panel = await app.tab('Skipping')
    await panel.getByLabel('Operator').selectOption({ label: 'is not null' })
    await app.click('Explain skipping')
    await app.click('Show matching rows')

    await allow(app.matches)
    await expect(app.matches).toContainText('1 of 1 row')
    await expect(app.preview).toContainText('Matches 1–1')
  })

  test('in a comparison', async ({ app, page }) => {
    await compare(app, 'over_budget.parquet', 'over_budget.parquet')

    await allow(page.getByRole('region', { name: 'Rows', exact: true }))
    await expect(page.getByText('No differences')).toBeVisible()
  })
})

test('helpers share a long scan, and the answers stay the same when they cannot start', async ({ app, page }) => {
  test.skip((await page.evaluate(() => navigator.hardwareConcurrency)) < 2, 'one core has no helpers')
  const readers = () => page.workers()
  const scan = async () => {
    await app.filter('n', '<', '3')
    await expect(app.matches).toContainText('13,500 of 4,500,000 rows')
    await app.header('n').click()
    await expect(app.row('Preview', 1).first()).toHaveText('1,000')
  }
  await app.open('millions.parquet')
  await scan()
  await app.settled()
  expect(readers().length).toBeGreaterThan(1)

  await app.click('Clear')
  await expect.poll(readers).toEqual([])
  await app.open('millions.parquet')
  await readers()[0].evaluate(() => Reflect.deleteProperty(self, 'Worker'))
  await scan()
  await expect.poll(readers).toHaveLength(1)
})
