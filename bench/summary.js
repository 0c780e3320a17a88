// Prints the side-by-side table from passes of peers/run.mjs or peers/scan.mjs: summary.js RESULTS.json...

import { readFileSync } from 'node:fs'

/** The time of each peer at each file and task, which a space parts. @typedef {Record<string, Record<string, { ms?: number }>>} Pass */

/** @type {(path: string) => Pass} */
function readPass(path) {
  const report = JSON.parse(readFileSync(path, 'utf8'))
  /** @type {(results: Pass) => Pass[string]} */
  const flatten = results =>
    Object.fromEntries(
      Object.entries(results).flatMap(([file, tasks]) =>
        Object.entries(tasks).map(([task, time]) => [`${file} ${task}`, time]),
      ),
    )
  return report.peers
    ? Object.fromEntries(Object.entries(report.peers).map(([peer, { results }]) => [peer, flatten(results)]))
    : report
}

const passes = process.argv.slice(2).map(readPass)

/** @param {number[]} numbers */
function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
}

const cells = Object.keys(passes[0].inspector).map(name => {
  // A failure counts as endless.
  const time = (/** @type {string} */ peer) => median(passes.map(pass => pass[peer][name].ms ?? Infinity))
  const ours = time('inspector')
  const theirs = Math.min(
    ...Object.keys(passes[0])
      .filter(peer => peer !== 'inspector')
      .map(time),
  )
  const [file, ...task] = name.split(' ')
  return { name, file, task: task.join(' '), ours, theirs, gain: theirs / ours }
})
const files = [...new Set(cells.map(cell => cell.file))]
const tasks = [...new Set(cells.map(cell => cell.task))]

console.log(`| Task | ${files.join(' | ')} |\n|${' --- |'.repeat(files.length + 1)}`)
for (const task of tasks) {
  const row = files.map(file => cells.find(cell => cell.file === file && cell.task === task))
  const digits = (/** @type {number} */ ms) => ms.toFixed(ms < 10 ? 1 : 0)
  console.log(
    `| ${task} | ${row.map(cell => (cell ? `${digits(cell.ours)} / ${digits(cell.theirs)}` : '')).join(' | ')} |`,
  )
}

/** @type {(title: string, some: typeof cells) => void} */
function judge(title, some) {
  if (some.length === 0) return
  const mean = Math.exp(some.reduce((sum, { gain }) => sum + Math.log(gain), 0) / some.length)
  const [worst] = some.toSorted((a, b) => a.gain - b.gain)
  console.log(`${title}: ${mean.toFixed(2)}× by geometric mean, at worst ${worst.gain.toFixed(2)}× (${worst.name})`)
}

const withTasks = (/** @type {string[]} */ ...names) => cells.filter(cell => names.includes(cell.task))
const scans = withTasks('lookup', 'two tests', 'contains', 'top', 'counts', 'distinct', 'profile')
judge('Windows', withTasks('head', 'middle', 'tail'))
judge('Browsing', withTasks('browse'))
judge(
  'Scans of orders',
  scans.filter(cell => !cell.file.startsWith('events')),
)
judge(
  'Scans of events',
  scans.filter(cell => cell.file.startsWith('events')),
)
judge('CSV', withTasks('csv'))
