// A treemap of one directory: where the code is, and how much of it is uncovered.
import { addressOf, parameter } from "../address.js";
import { counted, joined, make, number, unseenHeading } from "../dom.js";
import { counts, rate, share } from "../figure.js";
import { directoriesTo, innermost, nameWithin } from "../tree.js";

const MOST_TILES = 120;
// How much wider than high the map is, roughly.
const ASPECT = 2.2;

function sizeOf(node) {
  return node.now[0]?.[1] ?? 0;
}

/** Halves the nodes by size and cuts the longer side, which keeps the tiles close to square. */
function layOut(nodes, x, y, width, height) {
  if (nodes.length < 2) return nodes.map((node) => ({ node, x, y, width, height }));
  const total = nodes.reduce((sum, node) => sum + sizeOf(node), 0);
  let [count, size] = [1, sizeOf(nodes[0])];
  while (count < nodes.length - 1 && size + sizeOf(nodes[count]) / 2 < total / 2) size += sizeOf(nodes[count++]);
  const [part, first, rest] = [size / total, nodes.slice(0, count), nodes.slice(count)];
  if (width * ASPECT > height) {
    const cut = width * part;
    return [...layOut(first, x, y, cut, height), ...layOut(rest, x + cut, y, width - cut, height)];
  }
  const cut = height * part;
  return [...layOut(first, x, y, width, cut), ...layOut(rest, x, y + cut, width, height - cut)];
}

/** Largest first. A directory that would fill most of the map gives way to its contents. */
function nodesToDraw(directory) {
  let nodes = directory.children;
  for (;;) {
    nodes = nodes.filter(sizeOf).sort((a, b) => sizeOf(b) - sizeOf(a));
    if (!nodes[0]?.children || sizeOf(nodes[0]) * 3 <= sizeOf(directory) * 2) return nodes.map(innermost);
    nodes = [...nodes[0].children, ...nodes.slice(1)];
  }
}

function tile(directory, { node, x, y, width, height }) {
  const [name, figure] = [nameWithin(directory, node), node.now[0]];
  const href = addressOf(node.children ? "map" : "file", { path: node.path });
  // A small tile has room for only the start of each line, so the name goes before its directory.
  const cut = name.lastIndexOf("/", name.length - 2) + 1;
  const label = `${name.slice(cut)}\n${rate(figure)}\n${name.slice(0, cut)}`;
  const link = make("a", { href, title: `${name} ${rate(figure)} (${counts(figure)})` }, label);
  link.style.cssText = `left:${x}%;top:${y}%;width:${width}%;height:${height}%;--share:${100 * share(figure)}%`;
  return link;
}

export function mapView() {
  const chain = directoriesTo(parameter("path"));
  const directory = chain.at(-1);
  const crumbs = chain.map((own, at) =>
    make("a", { href: addressOf("map", { path: own.path }) }, at ? nameWithin(chain[at - 1], own) : "All files"),
  );
  const nodes = nodesToDraw(directory);
  const tiles = layOut(nodes.slice(0, MOST_TILES), 0, 0, 100, 100).map((own) => tile(directory, own));
  const cut =
    nodes.length > tiles.length &&
    ` The ${counted(tiles.length, "largest tile")} of ${number(nodes.length)} are drawn.`;
  return [
    unseenHeading("Map"),
    make("nav.crumbs", { ariaLabel: "Directory" }, joined(crumbs, " › ")),
    make("div.treemap", {}, tiles),
    make("p.faint", {}, "A tile's area is its size, and the striped share is uncovered.", cut),
  ];
}
