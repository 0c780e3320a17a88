// Loopback servers: a static site under a strict policy, and a storage service with the faults of real ones.

import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readFileSync, statSync } from 'node:fs'
import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import path from 'node:path'
import { gzipSync } from 'node:zlib'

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
  const policy = `default-src 'self'; script-src 'self' 'wasm-unsafe-eval' ${hashes.join(' ')}; img-src 'self' blob:; media-src blob:; connect-src 'self' ${connect}`
  return listen((request, response) => {
    const { pathname } = new URL(request.url ?? '/', 'http://localhost')
    const file = path.join(folder, pathname.slice(base.length) || 'index.html')
    if (!pathname.startsWith(base) || !existsSync(file) || !statSync(file).isFile())
      return void response.writeHead(404).end()
    const type = TYPES[path.extname(file)] ?? 'application/octet-stream'
    response.writeHead(200, { 'Content-Type': type, 'Content-Security-Policy': policy }).end(readFileSync(file))
  })
}

export interface Asked {
  method?: string
  range?: string
  team?: unknown
  credential?: string
  concurrent: number
  time: number
}

/** A signed link is good for this many requests. */
const LINK_USES = 4

/** Serves `/MODE/FILE` from `folder` to any origin. `/log/MODE` tells what was asked. `redirect` leads to `mirror`. */
export function storage(folder: string, mirror = ''): Promise<Running> {
  const logs = new Map<string, Asked[]>()
  let open = 0
  return listen(async (request, response) => {
    const [, mode, name] = new URL(request.url ?? '/', 'http://localhost').pathname.split('/')
    if (mode === 'log') return void response.end(JSON.stringify(logs.get(name) ?? []))
    if (mode !== 'no-cors') {
      response.setHeader('Access-Control-Allow-Origin', '*')
      response.setHeader('Access-Control-Allow-Headers', 'Authorization, Range, X-Team')
      if (!mode.includes('hidden'))
        response.setHeader('Access-Control-Expose-Headers', 'Content-Range, ETag, Retry-After')
    }
    if (request.method === 'OPTIONS') return void response.writeHead(204).end()

    const log = logs.get(mode) ?? []
    const { range, 'x-team': team, authorization: credential } = request.headers
    open += 1
    const nth = log.push({ method: request.method, range, team, credential, concurrent: open, time: Date.now() })
    logs.set(mode, log)
    await new Promise(resolve => setTimeout(resolve, 20))
    open -= 1
    const refuse = (status: number, headers = {}) => void response.writeHead(status, headers).end()
    if (mode === 'denied') return refuse(403)
    if (mode === 'flaky' && [1, 3].includes(nth)) return refuse(503)
    if (mode === 'throttled' && nth === 2) return refuse(429, { 'Retry-After': '8' })
    if (mode === 'overloaded') return refuse(429, { 'Retry-After': '3600' })
    if (mode === 'redirect') return refuse(302, { Location: `${mirror}/signed-${nth}/${name}` })
    if (mode.startsWith('signed') && nth > LINK_USES) return refuse(403)

    response.setHeader('ETag', mode === 'changing' && nth > 3 ? '"second"' : '"first"')
    if (mode === 'replicated') response.setHeader('Last-Modified', new Date(nth * 1000).toUTCString())
    sendRange(mode, readFileSync(path.join(folder, name)), request, response)
  })
}

function sendRange(mode: string, bytes: Buffer, request: IncomingMessage, response: ServerResponse): undefined {
  const send = (status: number, body: Buffer, headers = {}) =>
    void response.writeHead(status, { 'Content-Length': body.length, ...headers }).end(body)
  const range = request.headers.range?.match(/^bytes=(\d+)-(\d*)$/)
  if (!range && mode.includes('gzip')) return send(200, gzipSync(bytes), { 'Content-Encoding': 'gzip' })
  if (!range || mode === 'no-range') return send(200, bytes)
  const first = Number(range[1])
  if (first >= bytes.length) return send(416, Buffer.alloc(0))
  const most = mode.includes('short') ? 50_000 : Number.POSITIVE_INFINITY
  const last = Math.min(range[2] ? Number(range[2]) : bytes.length, bytes.length - 1, first + most)
  send(206, bytes.subarray(first, last + 1), { 'Content-Range': `bytes ${first}-${last}/${bytes.length}` })
}
