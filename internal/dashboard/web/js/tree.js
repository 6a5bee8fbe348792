// The tree of relays, with a dot for each node in a pool.

import { byId, fill, h, plain } from "dom";
import { byName, counted, percent } from "format";
import { groupBy } from "quantities";
import { linkTo } from "route";
import { nameOf, parentPath } from "rows";

export function drawTree(job) {
  if ((byId("tree-card").hidden = !job.lanes.some((lane) => lane.layer === "relay"))) return;
  const peers = job.lanes.filter((lane) => lane.layer === "relay" || (lane.layer === "node" && lane.threads > 0));
  const members = groupBy(peers, parentPath);
  const link = (name, lane, ...text) => h(name, { href: linkTo(job.id + lane.path), title: plain(nameOf(lane)) }, ...text);
  const dot = (lane) => link(lane.failed ? "a.failed" : ["left", "cut off"].includes(lane.state) ? "a.gone" : "a", lane);
  const branch = (lane) => {
    const { node: nodes = [], relay: relays = [] } = Object.fromEntries(groupBy(members.get(lane.path) ?? [], (member) => member.layer));
    const below = [relays.length > 0 && counted(relays.length, "relay"), nodes.length > 0 && counted(nodes.length, "node"), percent(lane.occupancy) + " useful"];
    return [
      h("div.branch", null,
        lane.path ? link(lane.failed ? "a.failed" : "a", lane, nameOf(lane)) : h("a", null, "The lead"),
        h("span.soft", null, below.filter(Boolean).join(", ")), h("span.dots", null, nodes.map(dot))),
      h("ul", null, relays.sort((a, b) => byName(nameOf(a), nameOf(b))).map((relay) => h("li", null, branch(relay)))),
    ];
  };
  fill(byId("tree"), branch(job.lanes[0]));
}
