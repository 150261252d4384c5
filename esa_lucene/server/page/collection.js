import { bar, count, el, entitle, line, marked, nothing, number, rows, shortened } from "./dom.js";
import { field, form, within } from "./forms.js";
import { address, amend } from "./navigation.js";
import { MOST_TAGS, tagRows } from "./tags.js";

export const title = "Collection";
export const heading = "Your documents";

const [HITS, ROWS, MOST_ROWS, FIELDS_SHOWN] = [10, 20, 1000, 8];
const link = (values, text, attributes = {}) => el("a", { href: address("collection", values), ...attributes }, text);
const conditions = (where = "") => where.split(";").map((part) => part.trim()).filter(Boolean);

function query(values, where) {
  const given = Object.entries(values).filter(([, value]) => value);
  return new URLSearchParams([...given, ...conditions(where).map((condition) => ["where", condition])]);
}

/** One showing of a part of the view. `kept` are the values that every link carries along. */
class Part {
  constructor(values, visit, collection) {
    const { q, where, least, clusters, threshold, by } = values;
    Object.assign(this, { values, visit, collection, kept: { q, where, least, clusters, threshold, by } });
  }

  link(changes, text, attributes) {
    return link({ ...this.kept, ...changes }, text, attributes);
  }

  documentLink({ id }, text) {
    return this.link({ id }, text, { dir: "auto" });
  }

  /** A form with the filter, if there is any field to filter by. */
  form(show, action, fields) {
    const all = this.collection.fields;
    const some = all.find(({ values }) => values.length);
    const dated = all.find(({ kind }) => kind === "date");
    const placeholder = [some && `${some.name}=${some.values[0]}`, dated && `${dated.name}>=2020`].filter(Boolean).join("; ");
    const filter = (all.length > 0 || this.values.where) && field("Filter, with ; between conditions", "where", this.values.where, { placeholder, "data-limits": "yes" });
    const described = ({ name, kind, values }) => el("li", { dir: "auto" }, el("b", name), `: ${values.length ? values.map((value) => shortened(value, 40)).join(", ") : kind}`);
    return [
      form("collection", action, [fields, filter], (sent) => ({ ...this.kept, show, ...sent })),
      all.length > 0 && el("details.aside", el("summary", "Fields to filter by"), el("ul", all.map(described))),
    ];
  }

  /** For a list that has no form above it. */
  applied() {
    const { where, ...others } = this.values;
    return conditions(where).length > 0 && el("p.aside.filter", { dir: "auto" }, `Only documents with ${conditions(where).join(" and ")}. `,
      link("cluster" in others ? { show: "clusters" } : others, "Remove the filter"));
  }

  /** A list that "More" lengthens, and that has the same length after Back. `load(offset, limit)`
   * gives `{items, total}`, and `row` shows an item. */
  async growing(label, step, load, row) {
    const first = await load(0, within(this.values.shown, step, MOST_ROWS));
    const list = rows(first.items, row);
    const isLast = (shown, { total }) => shown >= Math.min(total, MOST_ROWS);
    const next = async (shown) => {
      const found = await load(shown, Math.min(step, MOST_ROWS - shown));
      const now = shown + found.items.length;
      return { rows: found.items.map((item) => el("li", row(item))), isLast: isLast(now, found), rest: stops(now) };
    };
    const stops = (shown) => shown >= MOST_ROWS && `The page shows the first ${number(MOST_ROWS)}. The command has no such limit.`;
    const more = isLast(first.items.length, first)
      ? stops(first.items.length) && el("p.aside", stops(MOST_ROWS))
      : this.visit.more(label, list, next, (shown) => amend("collection", { shown }));
    return { ...first, list, more };
  }

  hit(hit) {
    const isWhole = hit.passage === hit.heading || (hit.heading.endsWith("…") && hit.passage.startsWith(hit.heading.slice(0, -1)));
    const passage = marked(hit.passage, hit.marks);
    return [
      line(this.documentLink(hit, isWhole ? [...passage.childNodes] : hit.heading), hit.score.toFixed(3)),
      !isWhole && passage,
      el("p.aside", `Relatedness: ${hit.relatedness.toFixed(2)}. `, hit.words.length ? `Words: ${hit.words.slice(0, 8).join(", ")}.` : "Shares no word.",
        hit.concepts.length > 0 && ` Concepts: ${hit.concepts.join("; ")}.`),
      fieldLine(hit.fields),
    ];
  }

