// The page of one job.

import { cancelButtons, pauseButton } from "actions";
import { byId, fill, h, plain } from "dom";
import { drawEstimate } from "estimate";
import { compact, counted, date, duration, grouped } from "format";
import { drawLanes } from "lanes";
import { drawTime } from "measures";
import { drawPeers, drawPlace } from "peers";
import { drawRecipe } from "recipe";
import { drawResults } from "results";
import { drawTree } from "tree";

export function drawJob(job, route, connected) {
  drawTitle(job, connected);
  drawTime(job);
  drawEstimate(job);
  drawLanes(job, route);
  drawPlace(job, route);
  fill(byId("notes"), (job.notes ?? []).map((note) => h("li", null, h("span.soft", null, duration(note.at < 1e-3 ? 0 : note.at)), note.text)));
  drawTree(job);
  drawResults(job);
  drawPeers(job);
  drawRecipe(job);
}

function drawTitle(job, connected) {
  const running = job.state === "running", state = running && job.paused ? "paused" : job.state;
  const name = job.name || job.files[0].name, share = job.state === "finished" ? 1 : job.done / Math.max(job.samples, 1);
  document.title = plain(`${name} · ${running ? Math.floor(100 * share) + "%" : state} · montemesh`);
  fill(byId("name"), name);
  fill(byId("state"), state === "imprecise" ? "precision not reached" : state);
  byId("state").className = "pill " + state;
  byId("progress").style.width = 100 * share + "%";
  fill(byId("actions"), running && connected && job.canPause && pauseButton(job.paused, job.id), running && connected && cancelButtons(job.id));
  fill(byId("summary"), summary(job, state).filter(Boolean).map(([figure, words]) => h("span", null, h("b", null, figure), words)));
  byId("failure").hidden = state !== "failed";
  fill(byId("failure"), state === "failed" && job.notes?.at(-1).text);
  fill(byId("warnings"), job.result.warnings.map((text) => h("li", null, text)));
}

function summary(job, state) {
  const noun = job.traces ? "steps" : "samples", rate = job.rates.slice(-6).reduce((a, b, _, all) => a + b / all.length, 0);
  const nodes = job.lanes.filter((lane) => lane.layer === "node" && lane.threads > 0);
  const shown = job.state === "running" ? nodes.filter((lane) => lane.state.includes(".")) : nodes;
  const peers = new Map(shown.map((lane) => [lane.id, lane.threads])), failures = job.lanes.slice(1).filter((lane) => lane.failed && lane.layer !== "thread");
  const total = job.state === "finished" ? "" : ` of ${job.ceiling ? "at most " : ""}${job.samples < 1e12 ? grouped(job.samples) : compact(job.samples)}`;
  return [
    [grouped(job.done), `${total} ${noun}${job.interim ? " in this stage" : ""}`],
    job.now > 0 && [duration(job.now), job.state === "running" ? " so far" : ""],
    state === "running" && rate > 0 && !job.traces && !job.interim && !job.ceiling && [duration(Math.ceil((job.samples - job.done) / rate)), " left"],
    peers.size > 0 && [counted(peers.size, "peer"), ", " + counted([...peers.values()].reduce((a, b) => a + b), "thread")],
    failures.length > 0 && [h("span.failed", null, counted(failures.length, "peer")), " failed"],
    job.began > 0 && ["", "started " + date(job.began)],
  ];
}
