import { article, bar, el, entitle, line, nothing, rows, wholeSentences } from "./dom.js";
import { field, form } from "./forms.js";

export const title = "Concepts";
export const heading = "Which concepts weigh most in a text's vector?";

const SHOWN = 16;

function conceptRows(concepts) {
  const most = Math.max(...concepts.map((concept) => concept.weight));
  return rows(concepts, (concept) => [
    line(article(concept), concept.weight.toFixed(3)),
    bar(concept.weight / most),
    el("p.aside", { dir: "auto" }, wholeSentences(concept.abstract)),
  ]);
}

export function render(values, visit, { index }) {
  const { text = index.example.a } = values;
  entitle(title, values.text);
  return [
    form("concepts", "Find concepts", [field("Text", "text", text, { rows: 3, required: "" })]),
    visit.region(async () => {
      const { concepts, why_empty } = await visit.ask("concepts", { text, top: SHOWN });
      return [await visit.languageWarnings([text]), concepts.length ? conceptRows(concepts) : nothing(why_empty),
        concepts.length === SHOWN && el("p.aside", `These are the ${SHOWN} heaviest. “esa concepts --top” gives more.`)];
    }),
  ];
}
