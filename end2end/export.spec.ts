import { expect, test } from './support/inspector'

test('long exports download whole', async ({ app }) => {
  await app.open('long.parquet')
  const panel = await app.tab('Export')
  const rows = (await app.download('Export rows')).split('\r\n').slice(1, -1)
  expect(rows).toHaveLength(400_000)
  expect(rows.findIndex((text, row) => !text.startsWith(`${row},`) || !text.endsWith(`,w${row % 7}`))).toBe(-1)

  await panel.getByLabel('Rows to export').selectOption({ label: 'One row group' })
  await panel.getByLabel('Row group to export').fill('3')
  await panel.getByLabel('Format').selectOption({ label: 'JSON Lines' })
  const lines = (await app.download('Export rows')).trimEnd().split('\n')
  expect([lines.length, JSON.parse(lines[0]).row]).toEqual([100_000, '300000'])
})

test('the report with values and the one for sharing have different names', async ({ app, page }) => {
  const names: string[] = []
  page.on('download', download => names.push(download.suggestedFilename()))
  await app.open('long.parquet')
  await app.settled()
  await app.tab('Export')

  const { document } = JSON.parse(await app.download('Download report with values'))
  expect(document).toMatchObject({ row_count: 400_000, row_record_count: 100 })
  expect(await app.download('Download report for sharing')).not.toContain('"399999"')
  expect(names).toEqual(['long-report.json', 'long-report-without-values.json'])
})

test('an export takes all columns until some are picked', async ({ app }) => {
  await app.open('wide.parquet')
  const panel = await app.tab('Export')
  await expect(panel).toContainText('300 of 300 columns')
  expect((await app.download('Export rows')).split('\r\n')[0].split(',')).toHaveLength(300)

  await app.tab('Preview')
  await app.unfold('Preview columns')
  await app.click('Select none')
  await app.root.getByLabel('c007', { exact: true }).check()
  await app.tab('Export')

  await expect(panel).toContainText('1 of 300 columns')
  expect(await app.download('Export rows')).toMatch(/^c007\r\n0\r\n7\r\n/)
})

for (const [field, label] of [
  ['Format', 'JSON Lines'],
  ['Rows to export', 'One row group'],
  ['Columns to export', 'The preview’s columns'],
]) {
  test(`a change of “${field}” cancels a running export`, async ({ app, page }) => {
    let downloads = 0
    page.on('download', () => downloads++)
    await app.open('wide.parquet')
    await app.settled()
    const panel = await app.tab('Export')
    await app.slowReads(700)
    await app.click('Export rows')
    await expect(app.button('Cancel: Exporting')).toBeVisible()

    await panel.getByLabel(field).selectOption({ label })

    await expect(panel).toContainText('Cancelled')
    await app.slowReads(0)
    await app.download('Export rows')
    expect(downloads).toBe(1)
  })
}

test('a damaged column gives an error, a finding, and an export without it', async ({ app }) => {
  await app.open('flipped.parquet')
  await expect(app.button('1 finding')).toBeVisible()
  const panel = await app.tab('Export')

  await app.click('Export rows')

  await expect(panel.getByRole('alert')).toContainText('checksum')
  expect(await app.download('Export without “bad”')).toBe('good\r\n1\r\n2\r\n')
  await expect(panel).toContainText('1 of 2 columns. Left out: “bad”')
})

test('CSV for Excel is marked as UTF-8, and text that became bytes is named', async ({ app }) => {
  await app.open('latin.parquet')
  const panel = await app.tab('Export')
  await panel.getByLabel('Format').selectOption({ label: 'CSV for Excel' })

  expect(await app.download('Export rows')).toMatch(/^\uFEFFtext\r\né;'=1\r\n/)
  await expect(panel).toContainText('Values of “text” that are not valid for their type were written as bytes')
})

test('an encrypted column is shown as locked, and exports go without it', async ({ app }) => {
  await app.open('locked.parquet')

  await expect(app.row('Preview', 0)).toHaveText(['0', '1', 'Locked'])
  await expect(app.alert).toHaveCount(0)
  await expect(await app.tab('Export')).toContainText('1 of 2 columns. Left out: “x”')
  expect(await app.download('Export rows')).toBe('id\r\n1\r\n')
})
