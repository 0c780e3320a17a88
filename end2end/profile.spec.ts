// What the values of each column are like.

import { expect, test } from './support/inspector'

test('headers show a distribution and the share of nulls, and lead to the profile', async ({ app }) => {
  await app.open('orders.parquet')
  await expect(app.header('status')).toHaveAttribute('aria-description', '3 distinct, 20% null')

  await app.header('status').locator('svg').click()
  const panel = app.root.getByRole('tabpanel', { name: 'Profile' })
  await expect(panel.getByRole('region', { name: 'Commonest values' }).getByRole('button')).toHaveText([
    /^paid\s*1,200\s*40%$/,
    /^Paid␣\s*600/,
    /^lost\s*600/,
    /^NULL\s*600/,
  ])
  await app.click('“Paid␣” and “paid”')
  await expect(app.matches).toContainText('1,800 of 3,000 rows')
})

test('one table lists all profiles, sorts, and points out what stands out', async ({ app }) => {
  await app.open('orders.parquet')
  await app.tab('Profile')
  const remarks = (row: number) => app.row('Column profiles', row).nth(2)

  await expect(remarks(6)).toHaveText('constant')
  await expect(remarks(0)).toHaveText('nearly unique')
  await expect(remarks(1)).toHaveText('values differ only by case or spaces')
  await app.grid('Column profiles').getByText('Distinct', { exact: true }).click()
  await expect(app.row('Column profiles', 3).first()).toHaveText('tags')
})

test('a bar or a value filters to its rows, and the profile then is of the matches', async ({ app }) => {
  await app.open('orders.parquet')
  const panel = await app.tab('Profile')
  await app.row('Column profiles', 0).first().click()
  await app.click('0 to 149: 151')
  await expect(app.matches).toContainText('151 of 3,000 rows')

  await app.tab('Profile')
  await expect(panel.getByRole('definition').first()).toHaveText('151')
  await app.click('7: 2')
  await expect(app.matches).toContainText('2 of 3,000 rows')
  await app.click('‹ Back')
  await panel.getByLabel('Profile of').selectOption({ label: 'All rows' })
  await expect(panel.getByRole('definition').first()).toHaveText('3,000')
})

test('the check for duplicates leads to those rows, for one column or several', async ({ app }) => {
  await app.open('orders.parquet')
  await app.tab('Profile')
  await app.unfold('Check for duplicates')
  await app.click('Find duplicates')
  await expect(app.matches).toContainText('2 of 3,000 rows share 1 value')
  await expect(app.row('Preview', 1).first()).toHaveText('2,500')

  await app.click('‹ Back')
  await app.click('One more column')
  await app.click('Find duplicates')
  await expect(app.matches).toContainText('No duplicates')
})

test('an estimate is marked as one', async ({ app }) => {
  await app.open('large.parquet')
  const panel = await app.tab('Profile')
  await expect(app.row('Column profiles', 0).nth(6)).toHaveText('an estimate, ±2%')
  await app.row('Column profiles', 0).first().click()
  await expect(panel).toContainText(/estimated within 2%about 1,(19|20|21)0,000/)
})
