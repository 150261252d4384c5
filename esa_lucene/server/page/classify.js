import { bar, el, field, form, nothing, rows } from "./dom.js";

export const title = "Classify";
export const heading = "Which label fits each text?";

const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

function parsed(labels) {
  const found = new Map();
  for (const line of lines(labels)) {
    const [name, ...description] = line.split("=").map((part) => part.trim());
    if (found.has(name)) throw new Error(`The label "${name}" is given twice. Join its descriptions.`);
    found.set(name, description.join("="));
  }
  return Object.fromEntries(found);
}

function result({ text, label, scores, reasons }) {
  const ranked = Object.entries(scores).sort((a, b) => b[1] - a[1]).slice(0, 5);
  return [
    el("h3", label ?? "No label"),
    el("p", { dir: "auto" }, text),
    label && el("div.scores", ranked.map(([name, score]) => [
      el("span", name), bar(score / ranked[0][1]), el("span.figure", score.toFixed(3)),
    ])),
    el("p.aside", label ? `Because of ${reasons.join("; ")}` : "It shares no concept with any label."),
  ];
}

export function render(values, visit, { index: { example } }) {
  const { texts = `${example.a}\n${example.c}`, labels = example.labels.join("\n") } = values;
  return [
    form("classify", "Classify", [
      field("Texts, one on each line", "texts", texts, { rows: 4, required: "" }),
      field("Labels, one on each line: a name, or name = description", "labels", labels, { rows: 4, required: "" }),
    ]),
    visit.region(async () => {
      const { results } = await visit.ask("classify", { texts: lines(texts), labels: parsed(labels) });
      return results.length ? rows(results, result) : nothing("Type a text to classify.");
    }),
  ];
}
