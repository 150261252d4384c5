// Elements are made from values, never from markup, so a user's text stays text.

const SVG = new Set(["svg", "rect", "line", "path", "text", "g"]);

/** `el("p.aside", {title}, ...children)`. Attributes that start with "on" are listeners. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = SVG.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child?.constructor === Object) {
      for (const [name, value] of Object.entries(child)) {
        if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
        else if (value !== false && value != null) node.setAttribute(name, value);
      }
    } else if (child || child === 0) node.append(child);
  }
  return node;
}

export function address(view, values = {}) {
  const given = Object.entries(values).filter(([, value]) => value != null);
  return `#/${view}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export function go(target) {
  if (location.hash === target) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = target;
}

/** A form whose values become the address. Ctrl+Enter sends it from a text area. */
export function form(view, action, fields, fixed = {}) {
  const node = el("form", fields, el("button", { type: "submit", id: "send" }, action), {
    onsubmit(event) {
      event.preventDefault();
      go(address(view, { ...fixed, ...Object.fromEntries(new FormData(node)) }));
    },
    onkeydown(event) {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) node.requestSubmit();
    },
  });
  return node;
}

export function field(label, name, value, { rows, small, ...attributes } = {}) {
  const input = el(rows ? "textarea" : "input", { name, id: name, rows, dir: "auto", ...attributes });
  input.value = value ?? "";
  return el(small ? "label.small" : "label", label, input);
}

export const nothing = (message) => el("p.nothing", message);
export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const line = (title, figure) => el("div.line", el("h3", title), el("span.figure", figure));
export const rows = (items, show) => el("ol.rows", items.map((item) => el("li", show(item))));

export function bar(share) {
  const width = `${Math.max(0, 100 * share || 0)}%`;
  return el("svg.bar", { "aria-hidden": "true" }, el("rect", { width, height: "100%", rx: 3 }));
}

/** `marks` count characters, where JavaScript's own indices count UTF-16 units. */
export function marked(text, marks) {
  const letters = [...text];
  const edges = [0, ...marks.flat(), letters.length];
  const pieces = edges.slice(1).map((end, at) => letters.slice(edges[at], end).join(""));
  return el("p", { dir: "auto" }, pieces.map((piece, at) => (at % 2 ? el("mark", piece) : piece)));
}

export function conceptRows(concepts) {
  const most = Math.max(...concepts.map((concept) => concept.weight));
  return rows(concepts, ({ title, url, weight, abstract }) => [
    line(
      /^https?:/.test(url) ? el("a", { href: url, target: "_blank", rel: "noreferrer" }, title) : title,
      weight.toFixed(3),
    ),
    bar(weight / most),
    el("p.aside", abstract),
  ]);
}
