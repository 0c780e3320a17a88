// Starts the worker. Its notices keep the page's watchdog quiet during a slow download.

const query = new URL(import.meta.url).searchParams
/** @param {string} file */
const address = file => new URL(`${file}?v=${encodeURIComponent(query.get('v') ?? '')}`, import.meta.url).href

/** @param {Response} response */
async function reportProgress(response) {
  const reader = response.body?.getReader()
  while (reader && !(await reader.read()).done) postMessage({ notice: 'loading' })
}

try {
  const [bindings, wasm] = await Promise.all([import(address('worker.js')), fetch(address('worker_bg.wasm'))])
  await Promise.all([reportProgress(wasm.clone()), bindings.default({ module_or_path: wasm })])
  bindings.serve()
} catch (error) {
  postMessage({ notice: 'failed', text: String(error) })
}