  summary(found) {
    const rest = found.opening.startsWith(found.heading) ? found.opening.slice(found.heading.length) : found.opening;
    return [el("h3", this.documentLink(found, found.heading)), !found.heading.endsWith("…") && el("p.aside", { dir: "auto" }, rest)];
  }

  search() {
    const { q = this.collection.example, where, least } = this.values;
    const asked = { query: q, where: conditions(where), min_relatedness: +least || 0 };
    const load = async (offset, limit) => {
      const found = await this.visit.ask("search", { ...asked, top: Math.min(offset + limit + 1, MOST_ROWS) });
      return { ...found, items: headed(found).slice(offset, offset + limit), total: found.hits.length };
    };
    entitle("Search", this.values.q);
    return [
      this.form("search", "Search", [
        field("Query", "q", q, { type: "search", required: "", asked: "query" }),
        field("Least relatedness", "least", least, { type: "number", min: 0, max: 1, step: "any", small: true, asked: "min_relatedness", "data-limits": "yes" }),
      ]),
      this.visit.region(async () => {
        const { items, list, more, are_weak, why_empty } = await this.growing("More hits", HITS, load, (hit) => this.hit(hit));
        const warnings = await this.visit.languageWarnings([q]);
        if (!items.length) return warnings.length ? warnings : nothing(why_empty);
        const corrected = Object.entries(items[0].corrections).map(([typo, meant]) => `“${meant}” in place of “${typo}”`);
        return [
          warnings,
          corrected.length > 0 && el("p.corrected", { dir: "auto" }, `Searched for ${corrected.join(" and ")}.`),
          are_weak && nothing("These hits are weak: most likely none of them answers your query."),
          list,
          el("div.actions", more, this.visit.download("hits.csv", "search/csv", () => ({ ...asked, top: list.children.length }))),
        ];
      }),
    ];
  }

  document() {
    const { id, where } = this.values;
    const neighbours = async () => {
      const found = await this.visit.ask("like", { id, top: 5, where: conditions(where) });
      return found.hits.length ? rows(headed(found), (hit) => this.hit(hit)) : nothing(found.why_empty);
    };
    return this.visit.region(async () => {
      const found = await this.visit.ask(`document?${new URLSearchParams({ id, top: MOST_TAGS })}`);
      entitle("Document", found.heading);
      return [
        el("article.card.document", { tabindex: 0 }, found.heading === found.title && el("h2", { dir: "auto" }, found.heading),
          el("p.aside", id), fieldLine(found.fields, Infinity), el("p.text", { dir: "auto" }, found.text)),
        el("div.columns",
          el("section", el("h2", "Tags"), tagRows(found.tags, `${found.title}\n${found.text}`)),
          el("section", el("h2", "More like this"), this.applied(), this.visit.region(neighbours))),
      ];
    });
  }

  clusters() {
    const { clusters, where } = this.values;
    const asked = query({ clusters }, where);
    entitle("Clusters");
    return [
      this.form("clusters", "Cluster", [field("How many", "clusters", clusters, { type: "number", min: 1, max: 1000, placeholder: "Chosen", small: true })]),
      this.visit.region(async () => {
        const found = await this.visit.ask(`clusters?${asked}`);
        const largest = Math.max(...found.map(({ size }) => size));
        return [
          !clusters && el("p.aside", `The documents fall into ${count(found.length, "group")}. Type a number for more or fewer.`),
          rows(found, (cluster) => [
            el("h3", this.link({ cluster: cluster.number }, cluster.name, { dir: "auto" })),
            bar(cluster.size / largest),
            el("p.aside", el("b", count(cluster.size, "document")), ", such as ",
              cluster.typical.map((each, at) => [at > 0 && " · ", this.documentLink(each, shortened(each.heading, 70))])),
          ]),
          el("div.actions", this.visit.download("clusters.csv", `clusters/csv?${asked}`)),
        ];
      }, "Finding the clusters. For a large collection this takes half a minute, once…"),
    ];
  }

