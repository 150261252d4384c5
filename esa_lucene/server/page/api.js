import { el } from "./dom.js";
import { Problem, failure, tryAgain } from "./problems.js";

const PATIENCE_MILLISECONDS = 4000;

/** `read` is "json" or "blob". */
async function request(route, body, read, signal) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (body) headers["Content-Type"] = "application/json";
  const options = { method: body ? "POST" : "GET", body: body && JSON.stringify(body) };
  const response = await fetch(`api/${route}`, { ...options, headers, signal }).catch(() => {
    throw new Problem("The server does not answer. Is it still running?");
  });
  const { ok, status } = response;
  if (!ok) {
    const { detail, field } = await response.json().catch(() => ({}));
    throw new Problem(detail ?? `The server, or a proxy before it, failed with the status ${status}.`, { status, field });
  }
  return response[read]().catch(() => {
    throw new Problem("The connection was cut before the whole answer had arrived.");
  });
}

let probe;

/** A busy server still says at once that it is up. */
function isUp() {
  probe ??= fetch("api/health", { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) })
    .then(({ ok }) => ok, () => false)
    .finally(() => (probe = null));
  return probe;
}

/** What one showing of a view may ask. Once another takes its place, it changes nothing more. */
export class Visit {
  #controller = new AbortController();

  get signal() {
    return this.#controller.signal;
  }

  end() {
    this.#controller.abort();
  }

  ask(route, body) {
    return request(route, body, "json", this.signal);
  }

  /** A place that says it is loading, and then shows what `make` gives, or what went wrong. */
  region(make, waiting) {
    const node = el("div.region", { "aria-live": "polite", "aria-busy": "true" }, el("p.loading", waiting ?? "Loading…"));
    const isWaiting = () => node.ariaBusy === "true" && node.isConnected;
    let saidUp;
    async function watch() {
      if (!isWaiting()) return;
      const up = await isUp();
      if (!isWaiting()) return;
      const slow = () => el("p.loading", { role: "status" }, waiting ?? "This takes longer than usual. The server is still at work…");
      const hung = () => el("div.error", el("p", { role: "alert" }, "The server has stopped answering. If it comes back, the result will appear here."), tryAgain());
      if (up !== saidUp) node.replaceChildren(up ? slow() : hung());
      saidUp = up;
      setTimeout(watch, PATIENCE_MILLISECONDS);
    }
    setTimeout(watch, PATIENCE_MILLISECONDS);
    const fill = (content) => {
      if (this.signal.aborted) return;
      node.replaceChildren(...[content()].flat(Infinity).filter(Boolean));
      node.ariaBusy = "false";
      node.dispatchEvent(new Event("filled", { bubbles: true }));
    };
    make().then((content) => fill(() => content), (error) => fill(() => failure(error)));
    return node;
  }

  /** Says which of the first texts are not in the index's language. */
  async languageWarnings(texts) {
    const { warnings } = await this.ask("language", { texts: texts.slice(0, 100) });
    return warnings.slice(0, 3).map((warning) => el("p.nothing", { role: "alert", dir: "auto" }, warning));
  }

  /** `body` gives that of the request, if it has one. */
  download(name, route, body) {
    const note = el("div");
    async function save() {
      const content = await request(route, await body?.(), "blob");
      // Without this mark, Excel would not take the file for UTF-8.
      const href = URL.createObjectURL(new Blob(["\ufeff", content], { type: content.type }));
      el("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }
    const onclick = () => note.replaceChildren(this.region(save, "Preparing the file…"));
    return [el("button", { type: "button", onclick }, `Download ${name.split(".").at(-1).toUpperCase()}`), note];
  }

  /** A list that grows in place, and gives the focus to its first new row.
   *
   * `load(shown)` gives `{rows, isLast, rest}`: the rows after so many and, if the list stops short,
   * a sentence that says so. `grown(shown)` may note their number in the address. */
  more(label, list, load, grown = () => {}) {
    const note = el("div");
    const button = el("button", { type: "button" }, label);
    const grow = async () => {
      const { rows, isLast, rest } = await load(list.children.length);
      list.append(...rows);
      grown(list.children.length);
      if (rows.length) focusRow(rows[0]);
      else if (list.lastElementChild) focusRow(list.lastElementChild);
      if (isLast) button.remove();
      return (rest || !rows.length) && el("p.aside", rest || "There are no more.");
    };
    button.onclick = () => note.querySelector("[aria-busy=true]") || note.replaceChildren(this.region(grow));
    return [button, note];
  }
}

export function focusRow(row) {
  if (!row.hasAttribute("tabindex")) row.tabIndex = -1;
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}
