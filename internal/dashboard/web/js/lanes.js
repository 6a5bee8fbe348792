// Life-lines: a row for each relay, node and thread, with time running across.

import { byId, fill, h, showTip } from "dom";
import { byName, compact, counted, duration, percent, timeSteps } from "format";
import { cellOf, colour, paints } from "paints";
import { go, linkTo, samePlace } from "route";

// A row with a name needs this height in pixels, and all rows together should not need much more than this.
const namedHeight = 16, tallestRow = 28, roomyHeight = 500;

const canvas = h("canvas", { role: "img", ariaLabel: "What each peer did over time. The table of peers has the figures." });
const names = h("div"), figures = h("div"), ticks = h("div.ticks");
let shown = { rows: [] };

export const nameOf = (lane) => (lane.layer === "thread" ? "thread " + lane.path.match(/(\d+)\]$/)[1] : lane.name || lane.id?.slice(-8) || lane.layer);

// chosenLane returns the lane that a route names. That of a lone thread is its node's.
export function chosenLane(job, { place, state }) {
  const find = (path) => job.lanes.find((lane) => samePlace(lane.path, path));
  return place || state ? find(place) ?? find(place.replace(/\/thread\[0\]$/, "")) : undefined;
}

export function drawLanes(job, route) {
  const chosen = chosenLane(job, route), rows = layOut(job.lanes, chosen);
  if (rows.length === 0) return fill(byId("lanes"), h("p.soft", null, job.began > 0 ? "No peer has joined yet." : "This job's log is not here."));
  if (!canvas.isConnected) byId("lanes").replaceChildren(h("div.lanes", null, names, h("div", null, canvas), figures, ticks, h("div.foot", null, "useful")));
  shown = { job, rows };
  const used = paintRows(job, rows, chosen, route.state), failed = rows.some((row) => row.lane.failures);

  const label = (name, row, properties, text) => h(name, { ...properties, style: { top: row.top + row.height / 2 + "px", ...properties?.style } }, text);
  const named = rows.filter((row) => row.height >= namedHeight);
  fill(names, named.map((row) => label("a.label" + (row.lane === chosen ? ".chosen" : "") + (row.lane.failed ? ".failed" : row.lane.layer === "thread" ? ".soft" : ""),
    row, { href: linkTo(job.id + row.lane.path), style: { paddingLeft: 10 * row.depth + "px" } }, nameOf(row.lane))),
  runsOf(rows).map((run) => label("span.label.soft", run, { style: { paddingLeft: 10 * run.depth + "px" } }, counted(run.count, run.layer))));
  fill(figures, named.map((row) => row.lane.threads > 0 && label("span.label.figure", row, null, Math.round(100 * row.lane.occupancy) + "%")));
  const step = timeSteps.find((step) => (step / job.now) * canvas.clientWidth >= 72) ?? job.now;
  fill(ticks, Array.from({ length: Math.floor((0.98 * job.now) / step) + 1 }, (_, i) => h("span", { style: { left: (100 * i * step) / job.now + "%" } }, duration(i * step))));
  const key = (name, paint, words) => h("li", null, h(name, { style: { background: `var(--${paint})` } }), words);
  fill(byId("paints"), paints.map((paint) => used.has(paint) && key("i.swatch", paint.name, paint.words)), failed && key("i.swatch.round", "failure", "failed"));
}

// layOut gives each lane a row. Threads get one if there are few in all, or if their node is chosen.
function layOut(lanes, chosen) {
  const nodePath = (lane) => lane.path.replace(/\/thread\[\d+\]$/, "");
  const visible = lanes.filter((lane) => lane.layer !== "job" && (lane.threads > 0 || lane.layer === "relay" || lane.stays.some(([state]) => state === "EXECUTE.ACTIVE")))
    .filter((lane) => lane.layer !== "thread" || lanes.length <= 20 || (chosen && nodePath(chosen) === nodePath(lane)));
  // Rows without names stay in the order in which they joined.
  const lineage = (lane) => visible.filter((other) => (lane.path + "/").startsWith(other.path + "/")).map((other) => nameOf(other) + other.path).join();
  if (visible.length * namedHeight <= roomyHeight) visible.sort((a, b) => byName(lineage(a), lineage(b)));
  const relays = visible.filter((lane) => lane.layer === "relay").length;
  const usual = Math.min(Math.max(Math.floor(roomyHeight / visible.length), 1), tallestRow);
  let top = 4;
  return visible.map((lane) => {
    const prominent = lane === chosen || (lane.layer === "relay" && relays <= 24) || (lane.threads === 0 && lane.path.lastIndexOf("/") === 0);
    const height = prominent ? Math.max(usual, namedHeight + 4) : usual;
    return { lane, depth: lane.path.split("/").length - 2, top: (top += height) - height, height };
  });
}

// runsOf returns the stretches of rows that are too low for names, if one name fits each.
function runsOf(rows) {
  const runs = [];
  rows.forEach((row, i) => {
    if (row.height >= namedHeight) return;
    if (!(rows[i - 1]?.height < namedHeight)) runs.push({ ...row, layer: row.lane.layer === "thread" ? "thread" : "peer", height: 0, count: 0 });
    runs.at(-1).height += row.height;
    runs.at(-1).count++;
  });
  return runs.filter((run) => run.height >= namedHeight);
}

// paintRows returns the paints that it has used.
function paintRows(job, rows, chosen, state) {
  const width = canvas.clientWidth, height = rows.at(-1).top + rows.at(-1).height + 4, scale = devicePixelRatio;
  Object.assign(canvas, { width: Math.round(width * scale), height: Math.round(height * scale) }).style.height = height + "px";
  const ctx = canvas.getContext("2d"), used = new Set(), colours = new Map(paints.map(({ name }) => [name, colour(name)]));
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
  Object.assign(ctx, { globalAlpha: 1, fillStyle: colour("failure"), strokeStyle: colour("card"), lineWidth: 3 }).scale(scale, scale);
  for (const { lane, top, height } of rows.filter((row) => row.lane.layer !== "thread")) {
    for (const { at } of lane.failures ?? []) {
      const radius = height >= namedHeight ? 4.5 : 3;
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
