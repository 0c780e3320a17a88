// Where the installed browsers are, and how to start Chromium without any network of its own.

import { existsSync } from 'node:fs'
import path from 'node:path'

/** @param {string[]} names */
function onPath(...names) {
  const folders = (process.env.PATH ?? '').split(path.delimiter)
  return folders.flatMap(folder => names.map(name => path.join(folder, name))).find(existsSync)
}

export const firefox = { executablePath: process.env.FIREFOX ?? onPath('firefox', 'firefox-esr') }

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
