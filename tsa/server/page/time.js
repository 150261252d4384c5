import { binName, chart, loadCharts } from "./chart.js";
import { count, el, entitle, line, marked, nothing, number, rows } from "./dom.js";
import { field, form, within } from "./forms.js";
import { address, amend, go } from "./navigation.js";
import { Problem } from "./problems.js";

export const title = "Time";
export const heading = "When was it written about?";

const [MOST_WORDS, PASSAGES, MORE_PASSAGES, MOST_PASSAGES, ROWS, MOST_ROWS] = [12, 4, 8, 196, 10, 40];
const typed = (phrase) => phrase.replaceAll(",", "");
const passage = (each) => [el("p.aside", each.date), marked(each.text, each.marks)];

function lastDay(date, bin) {
  const day = new Date(date);
  day.setUTCMonth(day.getUTCMonth() + ({ month: 1, year: 12, decade: 120 }[bin] ?? 0), day.getUTCDate() + ({ day: 0, week: 6 }[bin] ?? -1));
  return day.toISOString().slice(0, 10);
}

/** Where a word stands highest, allowing for bins that have few documents. */
function peakOf(points) {
  const weight = (point) => point.share * Math.sqrt(point.total);
  return points.reduce((best, point, at) => (weight(point) > weight(points[best]) ? at : best), 0);
}

class Panels {
  constructor(visit, model, state) {
    Object.assign(this, { visit, model, state });
    this.period = { start: state.from || null, end: state.to || null, bin: state.bin || null };
  }

  link(text, changes) {
    return el("a", { href: address("time", { ...this.state, ...changes }), dir: "auto" }, text);
  }

  panel(heading, make) {
    return el("section", el("h2", { dir: "auto" }, heading), this.visit.region(make));
  }

  counted(value) {
    return count(value, this.model.ngrams ? "time" : "document");
  }

  /** A bin that the period cuts is read only within that. `shown` counts those asked for before. */
  passages(text, place, { bin, lines, first, last }, at, shown) {
    const points = lines[place];
    const { date, count: documents } = points[at];
    const span = { start: [first, date].sort()[1], end: [last, lastDay(date, bin)].sort()[0] };
    const ask = (offset, top) => this.visit.ask("passages", { text, top, offset, ...span });
    return this.panel(`“${text}” in ${binName(date, bin)}`, async () => {
      const pages = [ask(0, PASSAGES)];
      for (let offset = PASSAGES; offset < shown; offset += MORE_PASSAGES) pages.push(ask(offset, MORE_PASSAGES));
      const found = (await Promise.all(pages)).flat();
      if (!found.length) return nothing("No document has it then.");
      const load = async (offset) => {
        const next = await ask(offset, MORE_PASSAGES);
        const isLast = next.length < MORE_PASSAGES || offset + next.length >= Math.min(documents, MOST_PASSAGES);
        return { rows: next.map((each) => el("li", passage(each))), isLast };
      };
      const list = rows(found, passage);
      const hasMore = found.length >= shown && found.length < Math.min(documents, MOST_PASSAGES);
      return [list, hasMore && el("div.actions", this.visit.more("More passages", list, load, (total) => amend("time", { [`shown${place}`]: total })))];
    });
  }

  names(word, titles) {
    const compared = (title) => ({ words: `${typed(word)}, ${typed(title.replace(/ \(.*\)$/, ""))}` });
    return titles.length > 0 && el("p", "With ", titles.map((title, at) => [at > 0 && "; ", this.link(title, compared(title))]));
  }

  dates({ phrase, start, end }) {
    const bin = this.state.bin || this.model.bin;
    const [first, last] = [start, end].map((date) => binName(date, bin === "decade" ? "year" : bin));
    const text = [el("span.figure", first), first !== last && [" to ", el("span.figure", last)]];
    return this.link(text, { words: typed(phrase), from: first, to: last });
  }

  size({ count, expected }) {
    return `${this.counted(count)}, where ${expected < 0.5 ? "none" : number(Math.round(expected))} would be usual.`;
  }

  ownBursts(text) {
    return this.panel(`When “${text}” burst`, async () => {
      const found = await this.visit.ask("bursts", { text, top: 4, ...this.period });
      return found.length ? rows(found, (row) => [
        el("h3", this.dates(row)),
        el("p.aside", this.size(row)),
        this.names(text, row.also),
        row.passages.map((each) => el("blockquote", passage(each))),
      ]) : nothing("It never stands out more than chance would have it.");
    });
  }

