// The source of public/chart.js: ECharts trimmed to lines. `npm run chart` builds it.

import { LineChart } from 'echarts/charts'
import { GridSimpleComponent, LegendPlainComponent, TooltipComponent } from 'echarts/components'
import { init, use } from 'echarts/core'
import { CanvasRenderer } from 'echarts/renderers'

use([LineChart, GridSimpleComponent, LegendPlainComponent, TooltipComponent, CanvasRenderer])

/**
 * A canvas takes no CSS variables, so they are resolved through the element's own colour.
 * @param {HTMLElement} element
 */
function themeOf(element) {
  const [accent, soft, line, paper, ink] = ['accent', 'soft', 'line', 'paper', 'ink'].map(name => {
    element.style.color = `var(--_pqi-${name})`
    return getComputedStyle(element).color
  })
  const lines = { lineStyle: { color: line } }
  return {
    color: [accent, soft],
    textStyle: { color: soft, fontFamily: getComputedStyle(element).fontFamily },
    legend: { textStyle: { color: ink } },
    tooltip: { backgroundColor: paper, borderColor: line, textStyle: { color: ink } },
    valueAxis: {
      axisLabel: { color: soft },
      nameTextStyle: { color: soft },
      axisLine: lines,
      axisTick: lines,
      splitLine: lines,
    },
  }
}

/**
 * Draws the chart, and keeps it fitted to its element and the colour scheme.
 * @param {HTMLElement} element
 * @param {string} json ECharts options.
 * @returns {() => void} Frees the chart.
 */
export function draw(element, json) {
  const options = JSON.parse(json)
  /** @param {{ seriesName: string, value: number[] }} point */
  const formatter = ({ seriesName, value }) => `${seriesName}: ${value[0]}%, ${value[1]}%`
  // In its default mode, a tooltip is written as HTML.
  const tooltip = { ...options.tooltip, renderMode: 'richText', formatter }
  const chart = init(element, themeOf(element))
  // Laid out in the next frame, so that no one task takes long.
  chart.setOption({ ...options, tooltip, animation: false }, { lazyUpdate: true })

  const scheme = matchMedia('(prefers-color-scheme: dark)')
  const recolour = () => chart.setTheme(themeOf(element))
  // An observer also reports the first size.
  const observer = new ResizeObserver(() => element.clientWidth === chart.getWidth() || chart.resize())
  scheme.addEventListener('change', recolour)
  observer.observe(element)
  return () => {
    scheme.removeEventListener('change', recolour)
    observer.disconnect()
    chart.dispose()
  }
}
