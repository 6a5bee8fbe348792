// Life-lines: a row for each relay, node and thread, with time running across.

import { byId, fill, h, showTip, sizeOf } from "dom";
import { compact, counted, duration, percent, timeSteps } from "format";
import { cellOf, colour, paints } from "paints";
import { go, linkTo } from "route";
import { chosenLane, layOut, namedHeight, nameOf, runsOf } from "rows";

// More rows than this are drawn in a calmer colour.
const crowd = 60;

const canvas = h("canvas", { role: "img", ariaLabel: "What each peer did over time. The table of peers has the figures." });
const names = h("div"), figures = h("div"), ticks = h("div.ticks");
let shown = { rows: [] };

export function drawLanes(job, route) {
  const chosen = chosenLane(job, route), rows = layOut(job.lanes, chosen);
  if (rows.length === 0) return fill(byId("lanes"), h("p.soft", null, job.began > 0 ? "No peer has joined yet." : "This job's log is not here."));
  if (!canvas.isConnected) byId("lanes").replaceChildren(h("div.lanes", null, names, h("div", null, canvas), figures, ticks, h("div.foot", null, "useful")));
  shown = { job, rows };
  byId("lanes-card").classList.toggle("crowded", rows.length > crowd);
  drawKey(paintRows(job, rows, chosen, route.state), rows.some((row) => row.lane.failures));
  drawLabels(job, rows, chosen);
  const step = timeSteps.find((step) => (step / job.now) * sizeOf(canvas).width >= 80) ?? job.now;
  fill(ticks, Array.from({ length: Math.floor((0.98 * job.now) / step) + 1 }, (_, i) =>
    h("span", { style: { left: (100 * i * step) / job.now + "%" } }, duration(i * step))));
}

function drawKey(used, anyFailed) {
  const key = (name, paint, words) => h("li", null, h(name, { style: { background: `var(--${paint})` } }), words);
  fill(byId("paints"), paints.map((paint) => used.has(paint) && key("i.swatch", paint.name, paint.words)), anyFailed && key("i.swatch.round", "failure", "failed"));
}

function drawLabels(job, rows, chosen) {
  const named = rows.filter((row) => row.height >= namedHeight), runs = runsOf(rows);
  const beside = (row, indent) => ({ top: row.top + row.height / 2 + "px", paddingLeft: indent * row.depth + "px" });
  const tone = (lane) => (lane === chosen ? ".chosen" : "") + (lane.failed ? ".failed" : lane.layer === "thread" ? ".soft" : "");
  fill(names,
    named.map((row) => h("a.label" + tone(row.lane), { href: linkTo(job.id + row.lane.path), style: beside(row, 10) }, nameOf(row.lane))),
    runs.map((run) => h(run.kind === "failed" ? "span.label.failed" : "span.label.soft", { style: beside(run, 10) },
      run.kind === "failed" ? run.lanes.length + " failed" : counted(run.lanes.length, run.kind))));
  fill(figures, [...named, ...runs].map((row) => {
    const lanes = (row.lanes ?? [row.lane]).filter((lane) => lane.threads > 0);
    const mean = lanes.reduce((sum, lane) => sum + lane.occupancy / lanes.length, 0);
    return lanes.length > 0 && h("span.label.figure", { style: beside(row, 0) }, Math.round(100 * mean) + "%");
  }));
}

// paintRows returns the paints that it has used.
function paintRows(job, rows, chosen, state) {
  const { width } = sizeOf(canvas), height = rows.at(-1).top + rows.at(-1).height + 4, scale = devicePixelRatio;
  Object.assign(canvas, { width: Math.round(width * scale), height: Math.round(height * scale) }).style.height = height + "px";
  const ctx = canvas.getContext("2d"), used = new Set(), colours = new Map(paints.map(({ name }) => [name, colour(name === "useful" && rows.length > crowd ? "crowd" : name)]));
  for (const { lane, top, height } of rows) {
    const gap = height >= namedHeight ? Math.round(height * (lane.layer === "thread" ? 0.32 : 0.2)) : height >= 4 ? 0.5 : 0;
    const y = Math.round((top + gap) * scale), thickness = Math.round((top + height - gap) * scale) - y;
    for (const { 0: run, index } of lane.cells.matchAll(/(.)\1*/g)) {
      const { paint, strength } = cellOf(run), [left, right] = [index, index + run.length].map((i) => Math.round((i / lane.cells.length) * canvas.width));
      if (!paint.name) continue;
      const emphasis = lane === chosen && state && !state.startsWith(paint.state) && !paint.state.startsWith(state) ? 0.25 : 1;
      for (const [name, opacity] of strength < 1 ? [["idle", 1], [paint.name, strength]] : [[paint.name, 1]]) {
        Object.assign(ctx, { fillStyle: colours.get(name), globalAlpha: opacity * emphasis }).fillRect(left, y, right - left, thickness);
      }
      used.add(paint);
    }
  }
  Object.assign(ctx, { globalAlpha: 1, fillStyle: colour("failure"), strokeStyle: colour("card"), lineWidth: 2 }).scale(scale, scale);
  for (const { lane, top, height } of rows.filter((row) => row.lane.layer !== "thread")) {
    for (const { at } of lane.failures ?? []) {
      const radius = height >= namedHeight ? 4.5 : 2.5;
      ctx.beginPath();
      ctx.arc(Math.min(Math.max((at / job.now) * width, radius), width - radius), top + height / 2, radius, 0, 2 * Math.PI);
      ctx.stroke();
      ctx.fill();
    }
  }
  return used;
}

// laneAt prefers a failure near the pointer, since its mark is taller than a low row.
function laneAt({ offsetX, offsetY }) {
  const { job, rows } = shown, near = (row) => ({ at }) => Math.hypot((at / job.now) * canvas.clientWidth - offsetX, row.top + row.height / 2 - offsetY) < 6;
  return (rows.find((row) => row.lane.failures?.some(near(row))) ?? rows.find((row) => offsetY < row.top + row.height) ?? rows.at(-1)).lane;
}

canvas.onclick = (event) => go(linkTo(shown.job.id + laneAt(event).path));
canvas.onmouseleave = (event) => showTip(event);
canvas.onmousemove = (event) => {
  const lane = laneAt(event), share = Math.min(Math.max(event.offsetX / canvas.clientWidth, 0), 0.9999), failure = lane.failures?.at(-1);
  showTip(event, nameOf(lane), `${cellOf(lane.cells[Math.floor(share * lane.cells.length)]).paint.words} at ${duration(share * shown.job.now)}`,
    lane.threads > 0 && `${compact(lane.samples)} samples, ${percent(lane.occupancy)} occupancy`, failure && `${failure.text} at ${duration(failure.at)}`);
};
