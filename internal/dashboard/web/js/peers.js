// The table of a job's peers, and the details of the place that the address names.

import { byId, fill, h } from "dom";
import { byName, compact, counted, duration, grouped, missing, percent } from "format";
import { measureList } from "measures";
import { paintOf } from "paints";
import { linkTo } from "route";
import { chosenLane, nameOf } from "rows";
import { drawTable } from "table";

const stateOf = (lane) => h(lane.failed ? "span.failed" : "span", null, paintOf(lane.state)?.words ?? lane.state);

export function drawPeers(job) {
  const peers = job.lanes.filter((lane) => lane.layer === "node" || lane.layer === "relay").filter((lane) => lane.threads > 0 || lane.failed);
  peers.sort((a, b) => Boolean(b.failed) - Boolean(a.failed) || byName(nameOf(a), nameOf(b)));
  byId("peers-card").hidden = peers.length < 2;
  const measure = (title, field, write) => ({ title, number: true, key: (lane) => lane[field], cell: (lane) => (lane.samples > 0 ? write(lane[field]) : missing) });
  drawTable(byId("peers"), [
    { title: "Name", cell: (lane) => h("a", { href: linkTo(job.id + lane.path) }, nameOf(lane)) },
    { title: "State", cell: stateOf },
    { title: "Threads", number: true, key: (lane) => lane.threads, cell: (lane) => grouped(lane.threads) },
    measure("Samples", "samples", compact),
    measure("Throughput", "throughput", (rate) => compact(rate) + "/s"),
    measure("Occupancy", "occupancy", percent),
    measure("Efficiency limit", "efficiency", (x) => x.toFixed(3)),
    measure("Weighted", "weighted", (x) => x.toFixed(3)),
  ], peers);
}

let lastShown = "";

export function drawPlace(job, route) {
  const lane = chosenLane(job, route), panel = byId("place"), path = route.place + (route.state && "/" + route.state);
  panel.hidden = !path;
  if (path && !lane) fill(panel, h("p.soft", null, `This job's log has no ${path.slice(1)}.`));
  if (lane) {
    const stay = ([state, first, seconds]) => h("a", { href: linkTo(`${job.id}${lane.path}/${state}`), ariaCurrent: route.state && state.startsWith(route.state) ? "true" : null },
      h("i.swatch", { style: { background: `var(--${paintOf(state).name})` } }), state, h("span.soft", null, `${duration(seconds)}, from ${duration(first)}`));
    fill(panel,
      h("div.row", null,
        h("p", null, h("b", null, nameOf(lane)), " · ", stateOf(lane), lane.layer !== "thread" && lane.threads > 0 && " · " + counted(lane.threads, "thread")),
        h("a.soft", { href: linkTo(job.id) }, "Close")),
      h("p.soft", null, h("code", null, "JOB" + path), lane.id && [" · ", h("code", null, lane.id)]),
      h("dl.measures", null, measureList(lane, job.result.metrics.reference_seconds)),
      h("div.stays", null, lane.stays.map(stay)));
  }
  if (path && path !== lastShown) panel.scrollIntoView({ block: "nearest" });
  lastShown = path;
}
