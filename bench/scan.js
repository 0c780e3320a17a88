// The scans of peers/scan.mjs, as the requests that the page sends to the release workers.

import init, { RemoteControl } from '/static/parquet-inspector/worker.js'

const BUDGET = 32 * 2 ** 20
const WINDOW = { first: 0, rows: 100 }
const PREVIEWED_COLUMNS = 32
/** @type {Record<string, string>} */
const OPERATORS = { '=': 'Equal', '>': 'Greater', '<': 'Less', '>=': 'AtLeast', '<=': 'AtMost', contains: 'Contains' }

/** @typedef {{ kind: string, column: string, columns: string[], where: [string, string, string][] }} Task */
/** @typedef {{ rows: number, fields: { name: string, depth: number }[], leaves: { path: string }[] }} Summary */

/** @type {Record<string, RemoteControl>} */
const workers = {}

async function worker(/** @type {string} */ name) {
  await init({ module_or_path: '/static/parquet-inspector/worker_bg.wasm' })
  workers[name] ??= new RemoteControl(`${location.origin}/static/parquet-inspector/loader.js`)
  return workers[name]
}

/** Opens the file afresh, which drops all that the worker knew of the last. @type {(name: string, file: File) => Promise<Opened>} */
const openIn = async (name, file) => {
  const remote = await worker(name)
  return new Opened(remote, JSON.parse(await remote.ask('Open', JSON.stringify({ name: '', budget: BUDGET }), file)))
}

const filterOf = (/** @type {object} */ parts = {}) => ({
  conditions: [],
  search: null,
  duplicates: [],
  spelling: 'Stored',
  ...parts,
})

class Opened {
  constructor(/** @type {RemoteControl} */ remote, /** @type {Summary} */ summary) {
    this.remote = remote
    this.summary = summary
    this.columns = summary.fields.flatMap((field, id) => (field.depth === 0 ? [id] : []))
  }

  async ask(/** @type {string} */ name, /** @type {object} */ request) {
    return JSON.parse(await this.remote.ask(name, JSON.stringify(request)))
  }

  leaf(/** @type {string} */ name) {
    return this.summary.leaves.findIndex(leaf => leaf.path === name)
  }

  preview(/** @type {object} */ filter, /** @type {object | null} */ order) {
    const fields = this.columns.slice(0, PREVIEWED_COLUMNS)
    const listing = { filter, order }
    return this.ask('Preview', { fields, window: WINDOW, listing, takes_first_matches: false, crashed: [] })
  }

  profile(/** @type {string} */ name) {
    return this.ask('ProfileOf', { leaf: this.leaf(name), filter: filterOf(), is_awaited: true })
  }
}

/** @type {Record<string, (file: Opened, task: Task) => Promise<object>>} */
const SCANS = {
  async filter(file, { where }) {
    const conditions = where.map(([name, operator, value]) => ({
      leaf: file.leaf(name),
      operator: OPERATORS[operator],
      values: [value],
    }))
    const { matches } = await file.ask('CountMatches', filterOf({ conditions }))
    return { count: matches, rows: (await file.preview(filterOf({ conditions }), null)).length }
  },

  async top(file, { column }) {
    const rows = await file.preview(filterOf(), { leaf: file.leaf(column), is_descending: true })
    return { rows: rows.length, last: Number(rows.at(-1)[column]) }
  },

  async counts(file, { column }) {
    /** @type {{ top: { count: number }[] }} */
    const { top } = await file.profile(column)
    return { counts: top.map(({ count }) => count) }
  },

  // A profile may only estimate it. "Check for duplicates" is exact.
  async distinct(file, { column }) {
    const leaf = file.leaf(column)
    const nulls = await file.ask('CountMatches', filterOf({ conditions: [{ leaf, operator: 'IsNull', values: [] }] }))
    const recurring = await file.ask('CountMatches', filterOf({ duplicates: [leaf] }))
    return { distinct: file.summary.rows - nulls.matches - recurring.matches + (recurring.repeated_values ?? 0) }
  },

  async profile(file, { columns }) {
    const present = []
    for (const name of columns) present.push((await file.profile(name)).values)
    return { present }
  },

  async csv(file) {
    const [rows, listing] = [
      { start: 0, end: file.summary.rows },
      { filter: filterOf(), order: null },
    ]
    const bytes = await file.ask('ExportRequest', { fields: file.columns, rows, listing, format: { Csv: 'Guard' } })
    return { isWritten: bytes > 0 }
  },
}

/** @type {(file: File, task: Task) => Promise<object>} */
export async function scan(file, task) {
  const name = ['counts', 'profile'].includes(task.kind) ? 'profiler' : 'reader'
  return SCANS[task.kind](await openIn(name, file), task)
}
