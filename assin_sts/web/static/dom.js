export const $ = (selector) => document.querySelector(selector);

// Strings become text nodes, so markup in a user's text is never parsed.
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// The second click of a double click does nothing: by then, the button may be about another row.
export const once = (work) => (event) => {
  event.stopPropagation();
  if (event.detail < 2) work();
};

export const button = (label, work, more = {}) => element("button", { type: "button", className: "plain", onclick: once(work), ...more }, label);

export const line = (cells, tag = "td") => element("tr", {}, ...cells.map((cell) => element(tag, {}, ...[cell].flat())));
export const table = (rows) => element("table", {}, ...rows);

// Each option is a value and its label.
export function choice(ariaLabel, options, value, onchange) {
  const nodes = options.map(([one, label]) => element("option", { value: one, selected: `${one}` === `${value}` }, label));
  return element("select", { ariaLabel, onchange: (event) => onchange(event.target.value) }, ...nodes);
}
