// Figures, which are `[covered, total]`. They round as the terminal's do.
import { data } from "./data.js";
import { make, number } from "./dom.js";

/** Rounded down, so that nothing short of a target reads as meeting it. */
export function rate([covered, total]) {
  return total ? `${(Math.floor((covered * 1000) / total) / 10).toFixed(1)}%` : "n/a";
}

export function share(figure) {
  return figure?.[1] ? figure[0] / figure[1] : null;
}

export function counts(figure) {
  return figure.map(number).join("/");
}

export function meter(figure) {
  const element = make("span.meter", {});
  if (figure[1]) element.style.setProperty("--share", `${100 * share(figure)}%`);
  else element.classList.add("empty");
  return element;
}

export function shownFigure(figure, hasMeter = true) {
  if (!figure) return make("span.faint", {}, "–");
  return make(
    "span.figure",
    {},
    hasMeter && meter(figure),
    make("b", {}, rate(figure)),
    " ",
    make("small", {}, counts(figure)),
  );
}

/** In tenths of a point, rounded away from zero, so that a small drop never reads as none. */
export function difference(now, before) {
  if (!now?.[1] || !before?.[1]) return null;
  const gain = BigInt(now[0]) * BigInt(before[1]) - BigInt(before[0]) * BigInt(now[1]);
  const scale = BigInt(now[1]) * BigInt(before[1]);
  const tenths = Number(((gain < 0n ? -gain : gain) * 1000n + scale - 1n) / scale);
  return gain < 0n ? -tenths : tenths;
}

export function shownDelta(now, before) {
  const tenths = difference(now, before);
  if (!tenths) return null;
  const text = `${tenths > 0 ? "+" : "−"}${(Math.abs(tenths) / 10).toFixed(1)}`;
  return make(`span.delta.${tenths > 0 ? "good" : "bad"}`, { title: `From ${rate(before)} (${counts(before)})` }, text);
}

/** The first of `cells` that counts anything, and the others that miss anything, each by its name. */
export function namedFigures(cells, suffix = "") {
  const named = data.metrics.map(({ heading }, at) => [`${heading}${suffix} `, cells?.[at]]);
  const counting = named.filter(([, figure]) => figure?.[1]);
  const telling = counting.filter(([, figure], at) => at === 0 || figure[0] < figure[1]);
  return telling.map(([name, figure], at) => make("span", {}, name, shownFigure(figure, at === 0)));
}
