// The table of a job's rows.

import { byId } from "dom";
import { brief, estimate, grouped, interval, missing, parameter } from "format";
import { sweptNames } from "quantities";
import { drawTable } from "table";

export function drawResults(job) {
  const rows = job.result.results ?? [], any = (field) => rows.some((row) => row[field]);
  const levels = Object.keys(rows.find((row) => row.quantiles)?.quantiles ?? {}).sort((a, b) => a - b);
  const number = (title, cell) => ({ title, cell, number: true });
  byId("results-card").hidden = rows.length === 0;
  drawTable(byId("results"), [
    ...sweptNames(rows).map((name) => ({ title: name, cell: (row) => parameter(row.params[name]) })),
    { title: "Output", cell: (row) => row.output },
    number("Mean ± standard error", estimate),
    number("95% interval", interval),
    ...["sd", "min", "max"].map((field) => number(field, (row) => brief(row[field], 5))),
    ...levels.map((level) => number(level + " quantile", (row) => brief(row.quantiles?.[level], 5))),
    any("rhat") && number("R-hat", (row) => row.rhat?.toFixed(3) ?? missing),
    any("ess") && number("Effective n", (row) => (row.ess ? grouped(row.ess) : missing)),
    number("n", (row) => grouped(row.n)),
    any("skipped") && number("Skipped", (row) => grouped(row.skipped)),
  ], rows);
}
