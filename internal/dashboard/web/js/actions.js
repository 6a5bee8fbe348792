// The buttons that pause and cancel.

import { h, redraw } from "dom";
import { opening } from "route";

async function act(action, job) {
  const problem = await fetch(`${opening.root}/api/${action}?job=${encodeURIComponent(job)}`, { method: "POST" })
    .then((response) => response.text(), () => "montemesh does not answer.");
  dispatchEvent(new CustomEvent("problem", { detail: problem }));
}

// The job is in the button's value, which makes one job's button differ from another's.
const button = (name, id, job, words, onclick) => h(name, { id, value: job, onclick }, words);

export function pauseButton(paused, job, what = "") {
  return button("button", "pause", job, (paused ? "Resume" : "Pause") + what, () => act(paused ? "unpause" : "pause", job));
}

let doubted = "";

// cancelButtons asks twice, since a cancel reaches the whole swarm.
export function cancelButtons(job) {
  const doubt = (about) => ((doubted = about), redraw());
  if (doubted !== job) return button("button", "cancel", job, "Cancel", () => doubt(job));
  return [
    button("button.grave", "confirm", job, "Cancel the job", () => (act("cancel", job), doubt(""))),
    button("button", "keep", job, "Keep going", () => doubt("")),
  ];
}
