// Prints the WebDriver capabilities for wasm-bindgen-test.

import { chromium } from '../end2end/support/browsers.js'

const args = [...chromium.args, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])]
console.log(JSON.stringify({ 'goog:chromeOptions': { binary: chromium.executablePath, args } }))
