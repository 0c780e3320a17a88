import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import path from 'node:path'
import { type Page, test } from '@playwright/test'
import { complaintsOf, expect, Inspector, ROOT } from './support/inspector'
import { type Asked, type Running, site, storage } from './support/servers'

const inRegion = (page: Page, name: string) => new Inspector(page, page.getByRole('region', { name, exact: true }))

async function mainJob(app: Inspector): Promise<void> {
  await app.open('values.data')
  expect(JSON.parse(await app.download('Download JSON'))[0].big).toBe('9007199254740993')
  await app.row('Preview', 0).nth(8).dblclick()
  await expect(app.page.getByRole('dialog').getByRole('img')).toHaveJSProperty('naturalWidth', 1)
  await app.click('Close')
}

test.describe('the Trunk host, at a sub-path under a strict policy', () => {
  let host: Running
  let store: Running
  let mirror: Running
  test.beforeAll(async () => {
    mirror = await storage(process.env.FIXTURES ?? '')
    store = await storage(process.env.FIXTURES ?? '', mirror.url)
    host = await site(path.join(ROOT, 'examples/trunk-host/dist'), '/tools/data/', `${store.url} ${mirror.url}`)
  })
  test.afterAll(() => [host, store, mirror].map(server => server.close()))

  async function stored(page: Page, file: string): Promise<Inspector> {
    await page.goto(`${host.url}/tools/data/?file=${store.url}/${file}`)
    await page.getByLabel('Show a stored file').check()
    return inRegion(page, 'Stored file')
  }
  const logOf = async (mode: string, server = store): Promise<Asked[]> =>
    (await fetch(`${server.url}/log/${mode}`)).json()

  test('the profiles of a file on a server wait to be asked for', async ({ page }) => {
    const widget = await stored(page, 'asked/orders.parquet')
    await expect(widget.button('Show distributions')).toBeVisible()
    expect(page.workers()).toHaveLength(1)

    await widget.click('Show distributions')
    await expect(widget.header('status')).toHaveAttribute('aria-description', '3 distinct, 20% null')
  })

  test('separate panels do the main job, beside a widget that is freed when it goes', async ({ page }) => {
    const complaints = complaintsOf(page)
    const widget = await stored(page, 'beside/long.parquet')
    const workbench = inRegion(page, 'Workbench')

    await mainJob(workbench)
    await expect(workbench.root).toContainText('Largest column: ')
    await workbench.unfold('Advanced')
    await expect(workbench.button('Preview selected rows')).toHaveCSS('background-color', 'rgb(122, 47, 176)')
    await expect(page.getByRole('heading', { name: 'Data catalog' })).toHaveCSS('font-family', /Georgia/)
    await expect(widget.preview).toContainText('3 columns')
    await expect((await widget.tab('Storage distribution')).locator('canvas')).toBeVisible()
    await expect.poll(() => page.workers().length).toBe(2)

    await page.getByLabel('Show a stored file').uncheck()
    await expect.poll(() => page.workers().length).toBe(1)
    await expect(page.locator('canvas')).toHaveCount(0)
    expect(complaints).toEqual([])
  })

  test('a URL is read in concurrent ranges, with headers and without HEAD', async ({ page }) => {
    const app = await stored(page, 'plain/long.parquet')
    await app.click('Last')

    await expect(app.row('Preview', 0).nth(1)).toHaveText('399900')
    await expect(app.root.getByText(/[\d.]+ [KM]iB fetched/)).toBeVisible()
    const log = await logOf('plain')
    expect(log.filter(({ method, range, team }) => method !== 'GET' || !range || team !== 'catalog')).toEqual([])
    expect(Math.max(...log.map(({ concurrent }) => concurrent))).toBeGreaterThan(1)
  })

  for (const mode of ['flaky', 'hidden-range', 'hidden-range-gzip', 'short', 'short-hidden-range', 'replicated']) {
    test(`a ${mode} server is read all the same`, async ({ page }) => {
      await expect((await stored(page, `${mode}/long.parquet`)).row('Preview', 3).nth(3)).toHaveText('w3')
    })
  }

  test('Retry-After is waited out, even past the watchdog', async ({ page }) => {
    await expect((await stored(page, 'throttled/plain.parquet')).preview).toContainText('Rows 0–0')

    const [, refused, again] = await logOf('throttled')
    expect(again.time - refused.time).toBeGreaterThanOrEqual(8000)
  })

  test('a redirect is followed again only when its target expires, and the credential stays behind', async ({
    page,
  }) => {
    const app = await stored(page, 'redirect/long.parquet')
    await app.click('Last')
    await expect(app.row('Preview', 0).nth(1)).toHaveText('399900')
    await app.settled()

    const redirects = await logOf('redirect')
    const atTargets = (await Promise.all(redirects.map((_, index) => logOf(`signed-${index + 1}`, mirror)))).flat()
    expect(redirects.length).toBeGreaterThan(1)
    expect(redirects.length).toBeLessThan(atTargets.length / 3)
    expect(redirects.every(({ credential }) => credential === 'Bearer example')).toBe(true)
    expect(atTargets.filter(({ credential }) => credential)).toEqual([])
  })

  for (const [mode, message] of [
    ['changing', 'The file was changed'],
    ['denied', 'denied access (403)'],
    ['overloaded', 'try again in 3600 seconds'],
    ['no-cors', 'CORS rules must allow GET'],
  ]) {
    test(`a ${mode} server is explained`, async ({ page }) => {
      await expect((await stored(page, `${mode}/long.parquet`)).alert.first()).toContainText(message)
    })
  }

  test('a server that ignores Range gives a small file at once, and a large one only on request', async ({ page }) => {
    await expect((await stored(page, 'no-range/plain.parquet')).preview).toContainText('Rows 0–0')

    const app = await stored(page, 'no-range/large.parquet')
    await expect(app.alert).toContainText('ignores Range requests')
    await app.click('Download the whole file')
    await expect(app.preview).toContainText('Rows 0–99')
  })
})

