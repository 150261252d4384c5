import { focusRow } from "./api.js";
import { el, entitle } from "./dom.js";
import { field, form, within } from "./forms.js";
import { amend } from "./navigation.js";

export const title = "Compare";
export const heading = "How related are two texts, and why?";

const [REASONS, MOST_REASONS] = [8, 50];

/** Scrolls each text's box, and nothing else, to the first word that a reason lights. */
function reveal({ target, currentTarget: view }) {
  const number = target.closest(".reason")?.className.match(/reason-(\d+)/)[1];
  for (const box of number ? view.querySelectorAll(".texts > div") : []) {
    const frame = box.getBoundingClientRect();
    const words = [...box.querySelectorAll(`.by-${number}`)].map((word) => word.getBoundingClientRect());
    const isSeen = words.some(({ top, bottom }) => top >= frame.top && bottom <= frame.bottom);
    if (words.length && !isSeen) box.scrollTop += words[0].top - frame.top - frame.height / 3;
  }
}

export function render(values, visit, { index }) {
  const { a = index.example.a, b = index.example.b } = values;
  if ("a" in values) entitle(title, `${a.slice(0, 30)} ~ ${b.slice(0, 30)}`);
  const view = el("div", { onmouseover: reveal, onfocusin: reveal });

  async function explain(top) {
    // The server's template has escaped the texts. It also makes the file of `esa explain --html`.
    view.innerHTML = (await visit.ask("explain/view", { a, b, top })).html;
    if (top < MOST_REASONS && view.querySelector(".others")) {
      const note = el("div");
      const onclick = () => note.replaceChildren(visit.region(() => more(top)));
      view.querySelector(".reasons").append(el("div.actions", el("button", { type: "button", onclick }, "More reasons"), note));
    }
    return view;
  }

  async function more(shown) {
    await explain(MOST_REASONS);
    amend("compare", { top: MOST_REASONS });
    focusRow(view.querySelector(`.reason-${shown}`) ?? view.querySelector(".reason:last-child"));
  }

  return [
    form("compare", "Compare", [
      field("First text", "a", a, { rows: 2, required: "" }),
      field("Second text", "b", b, { rows: 2, required: "" }),
    ]),
    visit.region(() => explain(within(values.top, REASONS, MOST_REASONS))),
  ];
}
