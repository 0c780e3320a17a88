import { expect, test } from './support/inspector'

test('a table sorts, searches, and exports what it shows', async ({ app }) => {
  await app.sample()
  await app.tab('Schema catalog')
  await expect(app.row('Schema catalog', 0)).toContainText(['order_id', 'INT64', '', 'required', 'Supported'])
  await app.root.getByTitle('“Supported” speaks').click()
  await expect(app.root.getByText('“Supported” speaks of the footer')).toBeVisible()

  await app.root.getByLabel('Search Schema catalog').fill('address')
  await app.grid('Schema catalog').getByRole('columnheader', { name: 'Name' }).click()
  await app.grid('Schema catalog').getByRole('columnheader', { name: 'Name' }).click()

  await expect(app.row('Schema catalog', 0).first()).toHaveText('country')
  const names = JSON.parse(await app.download('Schema catalog: save as JSON')).map((row: { Name: string }) => row.Name)
  expect(names).toEqual(['country', 'city', 'address'])
  expect(await app.download('Schema catalog: save as CSV')).toContain('city,BYTE_ARRAY,STRING')
  await app.click('Schema catalog: copy')
  await expect.poll(() => app.clipboard()).toContain('city\tBYTE_ARRAY')
  await app.click('Copy Schema as message text')
  await expect.poll(() => app.clipboard()).toContain('  required int64 order_id;\n')
})

test('row groups and their chunks are listed', async ({ app }) => {
  await app.sample()
  await expect(await app.tab('Row groups')).toContainText('not memory use')
  await expect(app.row('Row groups', 2)).toContainText(['Preview rows', '2', '6,000', '10,499', '4,500'])

  const chunks = await app.tab('Column chunks')
  await app.root.getByLabel('Column-chunk detail group').selectOption({ label: '3' })

  await expect(app.row('Column chunks', 0)).toContainText(['order_id', '3', 'SNAPPY', 'DELTA_BINARY_PACKED', '1,500'])
  await expect(chunks).toContainText("A nested column's value count is not a row count")
  await app.root.getByLabel('Column-chunk detail group').selectOption({ label: 'All groups' })
  await expect(app.grid('Column chunks')).toHaveAttribute('aria-rowcount', `${5 * 17 + 1}`)
})

test('metadata is decoded, and what is absent says so', async ({ app }) => {
  await app.sample()
  const panel = await app.tab('File metadata')
  await expect(panel).toContainText("The producer is only the file's own claim")
  await app.grid('Key/value metadata').getByText('about', { exact: true }).click()
  await expect(panel.getByRole('group', { name: 'Value as a tree' })).toContainText('currencyEUR')
  await app.grid('Key/value metadata').getByText('ARROW:schema').click()
  await expect(app.grid('Arrow schema')).toContainText('Decimal128(9, 2)')

  await app.open('plain.parquet')
  await expect(await app.tab('File metadata')).toContainText('Key/value metadataNot recorded')
})

test('the distribution is a chart and a table, loaded when first shown', async ({ app, page }) => {
  const loads: string[] = []
  page.on('request', request => loads.push(request.url()))
  await app.sample()
  expect(loads.join()).not.toContain('chart.js')

  const panel = await app.tab('Storage distribution')

  await expect(panel.locator('canvas')).toBeVisible()
  await expect(app.row('Storage distribution', 0).nth(3)).toHaveText('20%')
  await expect(app.row('Storage distribution', 4)).toContainText(['100%', '100%'])
  await expect(panel).toContainText('says nothing of health')
  await app.open('zero_rows.parquet')
  await expect(await app.tab('Storage distribution')).toContainText('There is no curve, because the file has no rows')
})

test('links lead from the file to a column, a chunk, a page and its rows', async ({ app, page }) => {
  await app.sample()
  const columns = await app.tab('Columns')
  await expect(app.row('Columns', 0)).toContainText(['tracking_url', 'abandoned'])
  await app.grid('Columns').getByText('placed_at').click()
  await expect(columns).toContainText('The ranges ascend without overlap')
  await expect(app.grid('First values as RLE_DICTIONARY')).toBeVisible()

  await columns.getByRole('button', { name: /^Group 2: / }).click()
  await expect(app.row('Pages', 0)).toContainText(['DICTIONARY_PAGE'])
  await app.unfold('Dictionary')
  await expect(app.grid('Dictionary')).toHaveAttribute('aria-rowcount', '4501')
  await app.row('Pages', 2).first().click()

  await expect(app.preview).toContainText('Rows 6,750–6,849')
  await expect(app.preview).toBeInViewport()
  await app.row('Preview', 0).nth(2).dblclick()
  await expect(page.getByRole('dialog').locator('[data-row="0"] > *')).toContainText(['placed_at', '2', '1'])
})

test('a bloom filter is probed with a typed value', async ({ app }) => {
  await app.sample()
  const panel = await app.tab('Columns')
  await app.root.getByLabel('Search Columns', { exact: true }).fill('customer')
  await app.grid('Columns').getByText('customer_id').click()

  for (const [value, answer] of [
    ['100,123', 'may be present in'],
    ['7', 'absent in'],
    ['1,5', 'is not a number'],
  ]) {
    await panel.getByLabel('Value to probe').fill(value)
    await app.click('Probe')
    await expect(panel).toContainText(answer)
  }
})

test('the layout zooms, opens its parts, and has the raw footer', async ({ app, page }) => {
  await app.sample()
  const panel = await app.tab('Layout')
  await panel.getByText('2: schema').click()
  await expect(panel.getByText('[1]')).toBeVisible()
  await app.click('Zoom in')
  await expect(panel.getByText(/^Byte [1-9]/)).toBeVisible()

  await panel
    .locator('.pqi-layout .pqi-data-part')
    .last()
    .click({ position: { x: 0, y: 10 }, force: true })

  await expect(page.getByRole('tab', { name: 'Column chunks' })).toHaveAttribute('aria-selected', 'true')
  await expect(app.grid('Pages')).toBeVisible()
})

test('“Preview rows” on a page shows that page’s column', async ({ app }) => {
  await app.open('wide.parquet')
  await app.tab('Column chunks')
  await app.root.getByLabel('Search Column chunks').fill('c250')
  await app.grid('Column chunks').getByText('c250').click()

  await app.grid('Pages').getByText('Preview rows').first().click()

  await expect(app.preview).toContainText('33 columns')
  await expect(app.grid('Preview').getByRole('columnheader', { name: 'c250' })).toBeInViewport()
})
