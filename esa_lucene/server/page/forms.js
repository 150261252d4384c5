// Forms whose values become the address. What was typed and not sent is kept until it is.

import { el } from "./dom.js";
import { address, go } from "./navigation.js";

const drafts = new Map();

/** Ctrl+Enter sends it from a text area. `sent` may change the values before they go. */
export function form(view, action, fields, sent = (values) => values) {
  const node = el("form", fields, el("button", { type: "submit", id: "send" }, action));
  // A draft belongs to the value that it changed, so an earlier address shows its own text.
  // A filter has none, as it must say what the results below it have passed.
  const keys = new Map([...node.elements].filter((input) => input.name && !input.dataset.limits).map((input) => [input, JSON.stringify([view, input.name, input.value])]));
  for (const [input, key] of keys) input.value = drafts.get(key) ?? input.value;
  node.oninput = ({ target }) => keys.has(target) && drafts.set(keys.get(target), target.value);
  node.onsubmit = (event) => {
    event.preventDefault();
    keys.forEach((key) => drafts.delete(key));
    go(address(view, sent(Object.fromEntries(new FormData(node)))));
  };
  node.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) node.requestSubmit();
  };
  return node;
}

/** With `options`, pairs of a value and its text, it is a list to choose from. `asked` is what the
 * API calls it, if not `name`. Messages call it by its label, up to the first comma. */
export function field(label, name, value, { rows, options, small, asked = name, ...attributes } = {}) {
  const choices = options?.map(([value, text]) => el("option", { value }, text));
  const own = { name, id: name, rows, dir: "auto", "data-asked": asked, "data-called": label.split(",")[0] };
  const input = el(options ? "select" : rows ? "textarea" : "input", choices, { ...own, ...attributes });
  input.value = value ?? "";
  return el(small ? "label.small" : "label", label, input);
}

/** A whole number from an address, which anyone may have edited. */
export function within(value, least, most) {
  return Math.min(Math.max(Math.trunc(value) || least, least), most);
}
