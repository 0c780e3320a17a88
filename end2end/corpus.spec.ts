// Every file under $CORPUS gives through the page what the `rows` example gives, in a zone west of UTC.

import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from './support/inspector'

const KINDS: Record<string, string> = {
  'not-parquet': 'Not Parquet',
  damaged: 'Damaged',
  unsupported: 'Unsupported',
  limit: 'Over a limit',
}
const { CORPUS = '', ROWS_EXAMPLE = '' } = process.env
const folders = CORPUS ? readdirSync(CORPUS, { withFileTypes: true }).filter(entry => entry.isDirectory()) : []

test.describe.configure({ mode: 'parallel' })

for (const folder of folders) {
  test(`${folder.name} reads the same in the page`, async ({ app, page }) => {
    test.slow()
    const files = readdirSync(path.join(CORPUS, folder.name)).filter(name => !/\.(json|py|md|pyc)$/.test(name))
    await app.sample()
    for (const name of files) {
      const file = path.join(CORPUS, folder.name, name)
      const expected = existsSync(`${file}.expected.json`)
        ? JSON.parse(readFileSync(`${file}.expected.json`, 'utf8'))
        : {}
      await page.locator('input[multiple]').setInputFiles(file)
      await expect(page.getByText(name, { exact: true })).toBeVisible()
      await expect(app.status).not.toHaveText(/Reading/)

      for (const { start } of expected.windows ?? [{ start: 0 }]) {
        const native = spawnSync(ROWS_EXAMPLE, [file, `${start}`, '1000'], { encoding: 'utf8', maxBuffer: 1 << 28 })
        if (await app.preview.count()) {
          await page.getByLabel('Stored values').check()
          await app.unfold('Preview columns')
          await app.click('Select all')
          await app.setWindow(`${start}`, '1000')
          await page.keyboard.press('Enter')
        }
        if (/encrypt/.test(name) && (await app.preview.count()))
          await expect(await app.tab('Schema catalog'), name).toContainText('Unsupported: it is encrypted')
        else if (native.status !== 0)
          await expect(app.alert.first(), name).toContainText(`${KINDS[native.stderr.split(':')[0]]}: `)
        else if (native.stdout === '[\n]\n') await expect(app.preview, name).toContainText('zero rows')
        else expect(await app.download('Download JSON'), name).toBe(native.stdout)
      }
    }
  })
}
