// The address after "#" is the whole state, and never reaches the server's logs or a proxy's.

export function address(view, values = {}) {
  const given = Object.entries(values).filter(([, value]) => value != null);
  return `#/${view}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

/** The view that the address names, and its values. */
export function here() {
  const [, view, query] = location.hash.match(/^#\/(\w+)\??(.*)$/s) ?? [];
  return { view, values: Object.fromEntries(new URLSearchParams(query)) };
}

/** Changes some values of the address, with no new entry in the history and nothing shown anew. */
export function amend(view, changes) {
  history.replaceState(history.state, "", address(view, { ...here().values, ...changes }));
  dispatchEvent(new Event("amended"));
}

export const showAgain = () => dispatchEvent(new Event("again"));

export function go(target) {
  if (location.hash === target) showAgain();
  else location.hash = target;
}

// Each entry of the history has a name, under which the reader's place in it is kept.
const places = new Map();
let entry;

/** Notes the place in the entry that is being left, and gives that in the one arrived at, if any. */
export function swapPlaces() {
  const { id, hash } = document.activeElement ?? {};
  places.set(entry, { top: scrollY, height: document.querySelector("main").offsetHeight, id, hash });
  if (!history.state?.entry) history.replaceState({ entry: `${Date.now()} ${Math.random()}` }, "");
  ({ entry } = history.state);
  return places.get(entry);
}

history.scrollRestoration = "manual";
addEventListener("pagehide", () => {
  swapPlaces();
  sessionStorage.setItem("place", JSON.stringify([entry, places.get(entry)]));
});
places.set(...JSON.parse(sessionStorage.getItem("place") ?? "[null]"));
