// Conditions, the search and the order, over the whole file.

import { expect, type Inspector, test } from './support/inspector'

/** The position in the file of a row of the preview. */
const position = (app: Inspector, row: number) => app.row('Preview', row).first()

test('each operator keeps its rows, and only the null tests match a null', async ({ app }) => {
  await app.open('orders.parquet')
  const cases: [string, string, string[], string][] = [
    ['status', '=', ['paid'], '1,200'],
    ['status', '≠', ['paid'], '1,200'],
    ['status', 'in', ['lost, "Paid "'], '1,200'],
    ['status', 'not in', ['lost, paid'], '600'],
    ['status', 'is null', [], '600'],
    ['status', 'is not null', [], '2,400'],
    ['status', 'contains', ['aid'], '1,800'],
    ['status', 'starts with', ['P'], '600'],
    ['id', '<', ['1,000'], '1,001'],
    ['id', '≤', ['1e30'], '3,000'],
    ['id', '≥', ['2990'], '10'],
    ['id', 'between', ['10', '19'], '10'],
    ['total', '>', ['249.75'], '1'],
    ['buyer.city', '=', ['City 7'], '30'],
    ['tags', '=', ['t1'], '2'],
  ]
  for (const [column, operator, values, count] of cases) {
    await app.filter(column, operator, ...values)
    await expect(app.matches, `${column} ${operator}`).toContainText(new RegExp(`^${count} of 3,000 rows`))
    await app.root.getByRole('button', { name: /^Remove: / }).click()
  }
  await expect(app.preview).toContainText('Rows 0–99')
})

test('a condition comes from a header or a cell, and its chip edits and removes it', async ({ app, page }) => {
  await app.open('orders.parquet')
  await app.columnMenu('id', 'Filter…')
  await expect(page.getByRole('textbox', { name: 'Value' })).toBeFocused()
  await page.keyboard.type('seven\n')
  await expect(app.alert).toContainText('“seven”')
  await page.getByRole('textbox', { name: 'Value' }).fill('7')
  await page.keyboard.press('Enter')
  await expect(position(app, 1)).toHaveText('2,500')

  await app.click('id = 7')
  await page.getByLabel('Operator').selectOption({ label: '>' })
  await app.click('Apply')
  await expect(position(app, 0)).toHaveText('8')
  await app.row('Preview', 0).nth(2).click()
  await app.click('Only this value')
  await expect(app.matches).toContainText('599 of 3,000 rows')
  await app.click('Remove: status = lost')

  await expect(position(app, 1)).toHaveText('9')
  await app.row('Preview', 1).nth(2).dblclick()
  await page.getByRole('dialog').getByRole('button', { name: 'Not this value' }).click()
  await expect(app.button('status is not null')).toBeVisible()
  await expect(position(app, 1)).toHaveText('10')
})

test('the keyboard sorts and filters, and the grid keeps the focus', async ({ app, page }) => {
  await app.open('orders.parquet')
  await app.grid('Preview').focus()
  await page.keyboard.press('ArrowRight')
  await page.keyboard.press('-')
  await expect(app.button('status ≠ paid')).toBeVisible()
  await expect(app.grid('Preview')).toBeFocused()

  await page.keyboard.press('ArrowUp')
  await page.keyboard.press('Enter')
  await expect(app.header('status')).toHaveAttribute('aria-sort', 'ascending')
  await expect(app.grid('Preview')).toBeFocused()
  await page.keyboard.press('f')
  await expect(page.getByRole('textbox', { name: 'Value' })).toBeFocused()
  await page.keyboard.press('Escape')
  await expect(app.button('Add filter')).toBeFocused()
})

test('the search ignores case, looks into nested and long values, and marks what it found', async ({ app, page }) => {
  await app.open('orders.parquet')
  const search = page.getByLabel('Search all rows')

  await search.fill('needle')
  await expect(position(app, 0)).toHaveText('1,234')
  await expect(app.preview.locator('mark')).toHaveText(['Needle'])
  await expect(app.preview.locator('mark')).toBeInViewport({ ratio: 1 })
  await search.fill('GIFT')
  await expect(app.matches).toContainText('6 of 3,000 rows')

  await app.unfold('Preview columns')
  await page.getByRole('checkbox', { name: /^tags/ }).uncheck()
  await expect(app.preview).toContainText('No row matches.')
})

