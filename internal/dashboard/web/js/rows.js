// Gives each life-line its row.

import { byName } from "format";
import { groupBy } from "quantities";
import { samePlace } from "route";

// In pixels: the height that a row needs for a name, the most that it gets, and what all rows should fit in.
export const namedHeight = 16;
const tallestRow = 28, roomyHeight = 480;

export const parentPath = (lane) => lane.path.slice(0, lane.path.lastIndexOf("/"));

export const nameOf = (lane) => (lane.layer === "thread" ? "thread " + lane.path.match(/(\d+)\]$/)[1] : lane.name || lane.id?.slice(-8) || lane.layer);

// chosenLane returns the lane that a route names. That of a lone thread is its node's.
export function chosenLane(job, { place, state }) {
  const find = (path) => job.lanes.find((lane) => samePlace(lane.path, path));
  return place || state ? find(place) ?? find(place.replace(/\/thread\[0\]$/, "")) : undefined;
}

// layOut returns the rows as { lane, depth, top, height }. Threads get one if there are few in all, or
// if their node is chosen.
export function layOut(lanes, chosen) {
  const opened = chosen?.layer === "thread" ? parentPath(chosen) : chosen?.path;
  const visible = lanes.slice(1).filter((lane) => (lane.layer === "thread" ? lanes.length <= 20 || parentPath(lane) === opened
    : lane.threads > 0 || lane.layer === "relay" || lane.failed || lane.stays.some(([state]) => state === "EXECUTE.ACTIVE")));
  const count = (holds) => visible.filter(holds).length, few = visible.length * namedHeight <= roomyHeight;
  const usual = Math.min(Math.max(Math.floor(roomyHeight / visible.length), 1), tallestRow);
  const fewRelays = count((lane) => lane.layer === "relay") <= 24, fewFailed = count((lane) => lane.failed) <= 60;
  const heightOf = (lane) => {
    const prominent = lane === chosen || (lane.layer === "relay" && fewRelays) || (lane.threads === 0 && parentPath(lane) === "");
    return Math.max(usual, prominent ? namedHeight + 4 : lane.failed && fewFailed ? 5 : 1);
  };
  // Rows without names stay in the order in which they joined, with the failures after them.
  const order = few ? (a, b) => byName(nameOf(a), nameOf(b)) : (a, b) => (a.failed ? a.failures.at(-1).at : -1) - (b.failed ? b.failures.at(-1).at : -1);
  const members = groupBy(visible, parentPath), rows = [];
  let top = 4;
  const add = (path, depth) => members.get(path)?.sort(order).forEach((lane) => {
    rows.push({ lane, depth, top, height: heightOf(lane) });
    top += rows.at(-1).height;
    add(lane.path, depth + 1);
  });
  add("", 0);
  return rows;
}

// runsOf returns the stretches of like rows that are too low for names, if one name fits each.
export function runsOf(rows) {
  const runs = [], kindOf = (row) => (row?.height < namedHeight ? (row.lane.layer === "thread" ? "thread" : row.lane.failed ? "failed" : "peer") : "");
  rows.forEach((row, i) => {
    if (!kindOf(row)) return;
    if (kindOf(row) !== kindOf(rows[i - 1])) runs.push({ kind: kindOf(row), depth: row.depth, top: row.top, height: 0, lanes: [] });
    runs.at(-1).height += row.height;
    runs.at(-1).lanes.push(row.lane);
  });
  return runs.filter((run) => run.height >= namedHeight - 2);
}
