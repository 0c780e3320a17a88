// Prints the side-by-side table from the results of peers/run.mjs: summary.js RESULTS.json

import { readFileSync } from 'node:fs'

const OPERATIONS = ['open', 'head', 'middle', 'tail', 'browse']
/** @type {{ peers: Record<string, { results: Record<string, Record<string, { ms?: number }>> }> }} */
const { peers } = JSON.parse(readFileSync(process.argv[2], 'utf8'))
const { inspector, ...others } = peers

/** @type {(file: string, operation: string) => [number, number]} */
function times(file, operation) {
  const theirs = Object.values(others).map(peer => peer.results[file][operation].ms ?? Infinity)
  return [inspector.results[file][operation].ms ?? NaN, Math.min(...theirs)]
}

/** @param {string[]} operations */
function geometricMean(operations) {
  const files = Object.keys(inspector.results).filter(file => file !== 'monolith')
  const logs = files
    .flatMap(file => operations.map(operation => times(file, operation)))
    .map(([ours, theirs]) => Math.log(theirs / ours))
  return Math.exp(logs.reduce((sum, log) => sum + log) / logs.length).toFixed(1)
}

console.log(`| File | ${OPERATIONS.join(' | ')} |\n|${' --- |'.repeat(OPERATIONS.length + 1)}`)
for (const file of Object.keys(inspector.results)) {
  const cells = OPERATIONS.map(operation => times(file, operation))
  const texts = cells.map(
    ([ours, theirs]) => `${ours.toFixed(1)} / ${theirs.toFixed(1)} (${(theirs / ours).toFixed(1)}×)`,
  )
  console.log(`| ${file} | ${texts.join(' | ')} |`)
}
console.log(
  `\nWithout monolith: windows ${geometricMean(['head', 'middle', 'tail'])}×, browse ${geometricMean(['browse'])}×`,
)
