// The frame, the navigation, and the grid that spans the whole file.

import { expect, type Inspector, test } from './support/inspector'

test.use({ viewport: { width: 1440, height: 900 } })

/** The number and the first value of each row that can be seen whole. */
function rowsInView(app: Inspector): Promise<[number, number][]> {
  return app.grid('Preview').evaluate(grid => {
    const top = grid.querySelector('.pqi-head')?.getBoundingClientRect().bottom ?? 0
    const bottom = grid.getBoundingClientRect().top + grid.clientHeight + 1
    const number = (cell: Element): number => parseInt(cell.textContent.replaceAll(',', ''), 10)
    return [...grid.querySelectorAll('.pqi-line')]
      .filter(line => line.getBoundingClientRect().top >= top - 1 && line.getBoundingClientRect().bottom <= bottom)
      .map(line => [number(line.children[0]), number(line.children[1])] as [number, number])
  })
}

const topRow = async (app: Inspector) => (await rowsInView(app))[0] ?? []

test('the demo fills the window, and the grid takes what is left', async ({ app, page }) => {
  await app.open('long.parquet')
  await expect.poll(async () => (await rowsInView(app)).length).toBeGreaterThanOrEqual(25)
  expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBe(900)
})

test('the scroll bar spans all rows, the wheel moves by single ones, and the window follows', async ({ app, page }) => {
  await app.open('tall.parquet')
  await app.grid('Preview').hover()
  await page.mouse.wheel(0, 78)
  await expect.poll(() => topRow(app)).toEqual([3, 3])
  await expect(app.preview).toContainText('Rows 3–102')
  expect(JSON.parse(await app.download('Download JSON'))[0].row).toBe('3')

  await app.grid('Preview').evaluate(grid => grid.scrollTo(0, grid.scrollHeight / 2))
  await expect.poll(async () => Math.round((await topRow(app))[1] / 10_000)).toBe(150)
  expect((await rowsInView(app)).filter(([number, value]) => number !== value)).toEqual([])
  await app.grid('Preview').evaluate(grid => grid.scrollTo(0, grid.scrollHeight))
  await expect.poll(async () => (await rowsInView(app)).at(-1)).toEqual([2_999_999, 2_999_999])

  await page.getByLabel('Go to row').fill('1,234,567')
  await page.keyboard.press('Enter')
  await expect.poll(() => topRow(app)).toEqual([1_234_567, 1_234_567])
})

test('a typed window outlasts the file, and one that was paged to does not', async ({ app }) => {
  await app.open('tall.parquet')
  await app.setWindow('5', '7')
  await expect(app.preview).toContainText('Rows 5–11')
  await app.click('Last')
  await expect(app.preview).toContainText('Rows 2,999,993–2,999,999')
  await app.open('orders.parquet')
  await expect(app.preview).toContainText('Rows 5–11')
})

test('a window at the end stays when the grid changes its height', async ({ app, page }) => {
  await app.open('orders.parquet')
  await app.setWindow('2,998', '5')
  await expect(app.preview).toContainText('Rows 2,998–2,999')
  await page.getByText('Advanced').click()
  await page.setViewportSize({ width: 1440, height: 1100 })

  await expect.poll(async () => (await rowsInView(app)).length).toBeGreaterThan(30)
  expect(JSON.parse(await app.download('Download JSON'))).toHaveLength(2)
})

test('a refused count is not replaced by the digits before it', async ({ app, page }) => {
  await app.open('long.parquet')
  await app.unfold('Advanced')
  const count = page.getByRole('textbox', { name: 'Preview rows' })
  await count.selectText()
  await count.pressSequentially('5000')
  await app.click('Next')

  await expect(count).toHaveValue('5000')
  await expect(app.preview).toContainText('Correct the row window')
  await app.open('orders.parquet')
  await expect(app.preview).toContainText('Rows 0–99')
})

test('the right edge offers the other columns, which can be pinned and hidden', async ({ app }) => {
  await app.open('wide.parquet')
  await app.columnMenu('c002', 'Pin')
  await app.columnMenu('c001', 'Hide')
  await app.click('Show 268 more columns')
  await app.grid('Preview').evaluate(grid => grid.scrollTo(grid.scrollWidth, 0))

  await expect(app.preview).toContainText('299 columns')
  await expect(app.row('Preview', 1).last()).toHaveText('299')
  await expect(app.row('Preview', 1).nth(1)).toHaveText('2')
  await expect(app.header('c002')).toBeInViewport()
})

test('a range of cells is copied, with Caps Lock on too, and that is confirmed', async ({ app, page }) => {
  await app.open('orders.parquet')
  await app.row('Preview', 2).nth(1).click()
  await page.keyboard.press('Shift+ArrowDown')
  await page.keyboard.press('Shift+ArrowRight')
  await page.keyboard.press('Control+C')

  await expect(page.getByText('Copied 4 cells.')).toBeVisible()
  expect(await app.clipboard()).toMatch(/^2\tPaid \r?\n3\tlost\r?\n$/)
  await app.row('Preview', 4).nth(1).dragTo(app.row('Preview', 6).nth(1))
  await expect(app.grid('Preview').getByRole('gridcell', { selected: true })).toHaveText(['4', '5', '6'])
})

test('Back and Forward retrace links, views keep their state, and the history holds only numbers', async ({
  app,
  page,
}) => {
  await app.open('wide.parquet')
  const columns = await app.tab('Columns')
  await page.getByLabel('Search Columns', { exact: true }).fill('c17')
  await expect(columns).toContainText('10 of 300')
  await app.row('Columns', 0).first().click()
  await expect(columns).toContainText('Bloom filter probe')

  await page.goBack()
  await expect(app.grid('Columns')).toBeVisible()
  await expect(columns).toContainText('10 of 300')
  await app.click('‹ Back')
  await expect(app.preview).toBeVisible()
  await page.goForward()
  await page.goForward()
  await expect(columns).toContainText('Bloom filter probe')
  expect(await page.evaluate(() => [history.state, location.href])).toEqual([
    { parquetInspector: 2 },
    `${process.env.DEMO_URL}/`,
  ])
})

test('the grid keeps its place while another view is shown', async ({ app }) => {
  await app.open('tall.parquet')
  await app.click('Last')
  await app.tab('Findings')
  await app.tab('Preview')
  await expect.poll(() => topRow(app)).toEqual([2_999_900, 2_999_900])
})

test('tables, findings and profiles are copied as Markdown, under the file’s name', async ({ app, page }) => {
  await app.open('values.data')
  await app.click('Markdown')
  await expect.poll(() => app.clipboard()).toContain('From values.data:\n\n| big | text |')
  expect(await app.clipboard()).toContain('\\<img src=x')

  await app.open('long.parquet')
  await app.tab('Findings')
  await page
    .getByRole('listitem')
    .getByRole('button', { name: /Markdown$/ })
    .first()
    .click()
  await expect.poll(() => app.clipboard()).toMatch(/^From long.parquet:\n\n\*\*.*Fix: /s)
  await app.tab('Profile')
  await app.row('Column profiles', 2).first().click()
  await app.click('Profile: copy as Markdown')
  await expect.poll(() => app.clipboard()).toContain('| Distinct | 7 |')
})
