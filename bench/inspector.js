// The adapter for peers/run.mjs and scan.mjs: the worker's own wasm from the release build, with every cell whole.

import init, { DirectFile } from '/static/parquet-inspector/worker.js'

export { scan } from './scan.js'

/** Of a window of more bytes, a preview would hold only the start of each value. */
const LARGEST_PREVIEW = 16 * 2 ** 20

export const load = () => init({ module_or_path: '/static/parquet-inspector/worker_bg.wasm' })

/** @param {File} blob */
export async function open(blob) {
  const file = await DirectFile.open(blob)
  /** @type {[number, number, [number, string, string][]]} */
  const [rows, rowGroups, fields] = JSON.parse(file.describe())
  const ids = new Map(fields.map(([id, name]) => [name, id]))
  // A FLOAT is spelled with its shortest digits. The harness wants the same number as a double.
  const floats = new Set(fields.filter(([, , type]) => type === 'FLOAT').map(([, name]) => name))
  /** @type {(name: string, value: unknown) => unknown} */
  const widened = (name, value) => (typeof value === 'number' && floats.has(name) ? Math.fround(value) : value)
  return {
    rows,
    rowGroups,
    columns: [...ids.keys()],
    /** @type {(start: number, count: number, columns: string[]) => Promise<unknown[][]>} */
    async read(start, count, columns) {
      const wanted = columns.map(name => ids.get(name))
      if ((blob.size / rows) * count > LARGEST_PREVIEW) return file.stream(start, count, wanted)
      /** @type {Record<string, unknown>[]} */
      const objects = JSON.parse(await file.preview(start, count, wanted))
      return objects.map(row => columns.map(name => widened(name, row[name])))
    },
    close: () => file.free(),
  }
}
