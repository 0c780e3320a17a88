// Writes the fixtures and starts the demo's server. Tests find both through the environment.

import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { site } from './servers'

export default async function setup(): Promise<() => void> {
  const fixtures = mkdtempSync(path.join(tmpdir(), 'parquet-inspector-'))
  execFileSync('python3', [path.join(import.meta.dirname, 'fixtures.py'), fixtures], { stdio: 'inherit' })
  const demo = await site(process.env.DEMO_DIST ?? path.join(import.meta.dirname, '../../dist'))
  Object.assign(process.env, { FIXTURES: fixtures, DEMO_URL: demo.url })
  return () => {
    demo.close()
    rmSync(fixtures, { recursive: true })
  }
}
