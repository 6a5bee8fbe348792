// Draws a figure with uPlot. A figure is a plain description:
//
//   { title, aside, x: [numbers], scale, span, tick, lines, bands, bars, fromZero, yTick, tip }
//
// scale is "time", "log", "whole" or left out; span fixes the ends of the x axis, and tick writes its values.
// A line is { y, label, dots, low, high }, with error bars if it has low and high. A band is { low, high, opacity }.
// bars has { from, to, y, low, high }. tip(i) returns the lines to show for x[i].

import { fill, h, showTip, sizeOf } from "dom";
import { brief, duration, timeSteps } from "format";
import { colour, faint, seriesColour } from "paints";

const charts = new WeakMap();

export function drawFigure(parent, figure) {
  let chart = charts.get(parent);
  if (!chart?.element.isConnected) {
    chart?.plot.destroy();
    charts.set(parent, (chart = { element: h("figure", null, h("figcaption"), h("div.plot"), h("ul.legend")) }));
    parent.replaceChildren(chart.element);
  }
  const [caption, holder, legend] = chart.element.children, lines = figure.lines ?? [];
  fill(caption, h("span", null, figure.title), h("span", null, figure.aside));
  fill(legend, lines.map((line, i) => line.label && h("li", null, h("i.swatch", { style: { background: seriesColour(i) } }), line.label)));

  const size = sizeOf(holder);
  const shape = [figure.title, figure.scale, lines.length, colour("ink"), size.width, size.height].join();
  const data = [figure.x, ...(lines.length ? lines.map((line) => line.y) : [figure.x.map(() => null)])];
  chart.figure = figure;
  if (shape === chart.shape) return chart.plot.setData(data);
  chart.plot?.destroy();
  chart.shape = shape;
  chart.plot = new uPlot({ ...size, ...options(chart) }, data, holder);
}

function options(chart) {
  const { scale, lines = [] } = chart.figure;
  const axis = { stroke: colour("soft"), font: "11px " + getComputedStyle(document.body).fontFamily, ticks: { show: false }, gap: 4 };
  const wholeSteps = Array.from({ length: 16 }, (_, power) => [1, 2, 5].map((n) => n * 10 ** power)).flat();
  const xTick = (x) => (x == null ? "" : (chart.figure.tick ?? (scale === "time" ? duration : (x) => brief(x, 9)))(x));
  return {
    legend: { show: false },
    padding: [10, 16, 0, 0],
    cursor: { y: false, points: { show: false }, drag: { x: false, setScale: false } },
    scales: { x: { time: false, distr: scale === "log" ? 3 : 1, range: () => xRange(chart.figure) }, y: { range: () => yRange(chart.figure) } },
    axes: [
      { ...axis, size: 24, space: 72, grid: { show: false }, values: (_, ticks) => ticks.map(xTick),
        ...(scale === "time" ? { incrs: timeSteps } : scale === "whole" ? { incrs: wholeSteps } : {}) },
      { ...axis, space: 32, grid: { stroke: colour("grid"), width: 1 }, values: (_, ticks) => ticks.map(chart.figure.yTick ?? evenly(ticks)),
        size: (_, labels) => 10 + 6.5 * Math.max(2, ...(labels ?? []).map((label) => label.length)) },
    ],
    series: [{}, ...(lines.length ? lines : [{}]).map((line, i) => ({
      stroke: seriesColour(i), width: lines.length > 2 && !line.dots ? 1.25 : 1.75, spanGaps: true,
      points: { show: () => Boolean(chart.figure.lines?.[i].dots), size: 6, fill: seriesColour(i) },
    }))],
    hooks: { drawAxes: [(plot) => drawBehind(plot, chart.figure)], setCursor: [(plot) => drawTip(plot, chart.figure)] },
  };
}

// evenly writes an axis's values with the same number of decimals.
function evenly(ticks) {
  const texts = ticks.map((tick) => brief(tick, 14));
  const decimals = Math.max(...texts.map((text) => text.split(".")[1]?.length ?? 0));
  return (tick, i) => (texts.some((text) => text.includes("e")) ? texts[i] : tick.toFixed(decimals));
}

function xRange({ x, span, scale }) {
  const [low, high] = span ?? [x[0], x.at(-1)];
  return low < high ? [low, high] : scale === "log" ? [low / 2, low * 2] : [low - 1, low + 1];
}

function yRange({ lines = [], bands = [], bars = [], fromZero, within }) {
  const values = within ?? [...lines, ...bands, ...bars].flatMap((part) => [part.y, part.low, part.high].flat());
  const known = values.filter((value) => value != null);
  const low = known.reduce((a, b) => Math.min(a, b), fromZero ? 0 : Infinity), high = known.reduce((a, b) => Math.max(a, b), fromZero ? 0 : -Infinity);
  if (!(low <= high)) return [0, 1];
  const margin = (high - low) * 0.08 || Math.abs(high) * 0.1 || 1;
  return [low === 0 && (fromZero || high > 0) ? 0 : low - margin, high + margin];
}

// drawBehind draws the bands, bars and error bars, below the lines.
function drawBehind(plot, { x, lines = [], bands = [], bars = [] }) {
  const { ctx, bbox } = plot, unit = uPlot.pxRatio;
  const across = (value) => plot.valToPos(value, "x", true), up = (value) => plot.valToPos(value, "y", true);
  const errorBar = (at, low, high, cap) => {
    if (low == null || high == null) return;
    ctx.fillRect(at - unit / 2, up(high), unit, up(low) - up(high));
    for (const end of [low, high]) ctx.fillRect(at - cap, up(end) - unit / 2, 2 * cap, unit);
  };
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  for (const { low, high, opacity = 0.16, series = 0 } of bands) {
    const known = [...x.keys()].filter((i) => low[i] != null && high[i] != null);
    ctx.beginPath();
    for (const i of known) ctx.lineTo(across(x[i]), up(high[i]));
    for (const i of known.reverse()) ctx.lineTo(across(x[i]), up(low[i]));
    ctx.fillStyle = faint(seriesColour(series), opacity);
    ctx.fill();
  }
  for (const bar of bars) {
    const left = Math.round(across(bar.from)), width = Math.round(across(bar.to)) - left;
    ctx.fillStyle = faint(seriesColour(0), 0.85);
    ctx.fillRect(left, up(bar.y), Math.max(width - (width > 3 * unit ? unit : 0), unit), up(0) - up(bar.y));
    ctx.fillStyle = colour("ink");
    errorBar(left + width / 2, bar.low, bar.high, 0);
  }
  lines.forEach((line, series) => {
    ctx.fillStyle = seriesColour(series);
    line.low?.forEach((low, i) => errorBar(across(x[i]), low, line.high[i], x.length > 60 ? 0 : 4 * unit));
  });
  ctx.restore();
}

function drawTip(plot, figure) {
  const { idx, event, left } = plot.cursor;
  if (event && left >= 0 && idx != null) showTip(event, ...figure.tip(idx));
  else if (event) showTip(event);
}
