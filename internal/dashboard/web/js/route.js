// The page's address, which is a path in a job's log: JOB/relay[2]/node[5]/EXECUTE.ACTIVE.
// A live dashboard has it after its root, and a report after a #.

import { byId } from "dom";

export const opening = JSON.parse(byId("opening").textContent);
export const live = Boolean(opening.root);

export const linkTo = (path) => `${opening.root ?? "#"}/${path}`;

export function currentRoute() {
  const path = live ? location.pathname.slice(opening.root.length) : location.hash.slice(1);
  const [job = "", ...below] = path.replace(/%5B/gi, "[").replace(/%5D/gi, "]").split("/").filter(Boolean);
  const state = /^(CREATE|BIND|PREPARE|EXECUTE|CLEAR)(\.|$)/i.test(below.at(-1) ?? "") ? below.pop().toUpperCase() : "";
  return { job, place: below.map((part) => "/" + part).join(""), state };
}

// Numbers alone tell places apart, so a link still holds after its node has become a relay.
export const samePlace = (a, b) => a.replaceAll("relay", "node") === b.replaceAll("relay", "node");

export function go(href) {
  if (!live) return location.assign(href);
  history.pushState(null, "", href);
  dispatchEvent(new PopStateEvent("popstate"));
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    go(link.getAttribute("href"));
  }
});
