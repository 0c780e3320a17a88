// Serves the release build on loopback.

import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import path from 'node:path'

/** @type {Record<string, string>} */
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.wasm': 'application/wasm' }
const SITE = process.env.DEMO_DIST ?? path.join(import.meta.dirname, '../../dist')

export async function serveSite() {
  const server = createServer((request, response) => {
    const name = new URL(request.url ?? '', 'http://localhost').pathname.replace(/\/$/, '/index.html')
    try {
      const body = readFileSync(path.join(SITE, name))
      response.writeHead(200, { 'Content-Type': TYPES[path.extname(name)] ?? 'application/octet-stream' }).end(body)
    } catch {
      response.writeHead(404).end()
    }
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
  return { url: `http://127.0.0.1:${port}/`, close: () => server.close() }
}
