// Building the page from nodes. Strings only ever become text, so no name or remark can be markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  fill(node, ...children);
  return node;
}

/** Replaces the children. Lists are flattened, and what is false, empty or missing is left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

export const span = (className, ...children) => element("span", { className }, ...children);
export const key = (name) => element("kbd", {}, name);

export function swatch(background, className = "") {
  const node = element("i", { className: `swatch ${className}` });
  node.style.background = background;
  return node;
}

/** Buttons of which one is pressed. `options` are pairs of a value and a label. */
export function choice(node, options, chosen, choose) {
  fill(
    node,
    options.map(([value, label]) =>
      element("button", { ariaPressed: String(value === chosen), onclick: () => choose(value) }, label),
    ),
  );
}

const colours = new Map();

/** One of the style sheet's colours, for a canvas. */
export function colour(name) {
  if (!colours.has(name)) {
    colours.set(name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim());
  }
  return colours.get(name);
}

let toastTimer;

/** Says something in passing. A fault stays until the next message or a click. */
export function toast(message, fault = false) {
  const node = byId("toast");
  Object.assign(node, { textContent: message, hidden: false, className: fault ? "fault" : "" });
  node.onclick = () => (node.hidden = true);
  clearTimeout(toastTimer);
  if (!fault) toastTimer = setTimeout(node.onclick, 2600);
}
