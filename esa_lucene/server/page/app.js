// The address after "#" is the whole state, and never reaches the server's logs or a proxy's.

import { Visit, failure } from "./api.js";
import { address, count, el } from "./dom.js";

const [main, nav, footer] = ["main", "nav", "footer"].map((name) => document.querySelector(name));
const lastAddresses = new Map();
let visit, served, shown, focused;

async function load(own) {
  const info = await own.ask("info");
  const modules = await Promise.all(info.views.map((name) => import(`./${name}.js`)));
  return { info, views: new Map(info.views.map((name, at) => [name, modules[at]])) };
}

async function show() {
  visit?.end();
  const own = (visit = new Visit());
  try {
    if (!served) main.replaceChildren(el("p.loading", "Loading…"));
    served ??= await load(own);
  } catch (error) {
    if (own === visit) main.replaceChildren(failure(error));
    return;
  }
  if (own !== visit) return;
  const { info, views } = served;
  const [, asked, query] = location.hash.match(/^#\/(\w+)\??(.*)$/s) ?? [];
  const name = views.has(asked) ? asked : info.views[0];
  const view = views.get(name);
  lastAddresses.set(name, name === asked ? location.hash : address(name));
  focused = document.activeElement.id;
  nav.replaceChildren(
    ...[...views].map(([other, { title }]) => {
      const href = other === name ? address(name) : (lastAddresses.get(other) ?? address(other));
      return el("a", { href, id: `to-${other}`, "aria-current": other === name && "page" }, title);
    }),
  );
  document.title = `${view.title} · esa-lucene`;
  const values = Object.fromEntries(new URLSearchParams(query));
  const heading = el("h1", { tabindex: -1 }, view.heading);
  // While its parts load, the view keeps its height, and so the reader their place.
  main.style.minHeight = shown === name && focused ? `${main.offsetHeight}px` : "";
  main.replaceChildren(heading, ...view.render(values, own, info).flat(Infinity).filter(Boolean));
  footer.replaceChildren(...sources(info), el("a", { href: "openapi.json" }, "API"));
  const stays = shown === name && (focused || "at" in values);
  if (!refocus() && shown) heading.focus({ preventScroll: true });
  if (!stays) scrollTo(0, 0);
  shown = name;
}

/** The keyboard stays where it was, though the view has been made anew. */
function refocus() {
  const node = focused && document.getElementById(focused);
  if (node) {
    node.focus({ preventScroll: true });
    focused = null;
  }
  return node;
}

function sources({ index, collection, model }) {
  return [
    index && `Index ${index.name}: ${count(index.articles, "article")}, recipe ${index.recipe}`,
    collection && `Collection ${collection.name}: ${count(collection.documents, "document")}`,
    model && `Model ${model.name}: ${model.first} to ${model.last}`,
  ].filter(Boolean).map((text) => el("span", text));
}

addEventListener("hashchange", show);
main.addEventListener("filled", refocus);
show();
