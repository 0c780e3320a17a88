// Loopback servers: a static site under a strict policy, and a storage service with the faults of real ones.

import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readFileSync, statSync } from 'node:fs'
import { createServer, type RequestListener, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import path from 'node:path'

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
}

export interface Running {
  url: string
  close: () => void
}

async function listen(listener: RequestListener): Promise<Running> {
  const server: Server = createServer(listener).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const close = () => server.close().closeAllConnections()
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close }
}

/** Serves `folder` at `base`. The page's own boot script is allowed by its hash, and nothing else inline. */
export function site(folder: string, base = '/', connect = ''): Promise<Running> {
  const page = readFileSync(path.join(folder, 'index.html'), 'utf8')
  const hashes = [...page.matchAll(/<script[^>]*>([\s\S]*?)<\/script>/g)].map(
    ([, script]) => `'sha256-${createHash('sha256').update(script).digest('base64')}'`,
  )
  const policy = `default-src 'self'; script-src 'self' 'wasm-unsafe-eval' ${hashes.join(' ')}; img-src 'self' blob:; connect-src 'self' ${connect}`
  return listen((request, response) => {
    const { pathname } = new URL(request.url ?? '/', 'http://localhost')
    const file = path.join(folder, pathname.slice(base.length) || 'index.html')
    if (!pathname.startsWith(base) || !existsSync(file) || !statSync(file).isFile())
      return void response.writeHead(404).end()
    const type = TYPES[path.extname(file)] ?? 'application/octet-stream'
    response.writeHead(200, { 'Content-Type': type, 'Content-Security-Policy': policy }).end(readFileSync(file))
  })
}

/** Serves `/MODE/FILE` from `folder` to any origin. `/log/MODE` tells what was asked. */
export function storage(folder: string): Promise<Running> {
  const logs = new Map<string, { method?: string; range?: string; team?: unknown; concurrent: number }[]>()
  let open = 0
  return listen(async (request, response) => {
    const [, mode, name] = new URL(request.url ?? '/', 'http://localhost').pathname.split('/')
    if (mode === 'log') return void response.end(JSON.stringify(logs.get(name) ?? []))
    if (mode !== 'no-cors') {
      response.setHeader('Access-Control-Allow-Origin', '*').setHeader('Access-Control-Allow-Headers', '*')
      if (mode !== 'hidden-range') response.setHeader('Access-Control-Expose-Headers', 'Content-Range, ETag')
    }
    if (request.method === 'OPTIONS') return void response.writeHead(204).end()

    const log = logs.get(mode) ?? []
    open += 1
    log.push({
      method: request.method,
      range: request.headers.range,
      team: request.headers['x-team'],
      concurrent: open,
    })
    logs.set(mode, log)
    await new Promise(resolve => setTimeout(resolve, 20))
    open -= 1
    if (mode === 'denied') return void response.writeHead(403).end()
    if (mode === 'flaky' && [1, 3].includes(log.length)) return void response.writeHead(503).end()

    const bytes = readFileSync(path.join(folder, name))
    response.setHeader('ETag', mode === 'changing' && log.length > 3 ? '"second"' : '"first"')
    const range = request.headers.range?.match(/^bytes=(\d+)-(\d+)$/)
    if (!range || mode === 'no-range')
      return void response.writeHead(200, { 'Content-Length': bytes.length }).end(bytes)
    const [first, last] = [Number(range[1]), Math.min(Number(range[2]), bytes.length - 1)]
    response
      .writeHead(206, { 'Content-Range': `bytes ${first}-${last}/${bytes.length}` })
      .end(bytes.subarray(first, last + 1))
  })
}