  related(text) {
    const when = ({ lag, bin }) => (lag ? `${count(Math.abs(lag), bin)} ${lag > 0 ? "later" : "earlier"}` : "With no clear lag");
    const shared = (row) => (this.model.ngrams ? "" : ` ${this.counted(row.together)} with the word, and ${number(row.count)} apart from it.`);
    return this.panel(`What moves with “${text}”`, async () => {
      const found = await this.visit.ask("related", { text, top: ROWS, ...this.period }).catch((error) => {
        if (error.field !== "text") throw error;
        return error.message.replace("text: ", "");
      });
      if (!Array.isArray(found)) return nothing(found);
      return found.length ? rows(found, (row) => [
        line(this.link(row.title, { words: `${text}, ${typed(row.phrase)}` }), row.score.toFixed(2)),
        el("p.aside", `${when(row)}, most around ${binName(row.peak, row.bin)}.${shared(row)}`),
        this.names(text, row.also),
      ]) : nothing("Nothing both rises with it and belongs with it.");
    });
  }

  /** `shown` counts the rows that were asked for before. */
  bursts(heading, shown) {
    const ask = (top) => this.visit.ask("bursts", { top, ...this.period });
    const row = (burst) => [
      el("h3", this.link(burst.title, { words: typed(burst.phrase) })),
      el("p.aside", this.dates(burst), `: ${this.size(burst)}`),
      this.names(burst.phrase, burst.also),
    ];
    const load = async (offset) => {
      const found = await ask(offset + ROWS);
      const isCut = found.length >= MOST_ROWS;
      const rest = isCut && `The list stops after ${MOST_ROWS} rows. Choose a shorter period for more.`;
      return { rows: found.slice(offset).map((burst) => el("li", row(burst))), isLast: isCut || found.length < offset + ROWS, rest };
    };
    return this.panel(heading, async () => {
      const top = within(shown, ROWS, MOST_ROWS);
      const found = await ask(top);
      if (!found.length) return nothing("Nothing stands out more than chance would have it.");
      const list = rows(found, row);
      return [list, found.length === top && top < MOST_ROWS && el("div.actions", this.visit.more("More events", list, load, (total) => amend("time", { rows: total })))];
    });
  }
}

export function render(values, visit, { model }) {
  const { words: given = model.example.join(", "), from = "", to = "" } = values;
  const bin = model.bins.includes(values.bin) ? values.bin : "";
  const words = [...new Set(given.split(",").map((word) => word.trim()).filter(Boolean))];
  const state = { words: given, from: from.trim(), to: to.trim(), bin };
  const panels = new Panels(visit, model, state);
  if ("words" in values) entitle(title, words.join(", "));

  async function answer() {
    const whole = (from || to) && el("p", panels.link("Back to the whole span", { from: "", to: "" }));
    if (!words.length) return [whole, panels.bursts("What stood out in the period", values.rows)];
    if (words.length > MOST_WORDS) throw new Problem(`The chart takes ${MOST_WORDS} words or phrases, not ${words.length}.`, { field: "texts" });
    const [series] = await Promise.all([visit.ask("series", { texts: words, ...panels.period }), loadCharts()]);
    const found = words.filter((_, place) => series.lines[place].some((point) => point.count));
    const absent = words.filter((word) => !found.includes(word)).map((word) => `“${word}”`);
    const missing = absent.length > 0 && nothing(`No document of the period has ${absent.join(" or ")}.`);
    if (!found.length) return [missing, whole];
    const points = series.lines[words.indexOf(found[0])];
    const asked = points.findIndex((point) => point.date === values.at);
    const chosen = asked < 0 ? peakOf(points) : asked;
    const passages = el("div.columns.passages");
    const read = (at, earlier) => passages.replaceChildren(...found.map((word) => {
      const place = words.indexOf(word);
      return panels.passages(word, place, series, at, within(earlier[`shown${place}`], PASSAGES, MOST_PASSAGES));
    }));

    function choose(at) {
      amend("time", { at: points[at].date, ...Object.fromEntries(words.map((_, place) => [`shown${place}`, null])) });
      // Shorter passages must not pull the page from under the reader.
      passages.style.minHeight = `${Math.min(passages.offsetHeight, innerHeight)}px`;
      if (!model.ngrams) read(at, {});
    }

    function select(first, last) {
      const ends = { from: first ? binName(points[first].date, series.bin) : from, to: last < points.length - 1 ? binName(lastDay(points[last].date, series.bin), series.bin === "decade" ? "year" : series.bin) : to };
      go(address("time", { ...state, ...ends }));
    }

    if (!model.ngrams) read(chosen, values);
    return [
      missing,
      chart(words, series, chosen, { choose, select, signal: visit.signal }),
      whole,
      passages,
      el("div.columns", panels.ownBursts(found[0]), panels.related(found[0]), panels.bursts("What else stood out in the period", values.rows)),
    ];
  }

  return [
    form("time", "Show", [
      field("Words or phrases, between commas; a | b is one line", "words", given, { placeholder: "None, for the period's main events", asked: "texts" }),
      field("From", "from", from, { small: true, placeholder: model.first, asked: "start" }),
      field("To", "to", to, { small: true, placeholder: model.last, asked: "end" }),
      field("By", "bin", bin, { small: true, options: ["", ...model.bins].map((value) => [value, value || "auto"]) }),
    ]),
    visit.region(answer),
  ];
}
