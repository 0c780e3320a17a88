// Folders as tables, their versions, and differences.

import { expect, test } from './support/inspector'

test('a folder has the rows of its parts, says what it lacks, and leads to a row’s file', async ({ app, page }) => {
  await app.choose('Open folder', 'dataset')
  await expect(app.status.first()).toHaveText('Table open')
  await expect(app.preview).toContainText('incomplete')

  await app.filter('day', '=', '2027-01-02')
  await expect(app.matches).toContainText('16 of 48 rows (incomplete)')
  const download = page.waitForEvent('download')
  await app.click('Download CSV')
  expect((await download).suggestedFilename()).toContain('incomplete')

  await app.row('Preview', 3).nth(2).click()
  await app.click('Row panel')
  await app.click('day=2027-01-02/part-04.parquet')
  await expect(app.row('Preview', 0).nth(1)).toHaveText('9')
})

test('files that go to the worker in several messages keep their order', async ({ app }) => {
  await app.choose('Open folder', 'many_parts')
  await app.filter('id', '=', '207')

  await expect(app.matches).toContainText('1 of 250 rows')
  await expect(app.row('Preview', 0)).toHaveText(['207', '207'])
})

test('a Delta table shows its live rows, opens an old version, and compares two', async ({ app, page }) => {
  await app.choose('Open folder', 'delta')
  await expect(app.preview).toContainText('Rows 0–8')

  await app.tab('Dataset')
  await expect(page.getByRole('region', { name: 'Clean-up' })).toContainText('2 files')
  await app.row('History', 2).first().click()
  await expect(app.preview).toContainText('Rows 0–9')

  await app.click('Compare')
  const rows = page.getByRole('region', { name: 'Rows', exact: true })
  await expect(rows).toContainText(/Added\s*0\s*Removed\s*1\s*Changed\s*1\s*Equal\s*8/)
  await expect(app.grid('Differences')).toContainText(/changed\s*7\s*n7\s*seven/)

  await page.getByLabel('Second version').selectOption({ index: 1 })
  await expect(rows).toContainText('1 row differs')
  await page.getByLabel('Second version').selectOption({ index: 0 })
  await app.click('Remove id from the key')
  await expect(rows).toContainText(/Added\s*1\s*Removed\s*2/)
})

test('a table that needs an unknown feature is refused by name, and its files can be inspected', async ({ app }) => {
  await app.choose('Open folder', 'future')

  await expect(app.alert.first()).toContainText('teleportation')
  await app.row('Files', 0).first().click()
  await expect(app.status.first()).toHaveText('File inspected')
})

test('a folder opens as a dataset that names the drifting part', async ({ app, page }) => {
  await app.choose('Open folder', 'dataset')
  await app.tab('Dataset')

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
  await app.tab('Dataset')

  await expect(page.getByRole('region', { name: 'Schema drift' })).toContainText('1 of 2 files differs')
})

test('two files are compared exactly', async ({ app }) => {
  await app.click('Compare')
  await app.choose('Choose first file', 'as_integer.parquet')
  await app.choose('Choose second file', 'as_double.parquet')

  await expect(app.row('Meaning', 0)).toHaveText(['id', 'retyped', 'INT64', 'DOUBLE'])
  await expect(app.grid('Storage')).toContainText('ZSTD')
  await expect(app.root.getByText('Equal statistics do not prove equal rows')).toBeVisible()
  await expect(app.grid('Differences')).toContainText(/9007199254740993.*9007199254740992\.0/)
})
