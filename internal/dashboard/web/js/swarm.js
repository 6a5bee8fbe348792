// The page of a node: its jobs and its peers.

import { pauseButton } from "actions";
import { byId, fill, h, plain } from "dom";
import { byName, compact, counted, duration, grouped, missing } from "format";
import { linkTo } from "route";
import { drawTable } from "table";

export function drawSwarm({ name, stats, canPause, paused, jobs, peers }, connected) {
  const state = !connected ? "stopped" : paused ? "paused" : stats.working + stats.leading > 0 ? "working" : "waiting";
  name ||= "This machine";
  document.title = plain(`${name} · montemesh`);
  fill(byId("node-name"), name);
  fill(byId("node-state"), state);
  byId("node-state").className = "pill " + state;
  fill(byId("node-actions"), canPause && connected && pauseButton(paused, "", " this machine"));
  fill(byId("node-summary"), [
    [counted(stats.threads, "thread"), " on offer"],
    [compact(stats.samples), ` samples computed, in ${duration(stats.busy_nanoseconds / 1e9)} of thread time`],
  ].slice(0, stats.samples > 0 ? 2 : 1).map(([figure, words]) => h("span", null, h("b", null, figure), words)));

  const share = (job) => (job.state === "finished" ? 1 : job.done / Math.max(job.samples, 1));
  drawTable(byId("jobs"), [
    { title: "Name", cell: (job) => h("a", { href: linkTo(job.job) }, h("b", null, job.name || job.model)) },
    { title: "State", cell: (job) => h("span.pill." + job.state, null, job.state) },
    { title: "Progress", cell: (job) => h("div.meter", null, h("div", { style: { width: 100 * share(job) + "%" } })) },
    { title: "Samples", number: true, cell: (job) => grouped(job.done) },
    { title: "Left", number: true, cell: (job) => (job.seconds_left ? duration(Math.ceil(job.seconds_left)) : missing) },
    { title: "Submitter", cell: (job) => job.submitter },
    { title: "Job", cell: (job) => h("code.soft", null, "…" + job.job.slice(-10)) },
  ], jobs ?? [], "No job is running, and this machine has run none.");

  drawTable(byId("members"), [
    { title: "Name", cell: (peer) => peer.name },
    { title: "Role", cell: (peer) => peer.role + (peer.pool && `, in pool ${peer.pool}`) },
    peers?.some((peer) => peer.organisation) && { title: "Organisation", cell: (peer) => peer.organisation },
    { title: "Connection", cell: (peer) => (peer.circuit ? "circuit" : "direct") },
    { title: "System", cell: (peer) => `${peer.os}/${peer.arch}, ${peer.isa}` },
    { title: "Cores", number: true, cell: (peer) => peer.cores },
    { title: "Memory", number: true, cell: (peer) => peer.memory + " GiB" },
    { title: "Speed", number: true, cell: (peer) => peer.speed },
  ], (peers ?? []).sort((a, b) => byName(a.name, b.name)), "None. `montemesh doctor` says why.");
}
