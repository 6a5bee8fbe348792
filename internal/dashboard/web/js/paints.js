// The colours of the page, which base.css defines, and what they stand for.

// paints are in the order of those in lanes.go.
export const paints = [
  { words: "away" },
  { name: "creating", words: "waiting for the job", state: "CREATE" },
  { name: "binding", words: "joining", state: "BIND" },
  { name: "preparing", words: "compiling", state: "PREPARE" },
  { name: "idle", words: "idle", state: "EXECUTE.READY" },
  { name: "clearing", words: "clearing up", state: "CLEAR" },
  { name: "useful", words: "computing", state: "EXECUTE.ACTIVE" },
  { name: "duplicate", words: "duplicate", state: "EXECUTE.ACTIVE" },
  { name: "audit", words: "audit", state: "EXECUTE.ACTIVE" },
  { name: "pending", words: "under way", state: "EXECUTE.ACTIVE" },
];

const shades = 4;

// cellOf returns the paint of a life-line's character, and how strong it is, up to 1.
export function cellOf(character) {
  const code = character.charCodeAt(0) - 48;
  return { paint: paints[Math.floor(code / shades)], strength: ((code % shades) + 1) / shades };
}

export const paintOf = (state) => paints.find((paint) => state.startsWith(paint.state));

// Each look at a style or a size, after a change to the page, makes the browser work it all out again.
const colours = new Map();

export function colour(name) {
  if (!colours.has(name)) colours.set(name, getComputedStyle(document.documentElement).getPropertyValue("--" + name).trim());
  return colours.get(name);
}

export const forgetColours = () => colours.clear();

export function seriesColour(i) {
  const all = colour("series").split(/\s+/);
  return all[i % all.length];
}

// faint takes a colour written as #rrggbb.
export const faint = (solid, opacity) => solid + Math.round(opacity * 255).toString(16).padStart(2, "0");