  members() {
    const { clusters, cluster, where } = this.values;
    const load = async (offset, limit) => {
      const found = await this.visit.ask(`clusters/documents?${query({ number: cluster, clusters, offset, limit }, where)}`);
      return { name: found.name, items: found.documents, total: found.size };
    };
    return this.visit.region(async () => {
      const { name, total, list, more } = await this.growing("More documents", ROWS, load, (each) => this.summary(each));
      entitle("Cluster", name);
      return [el("h2", { dir: "auto" }, name), el("p.aside", `${count(total, "document")}, the most typical first.`), this.applied(), list, el("div.actions", more)];
    });
  }

  duplicates() {
    const { threshold, where } = this.values;
    const load = async (offset, limit) => {
      const found = await this.visit.ask(`duplicates?${query({ threshold, offset, limit }, where)}`);
      return { items: found.duplicates, total: found.total };
    };
    const row = ({ documents, size, score, is_copy, has_conflict, difference_lines }) => [
      line(is_copy ? `${number(size)} copies of one text` : has_conflict ? "Two that are alike, but conflict" : "Two that say much the same", is_copy ? "" : score.toFixed(2)),
      documents.slice(0, is_copy ? 1 : 2).map((each) => el("blockquote", this.summary(each),
        el("p.aside", { dir: "auto" }, `${each.id} · ${count(each.characters, "character")}`), fieldLine(each.fields))),
      is_copy && el("p.aside", "Also as ", documents.slice(1).map((each, at) => [at > 0 && ", ", this.documentLink(each, each.id)]),
        size > documents.length && ` and ${number(size - documents.length)} more`, "."),
      difference_lines.length > 0 && el("ul.differences", difference_lines.map((text) => el("li", { dir: "auto" }, text))),
    ];
    const least = { type: "number", min: 0.01, max: 1, step: "any", placeholder: this.collection.threshold, small: true };
    entitle("Duplicates");
    return [
      this.form("duplicates", "Find duplicates", [field("Least score", "threshold", threshold, least)]),
      this.visit.region(async () => {
        const { total, list, more } = await this.growing("More duplicates", ROWS, load, row);
        if (!total) return nothing("No two documents say the same thing. A lower least score finds looser pairs.");
        const all = el("p.aside", `${count(total, "group")} of copies or of two that are alike.`);
        return [all, list, el("div.actions", more, this.visit.download("duplicates.csv", `duplicates/csv?${query({ threshold }, where)}`))];
      }, "Finding the duplicates. For a large collection this takes a minute, once…"),
    ];
  }

  overview() {
    const { by, clusters, where } = this.values;
    const asked = query({ by, clusters }, where);
    const units = ({ name, kind }) => [name, ...(kind === "date" ? ["month", "year", "decade", "century"].map((unit) => `${name}:${unit}`) : [])];
    const options = [["", "Nothing"], ...this.collection.fields.flatMap(units).map((value) => [value, value])];
    entitle("Overview");
    return [
      this.form("overview", "Show", [options.length > 1 && field("Compare by", "by", by, { options, small: true })]),
      this.visit.region(async () => {
        const view = el("div");
        // The server's template has escaped the texts.
        view.innerHTML = (await this.visit.ask(`overview/view?${asked}`)).html;
        return [view, el("div.actions", this.visit.download("overview.html", `overview/html?${asked}`))];
      }, "Making the overview. For a large collection this takes half a minute, once…"),
    ];
  }
}

const headed = ({ hits, headings }) => hits.map((hit, at) => ({ ...hit, heading: headings[at] }));

function fieldLine(fields, most = FIELDS_SHOWN) {
  const shown = Object.entries(fields).slice(0, most).map(([name, value]) => `${name}: ${shortened([value].flat().join(", "), 80)}`);
  return shown.length > 0 && el("p.aside.fields", { dir: "auto" }, shown.join(" · "));
}

export function render(values, visit, { collection }) {
  const tabs = { search: "Search", clusters: "Clusters", duplicates: "Duplicates", overview: "Overview" };
  const asked = Object.hasOwn(tabs, values.show) ? values.show : "clusters" in values ? "clusters" : "search";
  const shown = "id" in values ? "document" : "cluster" in values ? "members" : asked;
  const part = new Part(values, visit, collection);
  const tab = ([show, text]) => part.link({ show }, text, { id: `tab-${show}`, "aria-current": show === (shown === "members" ? "clusters" : shown) && "page" });
  return [el("nav", { "aria-label": "Collection" }, Object.entries(tabs).map(tab)), part[shown]()];
}
