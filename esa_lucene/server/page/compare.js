import { address, el, field, form } from "./dom.js";

export const title = "Compare";
export const heading = "How related are two texts, and why?";

export function render(values, visit, { index }) {
  const { a = index.example.a, b = index.example.b, top = 8 } = values;
  return [
    form("compare", "Compare", [
      field("First text", "a", a, { rows: 2, required: "" }),
      field("Second text", "b", b, { rows: 2, required: "" }),
    ]),
    visit.region(async () => {
      const view = el("div");
      // The server's template has escaped the texts. It also makes the file of `esa explain --html`.
      view.innerHTML = (await visit.ask("explain/view", { a, b, top })).html;
      if (view.querySelectorAll(".reason").length === +top && top < 50) {
        const href = address("compare", { a, b, top: 50 });
        view.querySelector(".reasons").append(el("a", { href, id: "more" }, "More reasons"));
      }
      return view;
    }),
  ];
}
