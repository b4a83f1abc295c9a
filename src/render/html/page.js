"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const $ = (id) => document.getElementById(id);
const PAGE = 200;
const MOST_TILES = 120;
const fileIndex = new Map(data.files.map(([path], index) => [path, index]));
const state = { tab: "files", directory: "", column: 0, order: 1, shown: PAGE };

// Strings become text nodes, so no name or source line is ever parsed as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child != null));
  return element;
}

const number = (value) => value.toLocaleString("en");
const rate = ([covered, total]) => (total ? `${(Math.floor((covered * 1000) / total) / 10).toFixed(1)}%` : "n/a");
const figure = (pair) => (pair ? [rate(pair), make("small", {}, ` ${pair.map(number).join("/")}`)] : ["–"]);
const sentence = (text) => text.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part));
const link = (file, line, label) =>
  data.sources[file] ? make("a", { href: `#${file}:${line || 0}` }, label) : make("span", {}, label);

function showVerdict() {
  const word = data.error ? "⚠ Could not decide" : data.passed ? "✓ Passed" : "✗ Failed";
  $("verdict").append(make("span", { className: data.passed ? "passed" : "error" }, word), data.error ? "" : `: ${data.outcome}`);
  if (data.error) $("verdict").after(make("p", { id: "reason" }, ...sentence(data.error)));
  $("explorer").hidden = !data.files.length;
  document.title = `${word} · Coverage`;
  const totals = data.metrics.map((name, at) => [name, data.totals[at]]);
  if (data.patch) totals.push(["Changed lines", [data.patch.covered, data.patch.total]]);
  for (const [name, pair] of totals) $("totals").append(make("div", {}, make("dt", {}, name), make("dd", {}, ...figure(pair))));
  for (const finding of data.findings) {
    const label = { error: "✗ Error", warning: "! Warning", waived: "– Waived" }[finding.severity];
    const item = make("li", {}, make("b", { className: finding.severity }, label), finding.rule && ` ${finding.rule}: `, ...sentence(finding.message));
    if (finding.reason) item.append(` (${finding.reason})`);
    const places = [finding, ...(finding.spans || []), ...(finding.next || [])].filter((place) => fileIndex.has(place.path));
    const lines = places.filter((place) => place.line);
    for (const { path, line } of (lines.length ? lines : places).slice(0, 5)) item.append(" · ", link(fileIndex.get(path), line, line ? `${path}:${line}` : path));
    $("findings").append(item);
  }
  const notes = data.commit ? [...data.notes, `Commit \`${data.commit}\`.`] : data.notes;
  $("notes").append(...notes.map((note) => make("li", {}, ...sentence(note))));
}

// Halves the tiles by weight and cuts the longer side, which keeps them close to square.
function layOut(tiles, x, y, width, height) {
  if (tiles.length < 2) return tiles.map((tile) => ({ ...tile, x, y, width, height }));
  const total = tiles.reduce((sum, tile) => sum + tile.pair[1], 0);
  let count = 0;
  let weight = 0;
  do weight += tiles[count++].pair[1];
  while (count < tiles.length - 1 && weight + tiles[count].pair[1] / 2 < total / 2);
  const [share, first, rest] = [weight / total, tiles.slice(0, count), tiles.slice(count)];
  return width * 3.5 > height
    ? [...layOut(first, x, y, width * share, height), ...layOut(rest, x + width * share, y, width * (1 - share), height)]
    : [...layOut(first, x, y, width, height * share), ...layOut(rest, x, y + height * share, width, height * (1 - share))];
}

function enter(directory) {
  Object.assign(state, { directory, shown: PAGE });
  showTreemap();
  showList();
  ($("treemap").firstChild || $("crumbs").lastChild).focus({ preventScroll: true });
}

// What lies directly in `directory + below`, named from `directory`.
function entriesOf(directory, below) {
  const prefix = directory + below;
  const entries = new Map();
  data.files.forEach(([path, [pair]], file) => {
    if (!path.startsWith(prefix) || !pair || !pair[1]) return;
    const name = below + path.slice(prefix.length).match(/^[^/]*\/?/)[0];
    const [covered, total] = entries.get(name)?.pair || [0, 0];
    entries.set(name, { name, file, pair: [covered + pair[0], total + pair[1]] });
  });
  return [...entries.values()];
}

// Largest first. A directory that would fill most of the map gives way to its contents.
function tilesOf(directory) {
  let tiles = entriesOf(directory, "");
  const total = tiles.reduce((sum, tile) => sum + tile.pair[1], 0);
  for (;;) {
    const [largest, ...rest] = tiles.sort((a, b) => b.pair[1] - a.pair[1]);
    if (!largest?.name.endsWith("/") || largest.pair[1] * 3 <= total * 2) return tiles;
    tiles = [...entriesOf(directory, largest.name), ...rest];
  }
}

function showTreemap() {
  const parts = state.directory.split("/").slice(0, -1);
  const crumb = (name, depth) => make("button", { onclick: () => enter(parts.slice(0, depth).map((part) => `${part}/`).join("")) }, name);
  $("crumbs").replaceChildren(crumb("All", 0), ...parts.flatMap((part, at) => ["/", crumb(part, at + 1)]));
  const all = tilesOf(state.directory);
  const tiles = all.slice(0, MOST_TILES);
  $("omitted").textContent = all.length > tiles.length ? `; the ${tiles.length} largest of ${number(all.length)} are drawn` : "";
  const button = ({ name, file, pair, x, y, width, height }) => {
    const onclick = () => (name.endsWith("/") ? enter(state.directory + name) : (location.hash = `#${file}:0`));
    const tile = make("button", { onclick, title: `${name} ${rate(pair)} (${pair.join("/")})` }, `${name}\n${rate(pair)}`);
    tile.style.cssText = `left:${x}%;top:${y}%;width:${width}%;height:${height}%;--share:${(100 * pair[0]) / pair[1]}%`;
    return tile;
  };
  $("treemap").replaceChildren(...layOut(tiles, 0, 0, 100, 100).map(button));
}

