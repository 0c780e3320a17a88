// Encrypted files, and files without a footer.

import { readFileSync } from 'node:fs'
import { expect, fixture, test } from './support/inspector'

const keysOf = (name: string): Record<string, string> => JSON.parse(readFileSync(fixture(`${name}.keys`), 'utf8'))

for (const mode of ['GCM_V1-hidden', 'GCM_V1-plain', 'GCM_CTR_V1-hidden', 'GCM_CTR_V1-plain']) {
  test(`with its keys, a file in ${mode} equals its plain twin`, async ({ app, page }) => {
    const keys = keysOf(mode)
    await app.open('twin.parquet')
    const twin = await app.download('Download JSON')

    await app.choose('Browse file', `${mode}.parquet`)
    const section = page.getByRole('group', { name: 'Keys' })
    await expect(section).toContainText('unwrapped data key')
    await section.getByLabel('Footer key').fill(keys.secret)
    await app.click('Unlock')
    await expect(section).toContainText('That key is wrong')
    await expect(app.preview).toHaveCount(0)

    await section.getByLabel('Footer key').fill(Buffer.from(keys.footer, 'hex').toString('base64'))
    await page.keyboard.press('Enter')
    await expect(app.row('Preview', 1)).toHaveText(['1', '1', 'Locked'])
    await expect(section.getByText('not authenticated')).toHaveCount(mode.includes('CTR') ? 1 : 0)

    await section.getByLabel('Key for secret').fill(keys.secret)
    await app.click('Unlock')
    await expect(section).toContainText('all keys fit')
    expect(await app.download('Download JSON')).toBe(twin)
    await app.filter('secret', '=', 'word 7')
    await expect(app.matches).toContainText('1 of 300 rows')
    await app.tab('Profile')
    await expect(app.grid('Column profiles')).toContainText('word 7')
    const verify = await app.tab('Verify')
    await app.click('Verify file')
    await expect(verify).toContainText('No fault')
  })
}

test('keys reach no report, address or storage, and another file drops them', async ({ app, page }) => {
  const keys = keysOf('GCM_V1-hidden')
  await app.choose('Browse file', 'GCM_V1-hidden.parquet')
  await page.getByLabel('Footer key').fill(keys.footer)
  await expect(page.locator('form input, input[type=password]')).toHaveCount(0)
  await app.click('Unlock')
  await app.tab('Export')

  const kept = await page.evaluate(() => JSON.stringify([location.href, history.state, localStorage, sessionStorage]))
  expect(kept + (await app.download('Download report with values'))).not.toContain(keys.footer)

  const keyHolders = page.workers()
  await app.open('twin.parquet')
  await expect.poll(() => page.workers().filter(worker => keyHolders.includes(worker))).toEqual([])
  await app.choose('Browse file', 'GCM_V1-hidden.parquet')
  await expect(page.getByLabel('Footer key')).toHaveValue('')
})

test('a cut file is recovered with a healthy one, and its repaired copy opens', async ({ app, page }) => {
  await app.choose('Browse file', 'crashed/part-1.parquet')
  await app.click('Recover rows')
  const section = page.getByRole('group', { name: 'Recovery' })
  await expect(section).toContainText('Found 4 whole data pages')
  await app.choose('Choose a healthy file', 'crashed/part-1.parquet')
  await expect(section).toContainText('that should give the schema is not healthy')
  await app.choose('Choose a healthy file', 'crashed/part-0.parquet')

  await expect(section).toContainText('Recovered: Found 200 rows in 2 row groups')
  await expect(app.row('Preview', 7)).toHaveText(['7', '7', 'word 7'])
  const download = page.waitForEvent('download')
  await app.click('Download a repaired copy')
  expect((await download).suggestedFilename()).toBe('part-1-recovered.parquet')
  await app.open(await (await download).path())
  await app.click('Last')
  await expect(app.preview).toContainText('Rows 100–199')
})

test('in a folder, a neighbouring part gives the schema', async ({ app }) => {
  await app.choose('Open folder', 'crashed')
  await app.tab('Dataset')
  await app.row('Unreadable files', 0).first().click()
  await app.click('Recover rows')
  await app.click('Use part-0.parquet')

  await expect(app.status.first()).toHaveText('Rows recovered')
})