test.describe('the Axum host', () => {
  let server: ChildProcess
  let url: string
  test.beforeAll(async () => {
    const probe = createServer().listen(0, '127.0.0.1')
    await once(probe, 'listening')
    const address = `127.0.0.1:${(probe.address() as { port: number }).port}`
    await once(probe.close(), 'close')
    const env = { ...process.env, LEPTOS_SITE_ADDR: address }
    server = spawn(process.env.AXUM_HOST ?? `${process.env.CARGO_TARGET_DIR}/debug/axum-host`, {
      cwd: path.join(ROOT, 'examples/axum-host'),
      env,
      stdio: 'inherit',
    })
    url = `http://${address}/`
    await expect.poll(() => fetch(url).then(response => response.status, String)).toBe(200)
  })
  test.afterAll(() => server.kill())

  test('renders on the server, hydrates without complaint, and runs two widgets', async ({ page }) => {
    const rendered = await fetch(url)
    expect(await rendered.text()).toContain('Browse file')
    expect(rendered.headers.get('content-security-policy')).toContain("default-src 'self'")
    const complaints = complaintsOf(page)
    await page.goto(url, { waitUntil: 'networkidle' })
    const [uploads, report] = [inRegion(page, 'Uploads'), inRegion(page, 'Monthly report')]
    expect(page.workers()).toHaveLength(0)

    await report.click('Load the report')
    await expect(report.preview).toContainText('Rows 10–14')
    await expect(report.root.getByRole('tab')).toHaveCount(0)
    await mainJob(uploads)
    await report.click('Load other bytes')
    await expect(report.root).toContainText('inspected 15000 rows; previewed from 10; failed as not-parquet')

    await report.click('Unload')
    await page.getByLabel('Show uploads').uncheck()
    await expect.poll(() => page.workers().length).toBe(0)
    expect(complaints).toEqual([])
  })
})
