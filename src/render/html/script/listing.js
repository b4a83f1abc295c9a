// A file's lines as a table: each with its count, its signs and what there is to say of it.
import { sourceLink } from "./address.js";
import { fileAt, marksAt } from "./data.js";
import { counted, make, number, sentence } from "./dom.js";
import { briefFinding, findingsAt, groupLabel } from "./finding.js";
import { MARKS, markTag, STATES } from "./mark.js";
import { suitesOf } from "./unit.js";

const LINE_HEADINGS = ["Line", "Count", "State", "Change", "Source"];
// A finding stands under its lines, unless they are so many that it would be out of sight.
const MOST_LINES_ABOVE_FINDING = 10;

function textsByLine(listing) {
  const texts = new Map();
  for (const [first, block] of listing.blocks) {
    const lines = block.replace(/\r?\n$/, "").split(/\r?\n/);
    for (const [at, text] of lines.entries()) texts.set(first + at, text);
  }
  return texts;
}

/** In order. Those that the text lacks, but that a report or the change names, have no text. */
export function linesOf(listing) {
  const lines = new Map();
  const lineAt = (line) => {
    if (!lines.has(line))
      lines.set(line, { line, parts: [], exclusions: [], findings: [], repeats: [], suiteGaps: [] });
    return lines.get(line);
  };
  for (const [line, text] of textsByLine(listing)) lineAt(line).text = text;
  for (const [line, hits] of listing.hits ?? []) lineAt(line).hits = hits;
  for (const line of listing.excludedLines ?? []) lineAt(line).isExcluded = true;
  for (const part of listing.parts ?? []) lineAt(part.line).parts.push(part);
  for (const [first, last, mark] of marksAt.get(listing.path) ?? []) {
    for (let line = first; line <= last; line++) {
      if (lines.has(line) || !listing.hasText) lineAt(line).mark = mark;
    }
  }
  for (const own of findingsAt.get(listing.path) ?? []) addFinding(lines, own);
  for (const gap of listing.suiteGaps ?? []) lines.get(gap.line)?.suiteGaps.push(gap);
  const ordered = [...lines.values()].sort((a, b) => a.line - b.line);
  addExclusions(ordered, listing.exclusions ?? []);
  return ordered;
}

/** It is said once, and its rule is named again wherever the lines' own signs show nothing amiss. */
function addFinding(lines, own) {
  let isSaid = lines.has(own.line);
  lines.get(own.line)?.findings.push(own);
  for (const [first, last] of own.ranges.filter(([first]) => lines.has(first))) {
    const at = (last - first < MOST_LINES_ABOVE_FINDING && lines.get(last)) || lines.get(first);
    if (!isSaid) at.findings.push(own);
    else if (first !== own.line && stateOf(at) === "hit") at.repeats.push({ ...own, first, last });
    isSaid = true;
  }
}

function addExclusions(lines, exclusions) {
  const waiting = exclusions.toSorted((a, b) => b.line - a.line);
  let open = [];
  for (const own of lines) {
    while (waiting.at(-1)?.line <= own.line) open.push(waiting.pop());
    open = open.filter(({ line, end }) => own.line <= (end ?? line));
    own.exclusions = [...open];
    own.isExcluded ||= open.some(({ end }) => end);
  }
}

function stateOf({ hits, parts, isExcluded }) {
  if (hits === 0) return "miss";
  if (parts.length) return hits || parts.some(({ figure }) => figure[0]) ? "part" : "miss";
  if (hits) return "hit";
  return isExcluded ? "excluded" : null;
}

function lineRow(path, own, state) {
  const link = sourceLink(path, own.line, `${own.line}`);
  // A tab stop on every line would make the keyboard useless; `j` and `k` go from line to line.
  link.tabIndex = -1;
  const reasons = own.exclusions.map(({ text }) => text.replaceAll("`", "")).join("; ");
  const title = state === "excluded" ? `excluded: ${reasons || "it has no code"}` : STATES[state]?.meaning;
  const row = make(
    "tr.line",
    { tabIndex: -1 },
    make("td.number", {}, link),
    make("td.hits", {}, own.hits !== undefined && number(own.hits)),
    make("td.state", state ? { title, ariaLabel: title } : {}, STATES[state]?.sign),
    make("td.mark", {}, own.mark && markTag(own.mark)),
    make("td.code", {}, own.text),
  );
  if (state) row.classList.add(state);
  if (own.mark) row.classList.add(`is-${own.mark}`);
  row.dataset.line = own.line;
  return row;
}

