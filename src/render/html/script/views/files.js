// The files as a tree, or as one list when they are filtered or the reader asks for that.
import {
  addressOf,
  isToggled,
  parameter,
  remember,
  remembered,
  setParameters,
  sourceLink,
  toggle,
} from "../address.js";
import { data, files } from "../data.js";
import { counted, make, number, unseenHeading } from "../dom.js";
import { counts, difference, share, shownDelta, shownFigure } from "../figure.js";
import { statusBadge } from "../finding.js";
import { hasWords, SortableTable } from "../table.js";
import { directoriesTo, innermost, nameWithin } from "../tree.js";
import { filesOfUnit, suitesOf } from "../unit.js";

const MOST_ROWS_OPENED = 60;

/** The levels that fit on about a screen. */
function openAtFirst(root) {
  const open = new Set();
  let [level, rows] = [root.children.map(innermost), root.children.length];
  while (level.length) {
    const directories = level.filter((node) => node.children);
    level = directories.flatMap((directory) => directory.children).map(innermost);
    rows += level.length;
    if (rows > MOST_ROWS_OPENED && (open.size || directories.length > 1)) break;
    for (const directory of directories) open.add(directory);
  }
  return open;
}

function treeRows(root, open, sort) {
  const rows = [{ node: root, name: "All files", depth: 0 }];
  const addChildren = (parent, depth) => {
    for (const node of sort(parent.children).map(innermost)) {
      const isOpen = Boolean(node.children) && open.has(node) !== isToggled(node.path);
      rows.push({ node, name: nameWithin(parent, node), depth, isOpen });
      if (isOpen) addChildren(node, depth + 1);
    }
  };
  addChildren(root, 0);
  return rows;
}

function nameCell({ node, name, depth, isOpen }, onToggle) {
  if (!node.path) return make("b", {}, name);
  const label = node.children
    ? make("button.fold.path", { ariaExpanded: `${isOpen}`, onclick: (event) => onToggle(node, event.target) }, name)
    : sourceLink(node.path, 0, name);
  const content = [
    label,
    node.severity && [" ", statusBadge(node.severity)],
    node.isUnmeasured && [" ", make("span.tag.unmeasured", {}, "? in no report")],
  ];
  const cell = make(node.children || depth === undefined ? "div.node" : "div.node.leaf", {}, content);
  cell.style.setProperty("--depth", depth ?? 0);
  return cell;
}

/** No counts are longer than the total's, so that width lines up a column's rates. */
function alignedFigure(node, at) {
  const element = shownFigure(node.now[at], at === 0);
  element.style.setProperty("--counts", `${counts(data.totals[at]).length}ch`);
  return element;
}

function metricColumns({ key, heading }, at) {
  const figure = {
    key,
    heading,
    value: (node) => share(node.now[at]),
    cell: ({ node }) => alignedFigure(node, at),
  };
  const delta = {
    key: `${key}.delta`,
    heading: "Δ",
    title: `${heading}: points gained or lost since the baseline`,
    value: (node) => difference(node.now[at], node.before?.[at]),
    cell: ({ node }) => shownDelta(node.now[at], node.before?.[at]),
  };
  return data.baseline?.[at] ? [figure, delta] : [figure];
}

function fileColumns(onToggle) {
  const named = data.metrics.findIndex(({ key }) => key === parameter("metric"));
  const at = Math.max(0, named);
  const missed = ({ now }) => (now[at] ? now[at][1] - now[at][0] : null);
  return [
    { key: "path", heading: "Path", isText: true, value: (node) => node.path, cell: (row) => nameCell(row, onToggle) },
    data.metrics.length > 0 && {
      key: "missed",
      heading: at > 0 ? `${data.metrics[at].heading} missed` : "Missed",
      title: `${data.metrics[at].heading} that never ran`,
      isWorstHighest: true,
      value: missed,
      cell: ({ node }) => missed(node) !== null && number(missed(node)),
    },
    ...data.metrics.flatMap(metricColumns),
  ].filter(Boolean);
}

/** The files that the address narrows the list to, if it does, and a sentence that says so. */
function narrowing() {
  const [rule, unit] = [parameter("rule"), parameter("unit")];
  const all = [" ", make("a", { href: addressOf("files") }, "Show all files")];
  if (parameter("only") === "unmeasured") {
    return { only: files.filter((file) => file.isUnmeasured), note: ["The source files that are in no report.", all] };
  }
  if (!rule) return {};
  const [only, suites] = [filesOfUnit(rule, unit), suitesOf(rule)];
  const subject = [make("b", {}, rule), unit && [" for ", make("code", {}, unit)]];
  if (!only) return { note: ["This run has no finding of ", subject, ", so all files are shown."] };
  return { only, note: ["The files behind ", subject, suites && [", with the figures of ", suites], ".", all] };
}

export function filesView() {
  const { only, note } = narrowing();
  const listed = only ?? files;
  const [root] = directoriesTo("");
  const open = openAtFirst(root);
  const select = (words, sort) => {
    if (!only && !words.length && !parameter("flat")) {
      return { rows: treeRows(root, open, sort), caption: counted(files.length, "file") };
    }
    const found = sort(listed).filter((file) => hasWords(file.path.toLowerCase(), words));
    const rows = found.map((node) => ({ node, name: node.path }));
    return { rows, caption: `${number(rows.length)} of ${counted(listed.length, "file")}` };
  };
  const onToggle = (node, button) => {
    const at = button.closest("tr").sectionRowIndex;
    toggle(node.path);
    // A directory that is opened at the foot of the table must have room to show something.
    remember({ rows: Math.max(remembered("rows") ?? 0, at + 100) });
    table.draw();
    table.body.rows[at].querySelector("button").focus({ preventScroll: true });
  };
  const table = new SortableTable("files", fileColumns(onToggle), "path", select);
  const flat = make("button", { ariaPressed: `${Boolean(parameter("flat"))}` }, "Flat list");
  flat.onclick = () => {
    setParameters({ flat: parameter("flat") ? "" : "yes" });
    flat.ariaPressed = `${Boolean(parameter("flat"))}`;
    table.draw();
  };
  const hasNoLines = data.files.length > 0 && files.every((file) => file.hasOnlyTotals || file.isUnmeasured);
  return [
    unseenHeading("Files"),
    hasNoLines && make("p.callout", {}, "The reports give only totals, so there are no lines to show."),
    note && make("p.callout", {}, note),
    table.show(!only && flat),
  ];
}