test('paging, copying, downloads and long exports follow the filter and the order', async ({ app }) => {
  await app.open('orders.parquet')
  await app.filter('status', '=', 'lost')
  await expect(app.preview).toContainText('Matches 1–100')
  await app.header('id').click()
  await expect(app.header('id')).toHaveAttribute('aria-sort', 'ascending')
  await app.header('id').click()
  await expect(position(app, 0)).toHaveText('2,998')

  await app.click('Last')
  await expect(app.preview).toContainText('Matches 501–600')
  const ids = (count: number): string[] =>
    Array.from({ length: count }, (_, index) => String(3 + 5 * (count - 1 - index)))
  const firstFields = (text: string): string[] =>
    text
      .trim()
      .split(/\r?\n/)
      .slice(1)
      .map(line => line.split(/[,\t]/)[0])
  expect(firstFields(await app.download('Download CSV'))).toEqual(ids(100))
  await app.click('Copy')
  await expect.poll(async () => firstFields(await app.clipboard())).toEqual(ids(100))
  await app.tab('Export')
  expect(firstFields(await app.download('Export rows'))).toEqual(ids(600))
})

test('nulls come last either way, NaN is above every number, and ties keep the file’s order', async ({ app }) => {
  await app.open('orders.parquet')
  await app.header('total').click()
  await expect(position(app, 1)).toHaveText('1,000')
  await app.header('total').click()
  await expect(app.row('Preview', 0).nth(3)).toHaveText('[NaN]')
  await expect(position(app, 2)).toHaveText('1,027')
  await app.setWindow('2,999', '1')
  await app.click('Preview selected rows')
  await expect(app.row('Preview', 0).nth(3)).toHaveText('NULL')

  await app.header('total').click()
  await expect(app.preview).toContainText('Rows 0–0')
})

test('“Why so much was read” explains the same conditions, and a link to a row pauses the filter', async ({ app }) => {
  await app.open('orders.parquet')
  await app.filter('buyer.city', 'in', 'City 1, City 2')
  await app.click('Why so much was read')
  await expect(app.root.getByRole('tabpanel', { name: 'Skipping' })).toContainText('0 of 3 row groups can be skipped')

  await app.tab('Row groups')
  await app.row('Row groups', 2).first().click()
  await expect(app.preview).toContainText('Rows 2,000–2,099')
  await app.click('Filter again')
  await expect(app.matches).toContainText('60 of 3,000 rows')
})

test.describe('during a long scan', () => {
  test.beforeEach(async ({ app }) => {
    await app.open('large.parquet')
    await app.settled()
    await app.steadyReads(25)
  })

  test('the first matches show and page, and a count that is not final says so', async ({ app }) => {
    await app.filter('noise', '<', '0.5')
    await expect(app.preview).toContainText('Matches 1–100')
    await app.click('Next')
    await expect(app.preview).toContainText('Matches 101–200')
    await app.click('Cancel: Counting')
    await expect(app.matches).toContainText(/cancelled.*so far, in the first [\d.]+% of 1,200,000 rows/)

    await app.click('Previous')
    await expect(app.preview).toContainText('Matches 1–100')
    await app.click('Count on')
    await expect(app.matches).toContainText(/^[\d,]+ of 1,200,000 rows/, { timeout: 20_000 })
  })

  test('another filter leaves nothing of the first', async ({ app }) => {
    await app.filter('noise', '<', '0.5')
    await expect(app.matches).toContainText('so far')
    await app.root.getByRole('button', { name: 'noise < 0.5', exact: true }).click()
    await app.root.getByLabel('Operator').selectOption({ label: '>' })
    await app.root.getByRole('textbox', { name: 'Value' }).fill('0.99999')
    await app.click('Apply')

    await expect(app.matches).toContainText(/^\d+ of 1,200,000 rows/, { timeout: 20_000 })
    const count = parseInt(await app.matches.innerText(), 10)
    await expect(app.preview).toContainText(`Matches 1–${count} `)
    const rows: { noise: number }[] = JSON.parse(await app.download('Download JSON'))
    expect(rows.filter(row => row.noise > 0.99999)).toHaveLength(count)
  })

  test('the grid pages while a sort runs, and says that it is not sorted yet', async ({ app }) => {
    await app.header('noise').click()
    await expect(app.preview).toContainText('Rows 0–99 · 1 column · not sorted yet')
    await app.click('Next')
    await expect(app.preview).toContainText('Rows 100–199 · 1 column · not sorted yet')
    await expect(app.preview).toContainText('Sorted rows 101–200', { timeout: 20_000 })
  })
})

test('a damaged page in a tested column is an error that names it', async ({ app }) => {
  await app.open('flipped.parquet')
  await app.filter('bad', 'is not null')
  await expect(app.matches.getByRole('alert')).toContainText(/“bad”.*page 0/)
  await expect(app.matches).not.toContainText('of 2 rows')
})