function noteRow(kind, ...content) {
  return make(`tr.note.${kind}`, {}, make("td", { colSpan: 4 }), make("td", {}, make("div", {}, content)));
}

function partsRow({ heading, figure, items }) {
  const item = ([label, hits]) => [
    " ",
    make(`span.outcome.${hits ? "good" : "bad"}`, {}, `${hits ? "✓" : "✗"} ${label}: ${number(hits)}`),
  ];
  const each = items ? items.map(item) : "; the report doesn't say which";
  return noteRow("parts", make("b", {}, `${heading} ${figure.join("/")}`), each);
}

function linesName(first, last) {
  return first === last ? `line ${first}` : `lines ${first}–${last}`;
}

function findingRows({ findings, repeats, suiteGaps }) {
  const suiteGap = ({ line, end, rule, heading }) => [
    `✗ ${heading}: some of what ran on ${linesName(line, end)} didn't run in `,
    [suitesOf(rule), ", on which ", make("b", {}, rule), " is judged"],
  ];
  return [
    ...findings.map(briefFinding),
    ...repeats.map(({ group, first, last }) => [groupLabel(group), `: also ${linesName(first, last)}`]),
    ...suiteGaps.map(suiteGap),
  ].map((content) => noteRow("said", content));
}

/** What kind of gap a line is part of; `null` if it ends one, and `undefined` if it does neither. */
function gapKind({ line, mark, findings, repeats, suiteGaps }, state) {
  if (state === "part") return line;
  if (MARKS[mark]?.isGap) return mark;
  if (state === "miss") return state;
  if (suiteGaps.length || [...findings, ...repeats].some(({ group }) => group.severity !== "waived")) return line;
  return state === "hit" ? null : undefined;
}

/** `lines` are some or all of `linesOf(listing)`. */
export function listingTable(listing, lines) {
  const rows = [];
  const said = new Set();
  let [previous, openGap] = [null, null];
  for (const own of lines) {
    if (listing.hasText && previous && own.line > previous + 1) {
      rows.push(make("tr.skip", {}, make("td", { colSpan: LINE_HEADINGS.length }, "⋯")));
      openGap = null;
    }
    previous = own.line;
    const state = stateOf(own);
    const [row, gap] = [lineRow(listing.path, own, state), gapKind(own, state)];
    if (gap && gap !== openGap) row.classList.add("gap");
    if (gap !== undefined) openGap = gap;
    rows.push(row, own.parts.map(partsRow));
    for (const exclusion of own.exclusions.filter((exclusion) => !said.has(exclusion))) {
      rows.push(noteRow("exclusion", "⊘ Excluded: ", sentence(exclusion.text)));
      said.add(exclusion);
    }
    rows.push(findingRows(own));
  }
  const headings = LINE_HEADINGS.map((text) => make("th", { scope: "col" }, make("span.unseen", {}, text)));
  const table = make("table.listing", {}, make("thead", {}, make("tr", {}, headings)), make("tbody", {}, rows));
  return make("div.scroller", { tabIndex: 0, role: "group", ariaLabel: `Lines of ${listing.path}` }, table);
}

/** Why a listing is less than the whole source, if it is. */
export function listingCaveat({ hasText, unread, isExcerpt, hiddenMisses }) {
  const cause = unread ? `The source isn't here, because ${unread}` : "The checkout didn't have this file";
  const caveats = [
    !hasText && `${cause}, so its lines are shown without their text.`,
    isExcerpt && "To stay small, this page holds only these excerpts of the file.",
    hiddenMisses > 0 && `They leave out ${counted(hiddenMisses, "line")} that never ran.`,
  ];
  return caveats.filter(Boolean).join(" ");
}

/** Why a file has no listing. */
export function whyNoLines(path) {
  const file = fileAt.get(path);
  if (file?.hasOnlyTotals) {
    return "Its report gives only totals, so there are no lines to show. Give covkeeper a report that lists lines, such as LCOV.";
  }
  if (file && !file.isUnmeasured) {
    return "Its source didn't fit in this page. `covkeeper explain` with its path lists the lines that never ran.";
  }
  if (file?.findingCount || marksAt.has(path)) return "No report measures it, and its source didn't fit in this page.";
  if (file) return "No report measures it, so this page doesn't hold its source.";
  return "No report of this run has such a file. It may be excluded, or have been deleted.";
}
