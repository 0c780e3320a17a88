import { expect, type Inspector, test } from './support/inspector'

async function startSlowPreview(app: Inspector, ms: number): Promise<void> {
  await app.open('long.parquet')
  await app.settled()
  await app.slowReads(ms)
  await app.click('Last')
  await expect(app.preview).toContainText('Reading pages')
}

test('a change during a slow read removes the preview, and the late reply never shows', async ({ app, page }) => {
  await startSlowPreview(app, 400)
  await expect(app.button('Download JSON')).toHaveCount(0)
  await app.setWindow('5', '3')

  await page.waitForTimeout(2000)
  await expect(app.preview).toContainText('Rows 5–7')
  await expect(app.row('Preview', 0).nth(1)).toHaveText('5')
})

test('another file during a slow read shows only its own rows', async ({ app, page }) => {
  await startSlowPreview(app, 400)
  await app.setWindow('0', '100')
  await app.click('Preview selected rows')
  await app.open('plain.parquet')

  await page.waitForTimeout(1500)
  await expect(app.row('Preview', 0)).toHaveText(['0', '1'])
})

test('Cancel drops the preview and keeps the metadata', async ({ app }) => {
  await startSlowPreview(app, 60_000)

  await app.click('Cancel')

  await expect(app.preview).toContainText('cancelled')
  await expect(app.status).toHaveText('File inspected')
  await expect(await app.tab('Schema catalog')).toContainText('noise')
  await app.slowReads(0)
  await app.tab('Preview')
  await app.click('Read the rows again')
  await expect(app.preview).toContainText('Rows 399,900')
})

test('a read that scrolling began stays cancelled until the next scroll', async ({ app, page }) => {
  await app.open('long.parquet')
  await app.settled()
  await app.slowReads(1000)
  await app.grid('Preview').evaluate(grid => grid.scrollTo(0, grid.scrollHeight))
  await app.click('Cancel: Reading pages')

  await page.waitForTimeout(3000)
  await expect(app.preview.locator('.pqi-data')).toHaveCount(0)
  await app.slowReads(0)
  await app.grid('Preview').evaluate(grid => grid.scrollBy(0, -500))
  await expect(app.row('Preview', 0).nth(1)).toHaveText(/^3999/)
})

test('Clear removes everything and ends the worker', async ({ app, page }) => {
  await app.sample()
  await app.unfold('Preview columns')
  for (const tab of await page.getByRole('tab').all()) await tab.click()
  await app.root.getByTitle('Clearing does not reach').click()
  await expect(app.root.getByText('Clearing does not reach the clipboard or downloads')).toBeVisible()

  await app.click('Clear')

  await expect(page.getByRole('grid')).toHaveCount(0)
  await expect(app.status).toHaveText('No file open')
  await expect.poll(() => page.workers().length).toBe(0)
})

test('the watchdog ends stalled work, and the next action works', async ({ app }) => {
  await startSlowPreview(app, 60_000)

  await expect(app.alert).toHaveText(/^Over a limit: .*no progress for 7 seconds/)
  await app.click('Read the rows again')
  await expect(app.row('Preview', 0).nth(1)).toHaveText('399900')
})

test('slow work that makes progress outlasts the watchdog, and can be cancelled', async ({ app }) => {
  await app.open('long.parquet')
  await app.settled()
  await app.steadyReads(3000)
  const panel = await app.tab('Verify')
  await app.click('Verify file')

  await app.page.waitForTimeout(8000)
  await expect(panel.getByRole('progressbar')).toBeVisible()
  await app.click('Cancel: Verifying')
  await expect(panel).toContainText('Cancelled')
})

test('one steady read outlasts the watchdog', async ({ app }) => {
  await app.open('large.parquet')
  await app.settled()
  // Verify reads 4 MiB at once, which now takes ten seconds.
  await app.steadyReads(160)
  const panel = await app.tab('Verify')
  await app.click('Verify file')

  await app.page.waitForTimeout(9000)
  await expect(panel.getByRole('progressbar')).toBeVisible()
})

test('a worker that does not hear Cancel is replaced without a word', async ({ app, page }) => {
  await startSlowPreview(app, 60_000)
  await page.workers()[0].evaluate(
    () =>
      void setTimeout(() => {
        while (Date.now() > 0);
      }),
  )

  await app.click('Cancel')
  await app.click('Read the rows again')

  await expect(app.row('Preview', 0).nth(1)).toHaveText('399900')
  await expect(app.alert).toHaveCount(0)
})

