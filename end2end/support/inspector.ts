// The inspector as a user sees it, by roles and names.

import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { test as base, expect, type Locator, type Page } from '@playwright/test'

export { expect }
export const ROOT = path.join(import.meta.dirname, '../..')
export const fixture = (name: string): string => path.resolve(process.env.FIXTURES ?? '', name)

export class Inspector {
  readonly preview: Locator
  readonly matches: Locator
  readonly status: Locator
  readonly alert: Locator

  constructor(
    readonly page: Page,
    readonly root: Locator = page.locator('body'),
  ) {
    this.preview = root.getByRole('region', { name: 'Selected preview' })
    this.matches = root.getByRole('group', { name: 'Matches' })
    this.status = root.getByRole('status')
    this.alert = root.getByRole('alert')
  }

  button(name: string): Locator {
    return this.root.getByRole('button', { name, exact: true })
  }

  click(name: string): Promise<void> {
    return this.button(name).click()
  }

  grid(name: string): Locator {
    return this.root.getByRole('grid', { name, exact: true })
  }

  /** The text of each cell in a row of a grid, counted from 0. In the preview, that is the first row of the window. */
  row(grid: string, index: number): Locator {
    const rows = this.grid(grid).locator(grid === 'Preview' && index >= 0 ? '.pqi-in-window' : `[data-row="${index}"]`)
    return rows.nth(grid === 'Preview' ? Math.max(index, 0) : 0).locator('> *')
  }

  async choose(button: string, files: string | string[]): Promise<void> {
    const chooser = this.page.waitForEvent('filechooser')
    await this.click(button)
    await (await chooser).setFiles([files].flat().map(fixture))
  }

  async open(name: string): Promise<void> {
    await this.choose('Browse file', name)
    await expect(this.root.getByText(path.basename(name), { exact: true }).first()).toBeVisible()
    await expect(this.status).toHaveText('File inspected')
  }

  async sample(): Promise<void> {
    await this.click('Inspect sample')
    await expect(this.preview).toContainText('Rows 0–99 · 15 columns')
  }

  /** Waits for the first preview and the findings. */
  async settled(): Promise<void> {
    await expect(this.root.getByRole('button', { name: /^(No|\d+) findings?$/ })).toBeVisible()
  }

  async tab(name: string): Promise<Locator> {
    await this.root.getByRole('tab', { name, exact: true }).click()
    return this.root.getByRole('tabpanel', { name, exact: true })
  }

  async unfold(name: string): Promise<void> {
    const closed = this.root.locator('details:not([open]) > summary', { hasText: name })
    if (await closed.count()) await closed.first().click()
  }

  async setWindow(first: string, rows: string): Promise<void> {
    await this.unfold('Advanced')
    await this.root.getByLabel('First row (zero-based)').fill(first)
    await this.root.getByRole('textbox', { name: 'Preview rows' }).fill(rows)
  }

  header(name: string): Locator {
    return this.grid('Preview')
      .getByRole('columnheader')
      .filter({ has: this.page.getByText(name, { exact: true }) })
  }

  async columnMenu(column: string, item: string): Promise<void> {
    await this.header(column).locator('.pqi-more-actions').click()
    await this.root.getByRole('dialog').getByRole('button', { name: item, exact: true }).click()
  }

  /** Adds a condition through the editor. */
  async filter(column: string, operator: string, ...values: string[]): Promise<void> {
    await this.click('Add filter')
    const editor = this.root.getByRole('form', { name: 'Filter condition' })
    const option = editor.getByRole('option').filter({ hasText: `${column} · ` })
    await editor.getByLabel('Column').selectOption(await option.first().getAttribute('value'))
    await editor.getByLabel('Operator').selectOption({ label: operator })
    for (const [index, value] of values.entries()) await editor.getByRole('textbox').nth(index).fill(value)
    await this.click('Apply')
  }

  async download(button: string): Promise<string> {
    const download = this.page.waitForEvent('download')
    await this.click(button)
    return readFile(await (await download).path(), 'utf8')
  }

  clipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText())
  }

  /** Makes the running worker read the file at a steady pace: one piece of 64 KiB in this long. */
  async steadyReads(ms: number): Promise<void> {
    await this.page.workers()[0].evaluate(ms => {
      const stream = Blob.prototype.stream
      const transform = async (bytes: Uint8Array, output: TransformStreamDefaultController): Promise<void> => {
        for (let start = 0; start < bytes.length; start += 65_536) {
          await new Promise(resolve => setTimeout(resolve, ms))
          output.enqueue(bytes.slice(start, start + 65_536))
        }
      }
      Blob.prototype.stream = function () {
        return stream.call(this).pipeThrough(new TransformStream({ transform }))
      }
    }, ms)
  }

  /** Makes each read of the file in the running worker take this long. */
  async slowReads(ms: number): Promise<void> {
    await this.page.workers()[0].evaluate(ms => {
      const scope = self as unknown as { fastStream?: Blob['stream'] }
      scope.fastStream ??= Blob.prototype.stream
      const stream = scope.fastStream
      const start = (): Promise<void> => new Promise(resolve => setTimeout(resolve, ms))
      Blob.prototype.stream = function () {
        return stream.call(this).pipeThrough(new TransformStream({ start }))
      }
    }, ms)
  }
}

/** Collects uncaught errors, policy violations and warnings, hydration's included. */
export function complaintsOf(page: Page): string[] {
  const complaints: string[] = []
  page.on('pageerror', error => complaints.push(error.stack ?? error.message))
  page.on('console', message => {
    const isNetwork = /Failed to load resource|CORS policy|integrity/.test(message.text())
    if (['error', 'warning'].includes(message.type()) && !isNetwork) complaints.push(message.text())
  })
  return complaints
}

/** `app` is the demo, freshly loaded. A test fails if the page complains. */
export const test = base.extend<{ app: Inspector }>({
  app: async ({ page }, use) => {
    const complaints = complaintsOf(page)
    await page.goto(process.env.DEMO_URL ?? '')
    await use(new Inspector(page))
    expect(
      complaints.filter(complaint => !/worker_bg\.wasm|Failed to fetch.*at loader|on purpose/s.test(complaint)),
    ).toEqual([])
  },
})
