// The series of some words, drawn by uPlot.

import { el, number } from "./dom.js";

const DAY = 86_400_000;
const DAYS = { day: 1, week: 7, month: 31, year: 366, decade: 3653 };
const [HEIGHT, SNAP_PIXELS, DRAG_PIXELS, PIXELS_A_DATE] = [300, 8, 10, 90];
const [SOLID_LINES, DASH] = [6, [7, 4]];
const percent = (share) => `${+(100 * share).toPrecision(2)}%`;
let library;

export function binName(date, bin) {
  return { month: date.slice(0, 7), year: date.slice(0, 4), decade: `${date.slice(0, 4)}s` }[bin] ?? date;
}

/** uPlot's small build is a classic script, which `import` cannot load. */
export function loadCharts() {
  const loaded = (node) => new Promise((onload, onerror) => document.head.append(Object.assign(node, { onload, onerror })));
  const files = () => [el("script", { src: "uPlot.iife.min.js" }), ...["uPlot.min.css", "chart.css"].map((href) => el("link", { rel: "stylesheet", href }))];
  return (library ??= Promise.all(files().map(loaded)).catch(() => {
    library = null;
    throw new Error("The chart did not load. Is the server still running?");
  }));
}

/** Times and labels of the finest round dates, no finer than a bin, of which at most so many fit. */
function roundDates(first, last, bin, most) {
  const [from, to] = [first, last].map((time) => new Date(time));
  const inRange = (times) => times.filter((time) => first <= time && time <= last);
  const months = (step) => {
    const [start, end] = [from, to].map((date) => Math.floor((12 * date.getUTCFullYear() + date.getUTCMonth()) / step));
    return Array.from({ length: end - start + 1 }, (_, at) => new Date(0).setUTCFullYear(0, (start + at) * step));
  };
  const days = (numbers) => months(1).flatMap((month) => numbers.map((day) => new Date(month).setUTCDate(day)));
  const everyDay = () => Array.from({ length: (last - first) / DAY + 1 }, (_, at) => (Math.ceil(first / DAY) + at) * DAY);
  const steps = [
    [1, everyDay], [5, () => days([1, 5, 10, 15, 20, 25])], [15, () => days([1, 15])],
    ...[1, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24_000].map((step) => [step * 30.44, () => months(step)]),
  ];
  const [size, times] = steps.find(([size]) => size >= 0.7 * DAYS[bin] && (last - first) / DAY / size <= most) ?? steps.at(-1);
  const parts = { year: "numeric", ...(size < 365 && { month: "short" }), ...(size < 30 && { day: "numeric" }) };
  const format = new Intl.DateTimeFormat("en-GB", { ...parts, timeZone: "UTC" });
  return new Map(inRange(times()).map((time) => [time, format.format(time).replace("Sept", "Sep")]));
}

/** uPlot's columns. A bin without documents is a gap in the line, not a zero. */
function columns(times, lines, bin) {
  const places = times.flatMap((time, at) => (at && time - times[at - 1] > DAYS[bin] * DAY ? [null, at] : [at]));
  const xs = places.map((at, place) => times[at] ?? times[places[place - 1]] + DAY);
  return [xs, ...lines.map((line) => places.map((at) => line[at]?.share ?? null))];
}

