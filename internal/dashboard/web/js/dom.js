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

// fill gives an element these children. It touches only those that differ, so that a selection or focus stays.
export function fill(element, ...children) {
  const fresh = h("div", null, ...children).childNodes, old = element.childNodes;
  if (fresh.length !== old.length) return element.replaceChildren(...fresh);
  [...fresh].forEach((child, i) => {
    if (child.isEqualNode(old[i])) return;
    const alike = child.children && !child.onclick && child.cloneNode().isEqualNode(old[i].cloneNode());
    alike ? fill(old[i], ...child.childNodes) : old[i].replaceWith(child);
  });
}

const sizes = new WeakMap(), measure = (element) => ({ width: element.clientWidth, height: element.clientHeight });
const resizing = new ResizeObserver((entries) => entries.forEach(({ target }) => {
  const before = sizes.get(target), now = measure(target);
  sizes.set(target, now);
  if (before.width !== now.width || before.height !== now.height) redraw();
}));

// sizeOf returns an element's size without having the page laid out again.
export function sizeOf(element) {
  if (!sizes.get(element)?.width) sizes.set(element, measure(element));
  resizing.observe(element);
  return sizes.get(element);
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
