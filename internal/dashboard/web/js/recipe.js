// What it takes to get the same result: the commands, the parameters and the model.

import { byId, fill, h } from "dom";
import { parameter } from "format";
import { sweptNames } from "quantities";
import { live } from "route";

let filesOf;

export function drawRecipe(job) {
  const { results, seed, digest, receipt } = job.result, rows = results ?? [], swept = sweptNames(rows), ended = job.state !== "running";
  const fixed = Object.entries(rows[0]?.params ?? {}).filter(([name]) => !swept.includes(name));
  const facts = [
    ["Parameters", fixed.map(([name, value]) => `${name}=${parameter(value)}`).join(", ")], ["Swept", swept.join(", ")],
    ["Seed", String(seed)], ["Job", job.id], ["Digest", ended && digest], [job.state === "finished" ? "Receipt" : "Checkpoint", ended && receipt],
  ];
  fill(byId("recipe"),
    (job.commands ?? []).map(({ purpose, line }) => h("figure", null, h("figcaption", null, purpose), h("pre.command", null, line))),
    h("dl.facts", null, facts.filter(([, value]) => value).flatMap(([name, value]) => [h("dt", null, name), h("dd", null, h("code", null, value))])));

  // A job's files never change, and their reader may have opened or closed them.
  if (filesOf === job.id) return;
  filesOf = job.id;
  fill(byId("files"), job.files.filter((file) => file.text).map(({ name, text }) =>
    h("details", { open: !live }, h("summary", null, name), h("pre", null, text.replaceAll("\r\n", "\n")))));
}