test('after the worker dies, the next action works', async ({ app, page }) => {
  await startSlowPreview(app, 60_000)

  await page.workers()[0].evaluate(
    () =>
      void setTimeout(() => {
        throw new Error('on purpose')
      }),
  )

  await expect(app.alert).toHaveText(/^Damaged: The reader crashed/)
  await app.click('Previous')
  await expect(app.preview).toContainText('Rows 399,800')
})

test('a panic in a decoder marks only its column', async ({ app }) => {
  await app.open('panics.parquet')

  await expect(app.alert).toHaveText(/^Damaged: Column “bad”: the reader crashed/)
  await expect(app.row('Preview', 1)).toHaveText(['1', '2', 'Not read'])
  await expect(await app.tab('Schema catalog')).toContainText('bad')
})

for (const asset of ['loader.js', 'worker_bg.wasm']) {
  test(`when ${asset} fails to load, the user is told and can try again`, async ({ app, context }) => {
    await context.route(`**/${asset}*`, route => route.abort())
    await app.choose('Browse file', 'plain.parquet')
    await expect(app.alert).toContainText('The reader could not be loaded')

    await context.unrouteAll()
    await app.click('Try again')
    await expect(app.preview).toContainText('Rows 0–0')
  })
}

test('a later part of the worker that fails to load leaves the rows, and can be tried again', async ({
  app,
  context,
}) => {
  await context.route('**/split_analysis.wasm', route => route.abort())
  await app.choose('Browse file', 'plain.parquet')
  await expect(app.preview).toContainText('Rows 0–0')
  const groups = await app.tab('Row groups')
  await expect(groups.getByRole('alert')).toContainText('The reader could not be loaded')

  await context.unrouteAll()
  await groups.getByRole('button', { name: 'Try again' }).click()
  await expect(groups.getByRole('grid')).toBeVisible()
})

test('a view whose code fails to load says so, and can be tried again', async ({ app, context }) => {
  await context.route('**/split_panels.wasm', route => route.abort())
  await app.open('plain.parquet')
  const groups = await app.tab('Row groups')
  await expect(groups.getByRole('alert')).toContainText('view could not be downloaded')

  await context.unrouteAll()
  await groups.getByRole('button', { name: 'Try again' }).click()
  await expect(groups.getByRole('grid')).toBeVisible()
})

test('a worker of another version is named', async ({ app, context }) => {
  await context.route('**/loader.js*', route =>
    route.fulfill({ contentType: 'text/javascript', body: 'postMessage({ notice: "version", text: "9.9.9" })' }),
  )
  await app.choose('Browse file', 'plain.parquet')

  await expect(app.alert).toContainText('its worker is version 9.9.9; reload, or rebuild the asset folder')
})

test("the worker's memory stays flat over 200 previews and 50 files", async ({ app, page }) => {
  test.slow()
  const memory = () =>
    page.workers()[0].evaluate(async () => {
      const bindings = await import(location.href.replace('loader.js', 'worker.js'))
      return (await bindings.default()).memory.buffer.byteLength as number
    })
  const input = page.locator('input[multiple]')
  const round = async (files: number, previews: number) => {
    for (let file = 0; file < files; file++) {
      await input.setInputFiles(`${process.env.FIXTURES}/${file % 2 ? 'long' : 'large'}.parquet`)
      await expect(app.preview).toContainText(file % 2 ? '3 columns' : '1 column')
    }
    for (let preview = 0; preview < previews; preview++) {
      // The same windows come round again, so that the caches have nothing new to keep.
      const first = ((preview % 40) * 37_777) % 399_000
      await app.root.getByLabel('First row (zero-based)').fill(`${first}`)
      await page.keyboard.press('Enter')
      await expect(app.row('Preview', 0).nth(1)).toHaveText(`${first}`)
    }
  }
  await app.open('long.parquet')
  await app.unfold('Advanced')
  await round(0, 40)
  await round(4, 0)
  await app.unfold('Advanced')
  await round(0, 40)
  const warm = await memory()

  await round(50, 0)
  await app.unfold('Advanced')
  await round(0, 200)

  expect(await memory()).toBeLessThanOrEqual(warm + (2 << 20))
})
