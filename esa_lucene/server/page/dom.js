// Elements are made from values, never from markup, so a user's text stays text.

const SVG = new Set(["svg", "rect"]);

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

export function shortened(text, most) {
  const letters = [...text.slice(0, 4 * most).trim().replace(/\s+/g, " ")];
  return letters.length <= most ? letters.join("") : `${letters.slice(0, most).join("").replace(/(?<=.{20}) \S*$/, "")}…`;
}

/** The page's title: what is shown, if anything, and then the view. */
export function entitle(view, shown) {
  document.title = [shown && shortened(shown, 70), view, "esa-lucene"].filter(Boolean).join(" · ");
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

export function article({ title, url }) {
  return /^https?:/.test(url) ? el("a", { href: url, target: "_blank", rel: "noreferrer" }, title) : title;
}

/** An index cuts a long abstract at any word, so it is shown up to its last whole sentence. */
export function wholeSentences(abstract) {
  if (!abstract || /[.!?。！？।]["'”’)]*$/.test(abstract)) return abstract;
  const [whole] = abstract.match(/^.*(?:(?:\p{Ll}{3}|[\d)"”])[.!?](?= \p{Lu})|[。！？।])/su) ?? [];
  return whole ?? (abstract.length > 400 ? `${abstract.replace(/[,;:]$/, "")}…` : abstract);
}
