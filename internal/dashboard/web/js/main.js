// Keeps the page drawn: from the job that a report holds, or from the views that the server sends.

import { byId, fill } from "dom";
import { drawJob } from "job";
import { forgetColours } from "paints";
import { currentRoute, linkTo, live, opening } from "route";
import { drawSwarm } from "swarm";

let message = { job: opening.job };
let stream, streamed, queued, ended = !live;

function draw() {
  queued = false;
  const { job, swarm, error } = message;
  byId("job").hidden = !job;
  byId("swarm").hidden = !swarm;
  if (error) showProblem(error);
  fill(byId("crumb"), job && "job …" + job.id.slice(-10));
  fill(byId("link"), !live ? "Report" : ended ? "montemesh has exited" : stream.readyState === EventSource.OPEN ? "Live" : "No answer");
  if (ended) byId("home").removeAttribute("href");
  if (job) drawJob(job, currentRoute(), !ended);
  if (swarm) drawSwarm(swarm, !ended);
}

function showProblem(text) {
  byId("problem").hidden = !text;
  fill(byId("problem"), text);
}

// A hidden tab gets no frames, and so costs nothing.
function drawSoon() {
  if (!queued) requestAnimationFrame(draw);
  queued = true;
}

function follow() {
  const { job } = currentRoute();
  const query = job === "swarm" ? "swarm" : "job=" + job;
  if (ended || query === streamed) return;
  stream?.close();
  streamed = query;
  stream = new EventSource(`${opening.root}/api/views?${query}`);
  stream.onerror = drawSoon;
  stream.onmessage = (event) => {
    const next = JSON.parse(event.data);
    if (message.error) showProblem("");
    if ((ended = next.last)) stream.close();
    if (!ended || !next.error) message = next;
    drawSoon();
  };
}

if (live) byId("home").href = linkTo("swarm");
addEventListener("popstate", () => (follow(), drawSoon()));
addEventListener("problem", (event) => showProblem(event.detail));
addEventListener("redraw", drawSoon);
// The colours change with the system's, and on paper.
matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", () => (forgetColours(), draw()));
follow();
drawSoon();
