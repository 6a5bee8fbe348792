// Building elements. A string is always text here, and never markup.

export const byId = (id) => document.getElementById(id);

// h returns an element, given as "tag.class.class". Children that are null or false are left out.
export function h(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  const { style, ...rest } = properties ?? {};
  Object.assign(element.style, style);
  Object.assign(element, rest);
  element.append(...present(children));
  return element;
}

function present(children) {
  return children.flat().filter((child) => child != null && child !== false).map((child) => (child instanceof Node ? child : plain(child)));
}

// plain spells out the characters that could hide or reorder the text around them.
export function plain(text) {
  return String(text).replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g,
    (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
}

// fill replaces an element's children unless they are the same, so that a selection or focus in it stays.
export function fill(element, ...children) {
  const fresh = h("div", null, ...children).childNodes, old = element.childNodes;
  if (fresh.length !== old.length || [...fresh].some((child, i) => !child.isEqualNode(old[i]))) element.replaceChildren(...fresh);
}

// showTip puts some lines beside the pointer, or with none takes them away.
export function showTip(event, first, ...rest) {
  const tip = byId("tip");
  if ((tip.hidden = first == null)) return;
  fill(tip, h("b", null, first), rest.map((line) => line && h("div", null, line)));
  const left = event.clientX + 14 + tip.offsetWidth < document.documentElement.clientWidth ? event.clientX + 14 : event.clientX - 14 - tip.offsetWidth;
  Object.assign(tip.style, { left: Math.max(left, 0) + "px", top: Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4) + "px" });
}

export const redraw = () => dispatchEvent(new Event("redraw"));
