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
  if (label === null) return [el("h3", "No label"), shown, el("p.aside", confidence ? `The best label has only ${Math.round(100 * confidence)}% confidence.` : "It fits none of the labels.")];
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

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: reject, onload: () => resolve(reader.result.replace(/^.*,/, "")) });
    reader.readAsDataURL(file);
  });
}

/** It takes the labels as they stand in the form now, and the typed texts unless a file is chosen. */
function fileSection(visit) {
  const input = el("input", { type: "file", id: "file", "data-asked": "content", "data-called": "The file" });
  const typed = (name) => document.getElementById(name).value;
  const body = async () => {
    const table = ["text", ...lines(typed("texts")).map((text) => `"${text.replaceAll('"', '""')}"`)].join("\n");
    const file = input.files[0] ?? new File([table], "texts.csv");
    const asked = { ...labelling(typed("labels"), typed("examples"), typed("least")), columns: typed("columns") || null };
    return { ...asked, name: file.name, content: await base64(file) };
  };
  return el("section.card", el("h2", "As a table"),
    el("p.aside", "You get every row and column of a file, or the texts above, with their labels."),
    el("div.actions", el("label", "A file, if any", input), field("Its column of texts, if that is unclear", "columns", "", { placeholder: "text=COLUMN" }),
      visit.download("labels.csv", "classify/csv", body)));
}

const labelling = (labels, examples, least) => ({ labels: parsed(labels), examples: examplesOf(examples), min_confidence: +least || 0 });

export function render(values, visit, { index: { example } }) {
  const { texts = `${example.a}\n${example.c}`, labels = example.labels.join("\n"), examples = "", least = "" } = values;
  entitle(title, values.texts);
  return [
    form("classify", "Classify", [
      field("Texts, one on each line", "texts", texts, { rows: 4, required: "" }),
      field("Labels, on lines or between commas: a name, or name = description", "labels", labels, { rows: 4 }),
      field("Examples, if any, one on each line: label = text", "examples", examples, { rows: 3 }),
      field("Least confidence", "least", least, { type: "number", min: 0, max: 1, step: "any", small: true, asked: "min_confidence" }),
    ]),
    visit.region(async () => {
      const asked = { texts: lines(texts), ...labelling(labels, examples, least) };
      if (!asked.texts.length) return nothing("Type a text to classify.");
      const { results, added_labels: added } = await visit.ask("classify", asked);
      const typos = added.length > 0 && nothing(`Only the examples have “${added.join("”, “")}”. If that is a typo, mend it.`);
      return [await visit.languageWarnings(asked.texts), typos, rows(results, result)];
    }),
    fileSection(visit),
  ];
}
