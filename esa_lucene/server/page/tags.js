import { article, el, entitle, line, marked, nothing, rows, wholeSentences } from "./dom.js";
import { field, form } from "./forms.js";

export const title = "Tags";
export const heading = "What does a text name, and what is it about?";

const LONGEST_SHOWN = 20000;

/** `tags` are those that the server gave for `text`. */
export function tagRows(tags, text) {
  if (!tags.length) return nothing("No article fits this text well enough to be its tag.");
  const letters = [...text];
  return rows(tags, ({ title, url, score, mentions, abstract, has_article }) => {
    const written = new Set(mentions.map(([start, end]) => `“${letters.slice(start, end).join("")}”`));
    return [
      line(article({ title, url }), `${Math.round(100 * score)}% confidence`),
      el("p.aside", { dir: "auto" }, el("b", written.size ? `Named as ${[...written].slice(0, 3).join(", ")}. ` : "A subject that the text does not name. "), has_article ? wholeSentences(abstract) : "The index has no article on it."),
    ];
  });
}

function places(tags) {
  const all = tags.flatMap((tag) => tag.mentions).sort((a, b) => a[0] - b[0]);
  let reached = 0;
  return all.filter(([start, end]) => start >= reached && (reached = end));
}

export function render(values, visit, { index }) {
  const { text = index.example.a } = values;
  entitle(title, values.text);
  return [
    form("tags", "Find tags", [field("Text", "text", text, { rows: 3, required: "", asked: "texts" })]),
    visit.region(async () => {
      const [tags] = await visit.ask("tag", { texts: [text], top: 10 });
      const marks = places(tags);
      return [await visit.languageWarnings([text]), marks.length > 0 && text.length <= LONGEST_SHOWN && el("div.card", marked(text, marks)), tagRows(tags, text)];
    }),
  ];
}
