import { expect, test } from './support/inspector'

test('findings give evidence, a fix and a link', async ({ app }) => {
  await app.sample()
  const first = (await app.tab('Findings')).getByRole('listitem').first()
  await expect(first).toContainText(/abandoned mid-chunk.*tracking_url.*4 of 5.*Fix: /)
  expect(await app.download('Findings: save as CSV')).toContain('identifier_as_float')

  await first.getByRole('button', { name: 'Show where' }).click()

  await expect(
    app.root.getByRole('tabpanel', { name: 'Columns' }).getByRole('heading', { name: 'tracking_url' }),
  ).toBeInViewport()
})

test('skipping is explained, and leads to the matching rows', async ({ app }) => {
  await app.open('long.parquet')
  const panel = await app.tab('Skipping')
  await panel.getByLabel('Operator').selectOption({ label: '≥' })
  await panel.getByLabel('Value').fill('350,000')
  await app.click('Add condition')
  await panel.getByLabel('Column', { exact: true }).nth(1).selectOption({ index: 2 })
  await panel.getByLabel('Value').nth(1).fill(' w3 ')

  await app.click('Explain skipping')

  await expect(panel).toContainText('3 of 4 row groups can be skipped. Still to read: 60,000 rows')
  await expect(panel).toContainText('not clustered by “word”')
  await app.click('Show matching rows')
  await expect(app.row('Preview', 1).nth(1)).toHaveText('350010')
})

test('a column that is pasted from a spreadsheet becomes a list', async ({ app, page }) => {
  await app.open('long.parquet')
  const panel = await app.tab('Skipping')
  await panel.getByLabel('Column', { exact: true }).selectOption({ index: 2 })
  await panel.getByLabel('Operator').selectOption({ label: 'in' })
  await page.evaluate(() => navigator.clipboard.writeText('w1\r\nLee, Ann\r\n'))

  await panel.getByLabel('Values').press('ControlOrMeta+v')
  await app.click('Explain skipping')

  await expect(panel).toContainText(/Understood as: word in .*“w1”, “Lee, Ann”/)
})

test('a condition that every value meets gets no advice to sort', async ({ app }) => {
  await app.open('long.parquet')
  const panel = await app.tab('Skipping')
  await panel.getByLabel('Column', { exact: true }).selectOption({ index: 1 })
  await panel.getByLabel('Operator').selectOption({ label: '<' })
  await panel.getByLabel('Value').fill('2')

  await app.click('Explain skipping')

  await expect(panel).toContainText('every value in the remaining groups matches')
  await expect(panel).not.toContainText('not clustered')
})

test('the size trial loads its encoder on first use, and gives settings', async ({ app, page }) => {
  const loads: string[] = []
  page.context().on('request', request => loads.push(request.url()))
  await app.sample()
  const panel = await app.tab('Size trial')
  expect(loads.join()).not.toContain('trial')

  await app.click('Run size trial')

  await expect(panel).toContainText(/Estimate: about [\d.]+ KiB/)
  await expect(panel.getByRole('group', { name: 'pyarrow', exact: true })).toContainText('"tracking_url"')
  await expect.poll(() => page.workers().length).toBe(1)
})

test('readers get verdicts, and Verify finds a flipped bit', async ({ app }) => {
  await app.open('flipped.parquet')
  await app.tab('Readers')
  await expect(app.row('Readers', 0)).toContainText([/DuckDB/, 'reads'])

  await app.tab('Verify')
  await app.click('Verify file')

  await expect(app.row('Faults', 0)).toContainText(['bad', '0', '0', 'checksum'])
})

test('a folder opens as a dataset that names the drifting part', async ({ app, page }) => {
  await app.choose('Open folder', 'dataset')

  const drift = page.getByRole('region', { name: 'Schema drift' })
  await expect(drift).toContainText('1 of 24 files differs')
  await expect(drift).toBeInViewport()
  await expect(app.row('Outlier files', 0)).toContainText([
    'day=2027-01-03/part-05.parquet',
    'id',
    'retyped',
    'INT64',
    'DOUBLE',
  ])
  await expect(app.grid('Unreadable files')).toContainText('truncated')
  await expect(app.root.getByText('1 (1 _SUCCESS)')).toBeVisible()
  await expect(app.grid('Partitions')).toContainText('NULL')
  await expect(page.getByRole('region', { name: 'Too many small files' })).toBeVisible()

  await app.row('Outlier files', 0).first().click()
  await expect(app.row('Preview', 0).nth(1)).toHaveText('10.0')
  await app.click('‹ Back')

  await app.click('Compare')
  for (const [side, part] of [
    ['First file', 'part-02'],
    ['Second file', 'part-05'],
  ]) {
    await page.getByRole('group', { name: side }).getByRole('textbox').fill(part)
    await page.getByRole('group', { name: side }).getByRole('button', { name: part }).click()
  }
  await expect(app.grid('Meaning')).toContainText('retyped')
})

test('a part that brings the worker down stops nothing', async ({ app, context }) => {
  // The only part of 14 bytes is broken.parquet.
  const fault = `const stream = Blob.prototype.stream
    Blob.prototype.stream = function () {
      const start = () => { setTimeout(() => { throw new Error('on purpose') }) }
      return this.size === 14 ? new ReadableStream({ start }) : stream.call(this)
    };`
  await context.route('**/loader.js*', async route => {
    const response = await route.fetch()
    await route.fulfill({ response, body: fault + (await response.text()) })
  })

  await app.choose('Open folder', 'dataset')

  await expect(app.row('Unreadable files', 0)).toContainText(['broken.parquet', 'Damaged', 'crashed'])
  await expect(app.grid('Files')).toHaveAttribute('aria-rowcount', '26')
})

test('several chosen files are a dataset too', async ({ app, page }) => {
  await app.choose('Browse file', ['as_integer.parquet', 'as_double.parquet'])

  await expect(page.getByRole('region', { name: 'Schema drift' })).toContainText('1 of 2 files differs')
})

test('two files are compared exactly', async ({ app }) => {
  await app.click('Compare')
  await app.choose('Choose first file', 'as_integer.parquet')
  await app.choose('Choose second file', 'as_double.parquet')

  await expect(app.row('Meaning', 0)).toHaveText(['id', 'retyped', 'INT64', 'DOUBLE'])
  await expect(app.grid('Storage')).toContainText('ZSTD')
  await expect(app.root.getByText('Equal statistics do not prove equal rows')).toBeVisible()
  await expect(app.grid('Rows side by side').locator('.pqi-changed')).toHaveText([
    '9007199254740993',
    '9007199254740992.0',
  ])
})
