import { Visit } from "./api.js";
import { count, el, entitle } from "./dom.js";
import { address, here, swapPlaces } from "./navigation.js";

const [main, nav, footer] = ["main", "nav", "footer"].map((name) => document.querySelector(name));
const lastValues = new Map();
let visit, info, views, shown, wanted;

async function start() {
  describe(await visit.ask("info"));
  const modules = await Promise.all(info.views.map((name) => import(`./${name}.js`))).catch(() => {
    // A browser does not ask twice for a script that has failed.
    addEventListener("again", () => location.reload());
    throw new Error("The page did not load whole.");
  });
  views = new Map(info.views.map((name, at) => [name, modules[at]]));
  show();
}

function show() {
  visit?.end();
  visit = new Visit();
  if (!views) return main.replaceChildren(visit.region(start));
  const { view: asked, values } = here();
  const name = views.has(asked) ? asked : info.views[0];
  const view = views.get(name);
  const [id, place] = [document.activeElement?.id, swapPlaces()];
  // A new answer in the same view leaves the keyboard where it was.
  wanted = place ?? { top: 0, id: name === shown || id?.startsWith("to-") ? id : null };
  nav.replaceChildren(...[...views].map(([other, { title }]) => {
    const href = address(other, other === name ? values : lastValues.get(other));
    return el("a", { href, id: `to-${other}`, "aria-current": other === name && "page" }, title);
  }));
  entitle(view.title);
  // While its parts load, the view has its earlier height, and so the reader their place.
  main.style.minHeight = place ? `${place.height}px` : "";
  const heading = el("h1", { tabindex: -1 }, view.heading);
  main.replaceChildren(heading, ...view.render(values, visit, info).flat(Infinity).filter(Boolean));
  if (shown) heading.focus({ preventScroll: true });
  settle();
  if (shown) visit.ask("info").then(describe, () => {});
  shown = name;
  remember();
}

/** Returns the reader to their place, as far as it has loaded. */
function settle() {
  const isWhole = !main.querySelector("[aria-busy=true]");
  if (isWhole) main.style.minHeight = "";
  if (!wanted) return;
  const { top, id, hash } = wanted;
  const node = (id && document.getElementById(id)) || [...main.querySelectorAll("a")].find((link) => hash && link.hash === hash);
  node?.focus({ preventScroll: true });
  scrollTo(0, top);
  if (isWhole) wanted = null;
}

/** Another view's link leads back to this one as it now is. */
function remember() {
  if (!shown || (here().view ?? shown) !== shown) return;
  lastValues.set(shown, here().values);
  document.getElementById(`to-${shown}`).href = address(shown, here().values);
}

/** What is served may have changed on the disk. */
function describe(served) {
  const { index, collection, model } = (info = served);
  const sources = [
    index && `Index ${index.name}: ${count(index.articles, "article")}, recipe ${index.recipe}`,
    collection && `Collection ${collection.name}: ${count(collection.documents, "document")}`,
    model && `Model ${model.name}: ${model.first} to ${model.last}`,
  ];
  footer.replaceChildren(...sources.filter(Boolean).map((text) => el("span", text)), el("a", { href: "openapi.json" }, "API"));
}

addEventListener("hashchange", show);
addEventListener("again", show);
addEventListener("amended", remember);
main.addEventListener("filled", settle);
// Once the reader acts, what loads later must not move them.
for (const act of ["wheel", "keydown", "pointerdown"]) addEventListener(act, () => (wanted = null), { passive: true });
show();
