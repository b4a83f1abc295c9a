// The change: each of its files with its patch figure, and the lines that have a mark.
import { isToggled, parameter, sourceLink, toggle } from "../address.js";
import { gapControls } from "../cursor.js";
import { data, fileAt, listingAt, marksAt } from "../data.js";
import { counted, fill, make, sentence, unseenHeading } from "../dom.js";
import { shownFigure } from "../figure.js";
import { linesOf, listingCaveat, listingTable } from "../listing.js";
import { countTags, legend, MARKS, markCounts } from "../mark.js";
import { filterBox, growingList, hasWords, wordsOf } from "../table.js";

const CONTEXT_LINES = 3;
const MOST_LINES_OF_A_FILE = 150;
const FILES_AT_FIRST = 30;
// In a larger change, only the files with gaps start open.
const MOST_FILES_ALL_OPEN = 15;

function linesAround(lines, isWanted) {
  const isNear = (own, at) =>
    lines
      .slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1)
      .some((other) => isWanted(other) && Math.abs(other.line - own.line) <= CONTEXT_LINES);
  return lines.filter(isNear);
}

/** Of too many marked lines, the gaps are shown. */
function hunks(path) {
  const listing = listingAt(path);
  if (!listing) {
    const hasOnlyTotals = fileAt.get(path)?.hasOnlyTotals;
    return make("p.faint", {}, hasOnlyTotals ? "Its report gives only totals." : "Its source didn't fit in this page.");
  }
  const lines = linesOf(listing);
  const marked = linesAround(lines, (own) => own.mark);
  const gaps = marked.length > MOST_LINES_OF_A_FILE ? linesAround(lines, (own) => MARKS[own.mark]?.isGap) : [];
  const shown = (gaps.length ? gaps : marked).slice(0, MOST_LINES_OF_A_FILE);
  const rest = `The file has ${counted(marked.length - shown.length, "more line")} in and around the change.`;
  return [
    !listing.hasText && make("p.faint", {}, listingCaveat(listing)),
    listingTable(listing, shown),
    shown.length < marked.length && make("p", {}, sourceLink(path, shown.at(-1).line, rest)),
  ];
}

function foldButton(path, body, startsOpen) {
  const button = make("button.fold", { ariaLabel: `Lines of ${path}` });
  const draw = () => {
    const isOpen = startsOpen !== isToggled(path);
    button.ariaExpanded = `${isOpen}`;
    fill(body, isOpen && hunks(path));
  };
  button.onclick = () => {
    toggle(path);
    draw();
  };
  draw();
  return button;
}

function changedFile({ path, status, aside, patch, lines, startsOpen }) {
  const body = make("div", {});
  const hasMarks = marksAt.has(path);
  const bar = make(
    "div.filebar",
    {},
    make(
      "h3",
      {},
      hasMarks ? foldButton(path, body, startsOpen) : make("span.fold", {}),
      hasMarks || fileAt.has(path) ? sourceLink(path) : make("span.path", {}, path),
    ),
    make("span.faint", {}, sentence(status), aside && `, ${aside}`),
    make("span.tags", {}, countTags(lines), patch?.[0] && shownFigure(patch[0])),
  );
  return make("section.file", {}, bar, body);
}

/** Those with the most gaps first, and those with nothing to show last. */
function rankedFiles() {
  const ranked = data.change.map((file) => {
    const lines = markCounts(file.path);
    const gaps = [...lines].reduce((sum, [mark, count]) => sum + (MARKS[mark].isGap ? count : 0), 0);
    return { ...file, lines, gaps, startsOpen: gaps > 0 || data.change.length <= MOST_FILES_ALL_OPEN };
  });
  return ranked.sort((a, b) => b.gaps - a.gaps || (b.lines.size > 0) - (a.lines.size > 0));
}

export function changeView() {
  const ranked = rankedFiles();
  if (!ranked.length) return make("p.callout", {}, "The change touches no file.");
  const allLines = new Map();
  for (const [mark, count] of ranked.flatMap((file) => [...file.lines])) {
    allLines.set(mark, (allLines.get(mark) ?? 0) + count);
  }
  const figures = data.metrics.map(
    ({ heading }, at) => data.patch?.[at] && make("span", {}, `${heading} `, shownFigure(data.patch[at])),
  );
  const list = make("div.changed", {});
  const caption = make("span.faint.count", { role: "status" });
  const drawOnce = (file) => {
    file.element ??= changedFile(file);
    return file.element;
  };
  const draw = (words) => {
    const found = ranked.filter((file) => hasWords(file.path.toLowerCase(), words));
    caption.textContent = counted(found.length, "file");
    fill(list, growingList("div", "files", found, FILES_AT_FIRST, drawOnce));
  };
  draw(wordsOf(parameter("filter")));
  return [
    unseenHeading("Change"),
    make("p.overall", {}, data.patch && make("b", {}, "New code"), figures),
    make("div.toolbar", {}, filterBox("Filter changed files", draw), caption, gapControls()),
    make("div.tally", {}, legend(allLines), make("span.tags", {}, countTags(allLines))),
    list,
  ];
}
