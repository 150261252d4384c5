// What went wrong, in terms of what is on the page.

import { el } from "./dom.js";
import { showAgain } from "./navigation.js";

/** `field` is the API's name for what is at fault. With no `status`, no answer came. */
export class Problem extends Error {
  constructor(message, { status, field } = {}) {
    super(message);
    Object.assign(this, { status, field });
  }
}

/** The server speaks to programs too: of its fields, its schema and the commands' options. */
function spoken({ message, status }, input) {
  if (![404, 413, 422].includes(status)) return message;
  const called = input ? `“${input.dataset.called}”` : "The address";
  if (status === 413) return `${input ? called : "The text"} holds too much. Shorten it.`;
  if (message.includes("/openapi.json")) return `${called} has a value that cannot be used. Change it.`;
  const sentences = message.replace(/^[\w.[\]]+: /, "").split(/(?<=\.) (?=[A-Z])/);
  return sentences.filter((sentence, at) => at === 0 || !/ --\w/.test(sentence)).join(" ");
}

export function failure(error) {
  if (error.status === 401) return tokenForm();
  const asked = error.field?.match(/^\w+/)?.[0];
  const input = asked && document.querySelector(`[data-asked~="${asked}"]`);
  input?.setAttribute("aria-invalid", "true");
  const again = !error.field && tryAgain();
  return el("div.error", el("p", { role: "alert", dir: "auto" }, spoken(error, input)), again);
}

export const tryAgain = () => el("button", { type: "button", onclick: showAgain }, "Try again");

function tokenForm() {
  if (document.getElementById("token")) return null;
  const input = el("input", { type: "password", id: "token", required: "", pattern: "[ -~]+", autofocus: "" });
  const wrong = sessionStorage.getItem("token") ? "That was not the token. " : "";
  return el("form", el("label", `${wrong}This server asks for its token`, input), el("button", { type: "submit" }, "Open"), {
    onsubmit(event) {
      event.preventDefault();
      sessionStorage.setItem("token", input.value.trim());
      showAgain();
    },
  });
}
