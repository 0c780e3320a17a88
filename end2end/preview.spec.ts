import { expect, test } from './support/inspector'

test('values are exact, and text stays text', async ({ app }) => {
  await app.open('values.data')

  await expect(app.row('Preview', 0)).toHaveText([
    '0',
    '9007199254740993',
    '=1+1',
    '[NaN]',
    '12.70',
    '1969-12-31T23:59:59.999999Z',
    '{"items":["1",null]}',
    '<img src=x onerror=alert(1)>',
    '',
  ])
  await expect(app.row('Preview', 1)).toContainText(['-5', 'Empty string', '[-Infinity]', '-0.05', 'NULL'])
  await expect(app.preview.getByRole('columnheader', { name: 'price' })).toContainText('DECIMAL(4,2)')
  await expect(app.row('Preview', 1).nth(1)).toHaveCSS('text-align', 'right')
  await expect(app.preview.locator('img:not([src^="blob:"]), b')).toHaveCount(0)
})

test('exports hold what the preview shows, with formulas guarded', async ({ app }) => {
  await app.open('values.data')
  await app.unfold('Preview columns')
  await app.click('Select none')
  for (const name of ['big', 'text', '<b>html</b>']) await app.root.getByRole('checkbox', { name, exact: true }).check()
  await app.setWindow('0', '2')
  await app.click('Preview selected rows')

  expect(JSON.parse(await app.download('Download JSON'))).toEqual([
    { big: '9007199254740993', text: '=1+1', '<b>html</b>': '<img src=x onerror=alert(1)>' },
    { big: '-5', text: '', '<b>html</b>': 'a,"b"\nc' },
  ])
  const csv = 'big,text,<b>html</b>\r\n9007199254740993,=1+1,<img src=x onerror=alert(1)>\r\n-5,,"a,""b""\nc"\r\n'
  expect(await app.download('Download CSV')).toBe(csv.replace('=1+1', "'=1+1"))
  await expect(app.preview).toContainText('1 field that a spreadsheet would run as a formula got an apostrophe')
  expect(await app.download('Download unguarded CSV')).toBe(csv)
  await app.click('Copy')
  await expect.poll(() => app.clipboard()).toContain("9007199254740993\t'=1+1\t")
  await expect(app.preview).toContainText('Spreadsheets may round long integers from CSV, and exports carry no schema')
})

test('the first 32 columns start selected, and the picker searches', async ({ app }) => {
  await app.open('wide.parquet')
  await expect(app.preview).toContainText('32 columns')
  await app.unfold('Preview columns')

  await app.click('Select none')
  await expect(app.preview).toContainText('No column is selected')
  await app.root.getByLabel('Search columns').fill(' C29 ')
  await app.click('Select all')
  await app.root.getByLabel('Search columns').press('Enter')

  await expect(app.preview).toContainText('10 columns')
  await expect(app.row('Preview', 1).nth(1)).toHaveText('290')
})

test('a nested field can be picked alone', async ({ app }) => {
  await app.sample()
  await app.unfold('Preview columns')
  await app.click('Select none')
  await app.root.getByLabel('List nested fields').check()
  await app.root.getByRole('checkbox', { name: 'address.country' }).check()

  await expect(app.root.getByText('0 of 15, and 1 field')).toBeVisible()
  expect(JSON.parse(await app.download('Download JSON'))[0]).toEqual({
    'address.country': expect.stringMatching(/^[A-Z]{2}$/),
  })
})