// Each column has a heading, a sort key (null sorts last), a cell and perhaps a class.
const lists = {
  files: {
    rows: data.files.map(([path, pairs], file) => ({ text: path, path, pairs, file })),
    columns: [
      ["File", (row) => row.path, (row) => [link(row.file, 0, row.path)], "text"],
      ...data.metrics.map((name, at) => [name, ({ pairs }) => (pairs[at]?.[1] ? pairs[at][0] / pairs[at][1] : null), ({ pairs }) => figure(pairs[at])]),
    ],
  },
  functions: {
    rows: data.functions.map(([name, file, line, hits]) => ({ text: `${name} ${data.files[file][0]}`, name, path: data.files[file][0], file, line, hits })),
    columns: [
      ["Function", (row) => row.name, (row) => [link(row.file, row.line, row.name)], "text"],
      ["File", (row) => row.path, (row) => [row.line ? `${row.path}:${row.line}` : row.path], "text"],
      ["Hits", (row) => row.hits, (row) => [row.hits ? number(row.hits) : make("span", { className: "error" }, "✗ never ran")]],
    ],
  },
};

function sortBy(column) {
  Object.assign(state, { column, order: state.column === column ? -state.order : 1 });
  showList();
  $("list").querySelectorAll("th button")[column].focus();
}

function showList() {
  const { rows, columns } = lists[state.tab];
  const [query, key] = [$("search").value.toLowerCase(), columns[state.column][1]];
  const found = rows.filter((row) => row.path.startsWith(state.directory) && row.text.toLowerCase().includes(query));
  found.sort((a, b) => (key(a) === null) - (key(b) === null) || state.order * (key(a) < key(b) ? -1 : +(key(a) > key(b))));
  const heading = ([name, , , className = ""], at) => {
    const ariaSort = at !== state.column ? "none" : state.order > 0 ? "ascending" : "descending";
    return make("th", { ariaSort, className, scope: "col" }, make("button", { onclick: () => sortBy(at) }, name));
  };
  const line = (row) => make("tr", {}, ...columns.map(([, , cell, className = ""]) => make("td", { className }, ...cell(row))));
  $("list").replaceChildren(make("thead", {}, make("tr", {}, ...columns.map(heading))), make("tbody", {}, ...found.slice(0, state.shown).map(line)));
  $("count").textContent = `${number(Math.min(found.length, state.shown))} of ${number(found.length)} shown`;
  $("more").hidden = found.length <= state.shown;
  for (const tab in lists) $(`show-${tab}`).ariaPressed = tab === state.tab;
}

function showSource(file, target) {
  const source = data.sources[file] || { text: "This file's source is not embedded in the page.", hits: [], branches: [] };
  const [hits, branches] = [new Map(source.hits), new Map(source.branches)];
  const within = (ranges, line) => (ranges || []).some(([first, last]) => first <= line && line <= last);
  const row = (text, at) => {
    const [line, count] = [at + 1, hits.get(at + 1)];
    const [className, mark] = count === 0 ? ["miss", "✗"] : branches.has(line) ? ["partial", `◐ ${branches.get(line)}`] : count ? ["hit", "✓"] : ["", ""];
    const change = within(source.changed, line) ? "+" : count === 0 && within(source.lost, line) ? "▼" : "";
    return make("tr", { className, tabIndex: -1 }, ...[line, count ?? "", mark, change, text].map((cell) => make("td", {}, `${cell}`)));
  };
  $("path").textContent = data.files[file][0];
  const body = make("tbody", {});
  source.text.replace(/\r?\n$/, "").split(/\r?\n/).forEach((text, at) => body.append(row(text, at)));
  $("code").replaceChildren(body);
  reveal(body.rows[target - 1] || $("path"));
}

function reveal(element) {
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block: "center" });
}

let lastMissed = -1;
function nextMissed() {
  const starts = [...$("code").querySelectorAll(":not(.miss) + .miss, .miss:first-child")];
  const row = starts.find((start) => start.rowIndex > lastMissed) || starts[0];
  lastMissed = row ? row.rowIndex : -1;
  reveal(row);
}

// Where the reader was in the overview, to go back to.
let departure = null;
function route() {
  const [file, line] = location.hash.slice(1).split(":").map((part) => parseInt(part, 10));
  const isSource = file in data.files;
  if (isSource) departure ??= { element: document.activeElement, top: scrollY };
  [$("overview").hidden, $("source").hidden, lastMissed] = [isSource, !isSource, -1];
  if (isSource) showSource(file, line);
  else if (departure) {
    departure.element.focus({ preventScroll: true });
    scrollTo(0, departure.top);
    departure = null;
  }
}

for (const tab in lists) $(`show-${tab}`).onclick = () => showList(Object.assign(state, { tab, column: 0, order: 1, shown: PAGE }));
$("search").oninput = showList;
$("more").onclick = () => showList((state.shown += 5 * PAGE));
$("next").onclick = nextMissed;
onhashchange = route;
onkeydown = (event) => {
  if (event.target === $("search") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/" && $("source").hidden) {
    event.preventDefault();
    $("search").focus();
  } else if (event.key === "n" && $("overview").hidden) nextMissed();
  else if (event.key === "Escape" && $("overview").hidden) location.hash = "";
};
showVerdict();
showTreemap();
showList();
route();
