// The chart of the first metric over the stored commits, which ends with this run.
import { data } from "./data.js";
import { counted, make } from "./dom.js";
import { rate, share } from "./figure.js";

// A smaller movement doesn't fill the height, or noise would look like a collapse.
const LEAST_RANGE = 0.01;

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function chart(points, label) {
  const shares = points.map((point) => share(point.figure));
  const [lowest, highest] = [Math.min(...shares), Math.max(...shares)];
  const range = Math.max(highest - lowest, LEAST_RANGE);
  const x = (at) => `${2 + (96 * at) / (points.length - 1)}%`;
  const y = (at) => `${50 - (80 * (shares[at] - (lowest + highest) / 2)) / range}%`;
  const lines = points.slice(1).map((_, at) => shape("line", { x1: x(at), y1: y(at), x2: x(at + 1), y2: y(at + 1) }));
  const dots = points.map(({ name, figure }, at) =>
    shape("circle", { cx: x(at), cy: y(at), r: 3 }, shape("title", {}, `${name}: ${rate(figure)}`)),
  );
  return shape("svg", { role: "img", "aria-label": label }, ...lines, ...dots);
}

export function trendCard() {
  const stored = data.trend.map(({ commit, date, figures }) => {
    const day = date.split("T")[0];
    return { day, name: `${commit.slice(0, 7)}, ${day}`, figure: figures[0] };
  });
  const points = stored.filter((point) => point.figure?.[1]);
  if (!points.length || !data.totals[0]?.[1]) return null;
  const title = `${data.metrics[0].heading} over ${counted(points.length, "earlier commit")}`;
  const [start, end] = [`${rate(points[0].figure)} on ${points[0].day}`, `${rate(data.totals[0])} now`];
  points.push({ name: "This run", figure: data.totals[0] });
  return make(
    "div.card.trend",
    {},
    make("span.faint", {}, title),
    chart(points, `${title}: from ${start} to ${end}`),
    make("small", {}, make("span", {}, start), make("span", {}, end)),
  );
}