/** A click or the slider calls `choose` with a point's number, and a drag `select` with two. */
export function chart(words, { bin, lines }, chosen, { choose, select, signal }) {
  const [points] = lines;
  const times = points.map((point) => Date.parse(point.date));
  const data = columns(times, lines, bin);
  const frame = el("div.chart", { role: "img", "aria-label": `The share of each ${bin} that has ${words.join(", ")}` });
  const [date, figures] = [el("b"), words.map(() => el("span.figure"))];
  const keys = words.map((word, at) => el(`button.key.line-${at}`, { type: "button", "aria-pressed": "true" }, el("span.sample"), word, " ", figures[at]));
  const slider = el("input", { type: "range", id: "point", min: 0, max: points.length - 1, value: chosen, "aria-label": `The ${bin} to read` });
  const colour = (node, property = "color") => () => getComputedStyle(node)[property];
  let plot, dates, dragged;

  const x = (at) => plot.valToPos(times[at], "x");
  const pointer = ({ clientX, clientY }) => {
    const { left, top } = plot.over.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const best = (places, cost) => places.reduce((found, at) => (cost(at) < cost(found) ? at : found));
  const nearest = (left) => best([...times.keys()], (at) => Math.abs(x(at) - left));

  /** The peak within a few pixels, of the line that is nearest the pointer; else the nearest point. */
  function snapped([left, top]) {
    const near = [...times.keys()].filter((at) => Math.abs(x(at) - left) <= SNAP_PIXELS);
    const peaks = lines.flatMap((line, place) => {
      if (!near.length || !plot.series[place + 1].show) return [];
      const at = best(near, (at) => -line[at].share);
      const isPeak = line[at].share > 0 && ![at - 1, at + 1].some((beside) => line[beside]?.share > line[at].share);
      return isPeak ? [{ at, distance: Math.abs(plot.valToPos(line[at].share, "y") - top) }] : [];
    });
    return peaks.length ? best(peaks, (peak) => peak.distance).at : nearest(left);
  }

  function pointAt(at) {
    plot?.setCursor({ left: x(at), top: 0 });
    date.textContent = binName(points[at].date, bin);
    lines.forEach((line, place) => (figures[place].textContent = `${percent(line[at].share)} (${number(line[at].count)})`));
  }

  function settleOn(at) {
    slider.value = chosen = at;
    slider.ariaValueText = binName(points[at].date, bin);
    pointAt(at);
  }

  function draw(width) {
    const axis = { stroke: colour(frame), font: "12px system-ui", grid: { stroke: colour(frame, "borderColor"), width: 1 }, ticks: { show: false } };
    const margin = DAYS[bin] * DAY * (points.length < 3 ? 1.1 : 0.4);
    const hasLonePoints = data[0].length > 1.05 * times.length || times.length < 40;
    plot = new uPlot({
      width, height: HEIGHT, legend: { show: false }, focus: { alpha: 0.15 }, padding: [10, 30, 0, 0],
      // Its own listeners know only the mouse, so the pointer's events below stand in for them.
      cursor: { y: false, points: { show: false }, bind: Object.fromEntries(["mousedown", "mouseup", "mousemove", "mouseenter", "mouseleave", "click", "dblclick"].map((name) => [name, () => null])) },
      scales: { x: { time: false, range: [times[0] - margin, times.at(-1) + margin] }, y: { range: (_, __, most) => [0, 1.05 * most || 0.01] } },
      axes: [
        { ...axis, size: 30, values: () => [...dates.values()], splits: (own, _, first, last) => [...(dates = roundDates(first, last, bin, Math.max(3, own.width / PIXELS_A_DATE))).keys()] },
        { ...axis, size: 48, values: (_, shares) => shares.map((share) => `${+(100 * share).toPrecision(3)}%`) },
      ],
      series: [{}, ...keys.map((key, at) => {
        const stroke = colour(key.firstChild);
        return { stroke, width: 1.8, dash: at < SOLID_LINES ? [] : DASH.map((length) => length * devicePixelRatio), points: { show: hasLonePoints, size: 5, fill: stroke } };
      })],
      hooks: { setSize: [() => queueMicrotask(() => pointAt(chosen))] },
    }, data, frame);
    const band = (left, width) => plot.setSelect({ left, width, top: 0, height: plot.over.clientHeight }, false);
    Object.assign(plot.over, {
      onpointerdown(event) {
        [dragged] = pointer(event);
        plot.over.setPointerCapture(event.pointerId);
      },
      onpointermove(event) {
        const [left] = pointer(event);
        pointAt(dragged == null ? snapped(pointer(event)) : nearest(left));
        if (dragged != null) band(Math.min(dragged, left), Math.abs(dragged - left));
      },
      onpointerup(event) {
        if (dragged == null) return;
        const ends = [dragged, pointer(event)[0]].sort((a, b) => a - b);
        plot.over.onpointercancel();
        if (ends[1] - ends[0] >= DRAG_PIXELS) return select(...ends.map(nearest));
        settleOn(snapped(pointer(event)));
        choose(chosen);
      },
      onpointercancel() {
        dragged = null;
        band(0, 0);
      },
      onpointerleave: () => pointAt(chosen),
    });
    frame.plot = plot;
  }

  keys.forEach((key, at) => {
    key.onpointerenter = key.onfocus = () => plot.setSeries(at + 1, { focus: true });
    key.onpointerleave = key.onblur = () => plot.setSeries(null, { focus: true });
    key.onclick = () => {
      const show = key.ariaPressed !== "true";
      key.ariaPressed = show;
      plot.setSeries(at + 1, { show });
      plot.setSeries(show ? at + 1 : null, { focus: true });
    };
  });
  slider.oninput = () => settleOn(+slider.value);
  slider.onchange = () => choose(chosen);
  const resizing = new ResizeObserver(([{ contentRect: { width } }]) => width && (plot ? plot.setSize({ width, height: HEIGHT }) : draw(width)));
  resizing.observe(frame);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot?.redraw(), { signal });
  signal.addEventListener("abort", () => {
    resizing.disconnect();
    plot?.destroy();
  });
  settleOn(chosen);
  return el("div.card", frame, slider, el("div.legend", date, keys),
    el("p.aside", `Click a ${bin}, or move the slider, to read it. Drag across the chart to select a period.`,
      words.length > 1 && " Point at a word to bring out its line, or click it to hide that."));
}
