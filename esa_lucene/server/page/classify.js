import { bar, el, entitle, line, nothing, rows } from "./dom.js";
import { field, form } from "./forms.js";
import { Problem } from "./problems.js";

export const title = "Classify";
export const heading = "Which label fits each text?";

const UNSURE = 0.8;
const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

/** On one line, commas part the labels, but not the words of a description. */
function labelLines(labels) {
  const all = lines(labels);
  if (all.length !== 1) return all;
  const described = all[0].split(/[,;](?=[^,;=]*=)/);
  return lines(described.flatMap((part) => (part.includes("=") ? part : part.split(/[,;，、]/))).join("\n"));
}

function parsed(labels) {
  const found = new Map();
  for (const line of labelLines(labels)) {
    const [name, ...description] = line.split("=").map((part) => part.trim());
    if (found.has(name)) throw new Problem(`The label “${name}” is given twice. Join its descriptions.`, { field: "labels" });
    found.set(name, description.join("="));
  }
  return Object.fromEntries(found);
}

function examplesOf(text) {
  return lines(text).map((row) => {
    const at = row.indexOf("=");
    const [label, example] = [row.slice(0, Math.max(at, 0)).trim(), row.slice(at + 1).trim()];
    if (!label || !example) throw new Problem(`Write the example “${row}” as label = text.`, { field: "examples" });
    return { text: example, label };
  });
}

function result({ text, label, scores, reasons, confidence }) {
  const shown = el("p", { dir: "auto" }, text);
  if (label === null) return [el("h3", "No label"), shown, el("p.aside", "It fits none of the labels.")];
  const [, [second, score]] = Object.entries(scores).sort((a, b) => b[1] - a[1]);
  const because = reasons.length ? `Because of: ${reasons.join(", ")}. ` : "";
  const next = score > 0 && confidence < UNSURE ? `The next best is ${second}.` : "";
  return [
    line(label, `${Math.round(100 * confidence)}% confidence`),
    bar(confidence),
    shown,
    el("p.aside", because + next),
  ];
}

export function render(values, visit, { index: { example } }) {
  const { texts = `${example.a}\n${example.c}`, labels = example.labels.join("\n"), examples = "" } = values;
  entitle(title, values.texts);
  return [
    form("classify", "Classify", [
      field("Texts, one on each line", "texts", texts, { rows: 4, required: "" }),
      field("Labels, on lines or between commas: a name, or name = description", "labels", labels, { rows: 4 }),
      field("Examples, if any, one on each line: label = text", "examples", examples, { rows: 3 }),
    ]),
    visit.region(async () => {
      const asked = { texts: lines(texts), labels: parsed(labels), examples: examplesOf(examples) };
      if (!asked.texts.length) return nothing("Type a text to classify.");
      const { results } = await visit.ask("classify", asked);
      return [await visit.languageWarnings(asked.texts), rows(results, result)];
    }),
  ];
}
