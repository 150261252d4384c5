import { article, el, entitle, line, marked, nothing, rows, wholeSentences } from "./dom.js";
import { field, form } from "./forms.js";

export const title = "Tags";
export const heading = "What does a text name, and what is it about?";

export const MOST_TAGS = 1000;
const [LONGEST_SHOWN, TAGS_AT_FIRST] = [20000, 10];

/** `tags` are those that the server gave for `text`. */
export function tagRows(tags, text) {
  if (!tags.length) return nothing("No article fits this text well enough to be its tag.");
  const letters = [...text];
  const row = ({ title, url, score, mentions, abstract, has_article }) => {
    const written = new Set(mentions.map(([start, end]) => `“${letters.slice(start, end).join("")}”`));
    return [
      line(article({ title, url }), `${Math.round(100 * score)}% confidence`),
      el("p.aside", { dir: "auto" }, el("b", written.size ? `Named as ${[...written].slice(0, 3).join(", ")}. ` : "A subject that the text does not name. "), has_article ? wholeSentences(abstract) : "The index has no article on it."),
    ];
  };
  const rest = tags.slice(TAGS_AT_FIRST);
  return [rows(tags.slice(0, TAGS_AT_FIRST), row), rest.length > 0 && el("details", el("summary", `More tags (${rest.length})`), rows(rest, row))];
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
      const [tags] = await visit.ask("tag", { texts: [text], top: MOST_TAGS });
      const marks = places(tags);
      return [await visit.languageWarnings([text]), marks.length > 0 && text.length <= LONGEST_SHOWN && el("div.card", marked(text, marks)), tagRows(tags, text)];
    }),
  ];
}
