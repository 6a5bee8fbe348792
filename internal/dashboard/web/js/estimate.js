// The estimate of the chosen output, and its charts.

import { drawFigure } from "chart";
import { byId, fill, h, redraw } from "dom";
import { figuresOf } from "figures";
import { brief, counted, estimateParts, interval, missing } from "format";
import { quantitiesOf, settings, sweptNames } from "quantities";

const mostTabs = 24;

let chosen;

export function drawEstimate(job) {
  const rows = job.result.results ?? [], quantities = quantitiesOf(rows).slice(0, mostTabs), swept = sweptNames(rows);
  const quantity = quantities.find(({ name }) => name === chosen) ?? quantities[0];
  const tab = ({ name }) => h("button", { ariaPressed: name === quantity.name, onclick: () => ((chosen = name), redraw()) }, name);
  fill(byId("quantities"), quantities.length > 1 && quantities.map(tab));

  const known = quantity?.rows.some((row) => row.mean != null);
  fill(byId("headline"), known ? headline(quantity, swept) : [h("p.big.soft", null, missing), h("p.soft", null, job.interim ? "The estimate comes from the study's last stage, which it has not reached." : "There is no estimate yet.")]);
  const [leading, ...others] = known ? figuresOf(job, quantity, swept) : [], cards = byId("figures");
  leading ? drawFigure(byId("leading-figure"), leading) : fill(byId("leading-figure"));
  while (cards.children.length > others.length) cards.lastChild.remove();
  while (cards.children.length < others.length) cards.append(h("section.card", null, h("h2"), h("div")));
  others.forEach((figure, i) => {
    fill(cards.children[i].firstChild, `${figure.heading} of ${quantity.name}`);
    drawFigure(cards.children[i].lastChild, figure);
  });
}

function headline({ name, rows, isArray }, swept) {
  if (rows.length === 1) {
    const [row] = rows, [mean, error] = estimateParts(row), half = row.ci95 && (row.ci95[1] - row.ci95[0]) / 2;
    const relative = half > 0 && half < Math.abs(row.mean) ? `, within ${brief((100 * half) / Math.abs(row.mean), 2)}%` : "";
    return [
      h("p.big", { id: "estimate" }, mean, h("span.soft", null, error)),
      h("p.soft", null, name, half > 0 && ` · 95% interval ${interval(row)}${relative}`, row.rhat && ` · R-hat ${row.rhat.toFixed(3)}`),
    ];
  }
  const known = rows.filter((row) => row.mean != null), means = known.map((row) => row.mean);
  const worst = known.reduce((a, b) => (b.stderr > a.stderr ? b : a));
  const [low, high] = [Math.min, Math.max].map((pick) => brief(means.reduce((a, b) => pick(a, b))));
  const count = isArray ? counted(new Set(rows.map((row) => row.output)).size, "element") : counted(rows.length, "point");
  return [
    h("p.big", { id: "estimate" }, low, h("span.soft", null, " to "), high),
    h("p.soft", null, `${name} · ${count}`, known.length < rows.length && `, ${rows.length - known.length} yet to begin`,
      worst.stderr > 0 && ` · standard error at most ${brief(worst.stderr, 2)}, at ${isArray ? worst.output : settings(worst, swept)}`),
  ];
}
