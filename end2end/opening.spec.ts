import { appendFileSync, copyFileSync, readFileSync } from 'node:fs'
import { expect, fixture, test } from './support/inspector'

test('the sample opens to a summary and rows, and can be downloaded', { tag: '@embedded' }, async ({ app, page }) => {
  const download = page.waitForEvent('download')
  await page.getByRole('link', { name: 'Download the sample' }).click()
  expect(
    readFileSync(await (await download).path())
      .subarray(0, 4)
      .toString(),
  ).toBe('PAR1')

  await app.sample()

  await expect(app.status).toHaveText('File inspected')
  await expect(page.getByRole('region', { name: 'File summary' })).toContainText('Rows15,000Columns15Row groups5')
  await expect(app.row('Preview', 0).nth(1)).toHaveText('9007199254740993')
  await expect(app.row('Preview', 0).nth(1)).toBeInViewport()
})

test('a dropped file opens, whatever its suffix', { tag: '@embedded' }, async ({ app, page }) => {
  const dataTransfer = await page.evaluateHandle(
    bytes => {
      const transfer = new DataTransfer()
      transfer.items.add(new File([new Uint8Array(bytes)], 'dropped.bin'))
      return transfer
    },
    [...readFileSync(fixture('values.data'))],
  )
  await page.getByText('Drop a Parquet file here').dispatchEvent('drop', { dataTransfer })

  await expect(app.preview).toContainText('Rows 0–2 · 8 columns')

  await app.sample()
  await app.preview.dispatchEvent('drop', { dataTransfer })

  await expect(app.preview).toContainText('Rows 0–2 · 8 columns')
})

test('a file that changes after it was opened is not read on', async ({ app }, info) => {
  const copy = info.outputPath('changing.parquet')
  copyFileSync(fixture('long.parquet'), copy)
  await app.open(copy)
  await app.settled()

  appendFileSync(copy, 'more')
  await app.tab('Verify')
  await app.click('Verify file')

  await expect(app.alert).toContainText('changed or moved')
})

test('a browser without byte streams reads the same rows', async ({ app, context }) => {
  await context.route('**/loader.js*', async route => {
    const response = await route.fetch()
    await route.fulfill({ response, body: `delete self.ReadableStreamBYOBReader;${await response.text()}` })
  })
  await app.open('long.parquet')
  await expect(app.row('Preview', 1).nth(1)).toHaveText('1')

  const panel = await app.tab('Verify')
  await app.click('Verify file')

  await expect(panel).toContainText('No faults found')
})

for (const [file, message] of [
  ['page.parquet', /^Not Parquet: .*HTML/],
  ['truncated.parquet', /^Damaged: .*truncated/],
  ['encrypted.parquet', /^Unsupported: .*encrypted.*without its key/],
] as const) {
  test(`${file} is explained, and the next file opens`, async ({ app }) => {
    await app.choose('Browse file', file)
    await expect(app.alert).toHaveText(message)

    await app.open('plain.parquet')
    await expect(app.alert).toHaveCount(0)
  })
}

test('a footer whose counts disagree still shows its structure and rows', async ({ app }) => {
  await app.open('miscounted.parquet')

  await expect(app.alert).toHaveText('Damaged: The footer counts 4 rows, but its row groups add up to 3.')
  await expect(app.preview).toContainText('Rows 0–2')
  await expect(await app.tab('Schema catalog')).toContainText('INT64')
})

test('a footer that arrow-rs refuses is shown raw', async ({ app, page }) => {
  await app.choose('Browse file', 'refused.parquet')

  await expect(app.alert).toContainText('Damaged: The footer cannot be decoded')
  await expect(page.getByRole('group', { name: 'Raw footer' })).toContainText('3: num_rows3')
})

test('a damaged column is named, and left out of exports', async ({ app }) => {
  await app.open('flipped.parquet')

  await expect(app.alert).toHaveText(/^Damaged: Column “bad”, row group 0, page 0: .*checksum/)
  await expect(app.preview).toContainText('leave out 1 column that failed: bad')
  expect(JSON.parse(await app.download('Download JSON'))).toEqual([{ good: '1' }, { good: '2' }])
})

test('nothing of the file reaches a request, the URL or storage', async ({ app, page, context }) => {
  const requests: string[] = []
  context.on('request', request =>
    requests.push(`${request.method()} ${request.url()} ${request.postData() ?? ''}`.trim()),
  )
  await page.reload()
  await app.open('values.data')
  await app.settled()
  for (const tab of await page.getByRole('tab').all()) await tab.click()
  await app.tab('Export')
  await app.download('Download report with values')

  const asset = new RegExp(`^GET ${process.env.DEMO_URL}/[\\w./-]*(\\?v=[\\d.]+)?$`)
  expect(requests.filter(request => !asset.test(request) && !request.startsWith('GET blob:'))).toEqual([])
  expect(requests.join()).not.toMatch(/values|secret/)
  expect(page.url()).toBe(`${process.env.DEMO_URL}/`)
  expect(await context.cookies()).toEqual([])
  const stored = await page.evaluate(async () => {
    const files = await Array.fromAsync((await navigator.storage.getDirectory()).keys())
    return [
      Object.keys(localStorage),
      Object.keys(sessionStorage),
      await indexedDB.databases(),
      await caches.keys(),
      files,
    ].flat()
  })
  expect(stored).toEqual([])
})
