import { existsSync } from 'node:fs'
import path from 'node:path'
import { defineConfig } from '@playwright/test'

function onPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(path.delimiter)
  return folders.flatMap(folder => names.map(name => path.join(folder, name))).find(existsSync)
}

export const chromium = {
  executablePath: process.env.CHROMIUM ?? onPath('chromium', 'chromium-browser'),
  args: [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic',
    '--no-first-run',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
  ],
}

export default defineConfig({
  globalSetup: './support/setup.ts',
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  reporter: 'list',
  projects: [
    {
      name: 'chromium',
      testIgnore: ['firefox.spec.ts', 'corpus.spec.ts'],
      use: { launchOptions: chromium, permissions: ['clipboard-read', 'clipboard-write'] },
    },
    {
      name: 'firefox',
      testMatch: 'firefox.spec.ts',
      // The installed Firefox, over WebDriver BiDi.
      use: {
        browserName: 'firefox',
        channel: 'moz-firefox',
        launchOptions: { executablePath: process.env.FIREFOX ?? onPath('firefox', 'firefox-esr') },
      },
    },
    {
      name: 'corpus',
      testMatch: 'corpus.spec.ts',
      use: { launchOptions: chromium, timezoneId: 'America/Los_Angeles' },
    },
  ],
})
