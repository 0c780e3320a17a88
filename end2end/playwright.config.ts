import { defineConfig } from '@playwright/test'
import { chromium } from './support/browsers.js'

export default defineConfig({
  globalSetup: './support/setup.ts',
  workers: 2,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  reporter: 'list',
  projects: [
    {
      name: 'chromium',
      testIgnore: ['firefox.spec.ts', 'corpus.spec.ts'],
      use: { launchOptions: chromium, permissions: ['clipboard-read', 'clipboard-write'] },
    },
    { name: 'firefox', testMatch: 'firefox.spec.ts' },
    {
      name: 'corpus',
      testMatch: 'corpus.spec.ts',
      use: { launchOptions: chromium, timezoneId: 'America/Los_Angeles' },
    },
  ],
})
