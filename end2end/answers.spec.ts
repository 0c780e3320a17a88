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
