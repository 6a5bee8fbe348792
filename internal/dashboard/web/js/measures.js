// Where the time went: the shares of thread time, the four measures, and throughput over time.

import { drawFigure } from "chart";
import { byId, fill, h } from "dom";
import { compact, duration, missing, percent } from "format";

export function drawTime(job) {
  const { occupancy, lost, throughput, efficiency, weighted_efficiency: weighted, reference_seconds: reference } = job.result.metrics;
  const shares = [
    ["useful", "useful", occupancy, "Samples that were merged"],
    ["start-up", "preparing", lost.startup, "Finding, joining and compiling the job"],
    ["idle", "idle", lost.idle, "Waiting for a packet, or work that was lost with its peer"],
    ["duplicates", "duplicate", lost.duplicates, "Samples that did not count"],
    ["audits", "audit", lost.audits, "Replays of other peers' results"],
  ];
  const painted = (name) => ({ background: `var(--${name})` });
  fill(byId("shares"),
    h("div.stack", null, shares.map(([, paint, share]) => share > 5e-4 && h("i", { style: { ...painted(paint), flexGrow: 1000 * share } }))),
    h("ul.shares", null, shares.map(([words, paint, share, title]) =>
      h("li", { title }, h("i.swatch", { style: painted(paint) }), words, h("b", { id: "share-" + words }, job.offered > 0 ? percent(share) : missing)))),
    job.ownChecks > 0 && h("p.aside", null, `${duration(job.ownChecks)} more of audits ran on nodes that offer no threads.`));
  fill(byId("measures"), measureList({ throughput, efficiency, weighted, occupancy }, reference));

  const width = job.now / 48, x = job.rates.map((_, i) => (i + 0.5) * width);
  if (x.length === 0) return fill(byId("rates"));
  drawFigure(byId("rates"), {
    title: `${job.traces ? "Stretches of chains" : "Samples"} a second`, scale: "time", x, span: [0, job.now], fromZero: true, yTick: (rate) => compact(rate),
    lines: [{ y: job.rates }], bands: [{ low: x.map(() => 0), high: job.rates }],
    tip: (i) => [`${duration(i * width)} to ${duration((i + 1) * width)}`, `${compact(job.rates[i] * width)} in all, ${compact(job.rates[i])} a second`],
  });
}

// measureList returns the terms of a <dl>, for the job or for one of its lanes.
export function measureList({ throughput, efficiency, weighted, occupancy }, reference) {
  const median = `the median peer, at ${duration(reference)} a sample`;
  return [
    ["Occupancy", percent(occupancy), "Thread time spent on samples that were merged, over thread time on offer"],
    ["Throughput", compact(throughput) + "/s", "Samples merged each second"],
    ["Efficiency limit", efficiency.toFixed(3), `The time that the samples would take ${median}, over the time that threads were held for them`],
    ["Weighted by speed", weighted.toFixed(3), "The efficiency limit with each peer's time scaled by its speed, so a slow peer that is fully used scores 1"],
  ].map(([name, value, title]) => h("div", { title }, h("dt", null, name), h("dd", null, throughput > 0 ? value : missing)));
}
