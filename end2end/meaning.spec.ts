// Values as their writer meant them, in the grid and in the row panel.

import { expect, test } from './support/inspector'

test('the grid, downloads, filters, statistics and profiles agree, and one checkbox gives the stored values', async ({
  app,
  page,
}) => {
  await app.open('meanings.parquet')
  const first = async () => JSON.parse(await app.download('Download JSON'))[0]
  expect(await first()).toMatchObject({
    took: '00:05:00',
    at: '2026-03-29T00:30:00.000+01:00',
    place: 'POLYGON ((0 0, 4 0, 0 3, 0 0))',
  })
  await expect(app.header('at')).toContainText('Europe/Berlin')
  await expect(app.header('place')).toContainText('GEOMETRY · OGC:CRS84')
  await expect(await app.tab('Profile')).toContainText('-26:00:00')
  await expect(await app.tab('Column chunks')).toContainText('-26:00:00')
  await app.tab('Export')
  expect(await app.download('Export rows')).toContain('2026-03-29T13:30:00.000+02:00')
  expect(await app.download('Download report with values')).toContain('2026-03-28T23:30:00.000Z')

  await app.tab('Preview')
  await app.filter('took', '>', '4 min')
  await expect(app.matches).toContainText('1 of 2 rows')
  await page.getByRole('button', { name: /^Remove: / }).click()
  await page.getByLabel('Stored values').check()
  await expect(app.row('Preview', 0).nth(1)).toHaveText('300')
  expect(await first()).toMatchObject({ took: '300', at: '2026-03-28T23:30:00.000Z' })
  await expect(await app.tab('Column chunks')).toContainText('-93600')
})

test('the row panel shows each kind of value, both spellings, and follows the keys', async ({ app, page }) => {
  await app.open('meanings.parquet')
  await expect(app.grid('Preview').getByRole('img')).toHaveJSProperty('naturalWidth', 1)
  await app.row('Preview', 0).nth(1).click()
  await page.keyboard.press('Space')
  const panel = page.getByRole('region', { name: 'Row panel' })

  await expect(panel.getByRole('definition').first()).toHaveText(/00:05:00\s*Stored\s*300/)
  await expect(panel.getByRole('img', { name: 'A sketch of the geometry' })).toBeVisible()
  await expect(panel.getByRole('img', { name: 'The value as a picture' })).toHaveJSProperty('naturalWidth', 1)
  await expect(panel.getByRole('listitem')).toHaveText([/user\s*<b>Hi<\/b>/, /assistant\s*Hello/])
  await expect(panel).toContainText('Length 8 · norm 5')
  await expect(panel).toContainText(/deep.*9007199254740993/)
  await expect(panel.locator('audio')).toHaveJSProperty('duration', 1)

  await page.keyboard.press('ArrowDown')
  await expect(panel.getByRole('heading')).toHaveText('Row 1')
  await expect(panel).toContainText('␣a‹U+202E›b␣')
  await page.keyboard.press('ArrowUp')
  await panel.getByLabel('Show bytes as').filter({ hasText: 'IP address' }).selectOption({ label: 'IP address' })
  await expect(panel).toContainText('10.0.0.1')
})
