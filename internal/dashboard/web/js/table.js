// Tables that show their first rows, and more on request.

import { fill, h, redraw } from "dom";
import { grouped } from "format";

const firstRows = 10, moreRows = 500;

// drawTable takes columns as { title, cell: (item) => content, number, key }, and leaves out any that is false.
// A click on the title of one with a key sorts by that: upwards, downwards, and then not at all.
export function drawTable(parent, columns, items, none) {
  if (items.length === 0) return fill(parent, h("p.soft", null, none));
  columns = columns.filter(Boolean);
  const shown = Number(parent.dataset.shown ?? firstRows), hidden = items.length - shown;
  const kind = (tag, column) => tag + (column.number ? ".number" : "");
  const showMore = () => ((parent.dataset.shown = shown + moreRows), redraw());
  const sorted = columns.find((column) => column.title === parent.dataset.sorted), way = Number(parent.dataset.way);
  if (sorted) items = items.toSorted((a, b) => way * (sorted.key(a) - sorted.key(b)));
  const sortBy = (column) => (Object.assign(parent.dataset, column !== sorted ? { sorted: column.title, way: 1 } : way > 0 ? { way: -1 } : { sorted: "" }), redraw());
  const title = (column) => (column.key ? h("button", { onclick: () => sortBy(column) }, column === sorted && (way > 0 ? "↑ " : "↓ "), column.title) : column.title);
  // The scrolling part stays, and so does how far it has been scrolled.
  if (!parent.querySelector(".scrolls")) parent.replaceChildren(h("div.scrolls"), h("div"));
  fill(parent.firstChild, h("table", null,
    h("tr", null, columns.map((column) => h(kind("th", column), { scope: "col" }, title(column)))),
    items.slice(0, shown).map((item) => h("tr", null, columns.map((column) => h(kind("td", column), null, column.cell(item)))))));
  fill(parent.lastChild, hidden > 0 && h("button.more", { onclick: showMore },
    hidden > moreRows ? `Show ${moreRows} of ${grouped(hidden)} more` : `Show ${hidden} more`));
}
