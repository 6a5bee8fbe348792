// Tables that show their first rows, and more on request.

import { fill, h, redraw } from "dom";
import { grouped } from "format";

const firstRows = 10, moreRows = 500;

// drawTable takes columns as { title, cell: (item) => content, number }, and leaves out any that is false.
export function drawTable(parent, columns, items, none) {
  if (items.length === 0) return fill(parent, h("p.soft", null, none));
  columns = columns.filter(Boolean);
  const shown = Number(parent.dataset.shown ?? firstRows), hidden = items.length - shown;
  const kind = (tag, column) => tag + (column.number ? ".number" : "");
  const showMore = () => ((parent.dataset.shown = shown + moreRows), redraw());
  // The scrolling part stays, and so does how far it has been scrolled.
  if (!parent.querySelector(".scrolls")) parent.replaceChildren(h("div.scrolls"), h("div"));
  fill(parent.firstChild, h("table", null,
    h("tr", null, columns.map((column) => h(kind("th", column), { scope: "col" }, column.title))),
    items.slice(0, shown).map((item) => h("tr", null, columns.map((column) => h(kind("td", column), null, column.cell(item)))))));
  fill(parent.lastChild, hidden > 0 && h("button.more", { onclick: showMore },
    hidden > moreRows ? `Show ${moreRows} of ${grouped(hidden)} more` : `Show ${hidden} more`));
}