test('the window takes typed numbers, and outlives the file', async ({ app }) => {
  await app.open('long.parquet')
  await app.setWindow(' 399,990 ', '1 000')
  await expect(app.preview).toContainText('Rows 399,990–399,999 · 3 columns')

  for (const [rows, message] of [
    ['1001', '1 to 1,000 rows'],
    ['1.000', 'could be a fraction or thousands'],
  ]) {
    await app.setWindow('399990', rows)
    await expect(app.root.getByText(message)).toBeVisible()
    await expect(app.grid('Preview')).toHaveCount(0)
  }

  await app.setWindow('399990', '7')
  await app.click('Clear')
  await app.open('wide.parquet')
  await expect(app.preview).toContainText('Row 399,990 is beyond the file, whose last row is 999')
  await app.click('First')
  await expect(app.preview).toContainText('Rows 0–6')
  await app.open('zero_rows.parquet')
  await expect(app.preview).toContainText('zero rows')
})

test('the pager and a row group move the window and preview at once', async ({ app }) => {
  await app.open('long.parquet')
  for (const [button, rows] of [
    ['Next', '100–199'],
    ['Last', '399,900–399,999'],
    ['Previous', '399,800–399,899'],
    ['First', '0–99'],
  ]) {
    await app.click(button)
    await expect(app.preview).toContainText(`Rows ${rows}`)
  }
  await expect(app.button('Previous')).toBeDisabled()

  await app.tab('Row groups')
  await app.row('Row groups', 2).first().click()
  await expect(app.row('Preview', 0).nth(1)).toHaveText('200000')
})

test('the grid is virtual, sticky, resizable and works by keyboard', async ({ app, page }) => {
  await app.open('wide.parquet')
  await app.unfold('Preview columns')
  await app.click('Select all')
  await app.setWindow('0', '1000')
  await app.click('Preview selected rows')
  const grid = app.grid('Preview')
  await expect(grid).toHaveAttribute('aria-colcount', '301')

  await grid.press('Control+End')
  await expect(grid.getByRole('gridcell', { name: `${999 * 299}` })).toBeInViewport()
  await expect(grid.getByRole('columnheader', { name: 'c299' })).toBeInViewport()
  await expect(grid.getByRole('rowheader', { name: '999' })).toBeInViewport()
  expect(await grid.getByRole('gridcell').count()).toBeLessThan(1500)
  await page.keyboard.press('ArrowUp')
  await page.keyboard.press('Control+c')
  await expect.poll(() => app.clipboard()).toBe(`${998 * 299}`)

  await page.keyboard.press('Control+Home')
  const header = grid.getByRole('columnheader', { name: 'c000' })
  const box = (await header.boundingBox()) ?? { x: 0, y: 0, width: 0 }
  await page.mouse.move(box.x + box.width - 3, box.y + 20)
  await page.mouse.down()
  await page.mouse.move(box.x + box.width + 97, box.y + 20)
  await page.mouse.up()
  await page.keyboard.press('Shift+ArrowRight')
  await expect(header).toHaveCSS('width', `${box.width + 124}px`)
})

test('the detail shows a tree, the stored value, bytes and a picture', async ({ app, page }) => {
  await app.open('values.data')
  const detail = page.getByRole('dialog')

  await app.row('Preview', 0).nth(4).dblclick()
  await expect(app.row('Stored values', 0)).toContainText([
    'price',
    '0',
    '0',
    '12.70',
    'FIXED_LEN_BYTE_ARRAY(2)',
    '04 F6',
  ])
  await page.keyboard.press('Escape')
  await expect(app.grid('Preview')).toBeFocused()

  await app.row('Preview', 0).nth(6).dblclick()
  await expect(detail.getByRole('group', { name: 'Value as a tree' })).toContainText('011NULL')
  await app.click('Close')

  await app.row('Preview', 0).nth(8).dblclick()
  await expect(detail.getByRole('img')).toHaveJSProperty('naturalWidth', 1)
  await app.click('Close')

  await app.row('Preview', 1).nth(8).dblclick()
  for (const [form, text] of [
    ['Text', 'Z\\xFC'],
    ['Hex', '5afc'],
    ['Base64', 'Wvw='],
  ]) {
    await detail.getByLabel('Show bytes as').selectOption({ label: form })
    await expect(detail.getByRole('group', { name: 'Value', exact: true })).toHaveText(text)
  }
})
