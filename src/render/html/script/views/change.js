// The change: each of its files with its patch figure, and the lines that have a mark.
import { isToggled, parameter, sourceLink, toggle } from "../address.js";
import { gapControls } from "../cursor.js";
import { data, fileAt, listingAt, marksAt } from "../data.js";
import { counted, fill, make, sentence, unseenHeading } from "../dom.js";
import { namedFigures } from "../figure.js";
import { briefFinding, findingsAt, statusBadge } from "../finding.js";
import { linesOf, listingCaveat, listingTable, whyNoLines } from "../listing.js";
import { allMarkCounts, countTags, legend, MARKS, markCounts } from "../mark.js";
import { filterBox, growingList, hasWords, wordsOf } from "../table.js";

const CONTEXT_LINES = 3;
const MOST_LINES_OF_A_FILE = 150;
const FILES_AT_FIRST = 30;
const FINDINGS_ABOVE_LINES = 3;
// In a larger change, only the files with gaps start open.
const MOST_FILES_ALL_OPEN = 15;

function linesAround(lines, isWanted) {
  const isNear = (own, at) =>
    lines
      .slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1)
      .some((other) => isWanted(other) && Math.abs(other.line - own.line) <= CONTEXT_LINES);
  return lines.filter(isNear);
}

/** The gravest first. Old debt in a changed file is not among them. */
function findingsOfChange(path) {
  return (findingsAt.get(path) ?? []).filter(({ finding }) => finding.isAboutChange);
}

function isBlamed({ findings, repeats }) {
  return [...findings, ...repeats].some(({ finding }) => finding.isAboutChange);
}

/** Of too many marked lines, the gaps are shown. */
function hunkLines(listing) {
  const lines = linesOf(listing);
  const marked = linesAround(lines, (own) => own.mark || isBlamed(own));
  const isGap = (own) => MARKS[own.mark]?.isGap || isBlamed(own);
  const gaps = marked.length > MOST_LINES_OF_A_FILE ? linesAround(lines, isGap) : [];
  return (gaps.length ? gaps : marked).slice(0, MOST_LINES_OF_A_FILE);
}

function hunks(path) {
  const listing = listingAt(path);
  const shown = listing ? hunkLines(listing) : [];
  const said = new Set(shown.flatMap((own) => own.findings));
  const findings = findingsOfChange(path).filter((own) => !said.has(own));
  const caveat = listing ? listingCaveat(listing) : marksAt.has(path) && whyNoLines(path);
  const marked = [...markCounts(path).values()].reduce((sum, count) => sum + count, 0);
  const rest = marked - shown.filter((own) => own.mark).length;
  const more = `The file has ${counted(rest, "more marked line")}.`;
  return [
    findings.length > 0 &&
      growingList("div", `findings ${path}`, findings, FINDINGS_ABOVE_LINES, (own) => make("p", {}, briefFinding(own))),
    caveat && make("p.faint", {}, sentence(caveat)),
    shown.length > 0 && [
      listingTable(listing, shown),
      rest > 0 && make("p", {}, sourceLink(path, shown.at(-1).line, more)),
    ],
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

function changedFile({ path, status, aside, patch, lines, severity, startsOpen }) {
  const body = make("div", {});
  const hasBody = marksAt.has(path) || severity;
  const bar = make(
    "div.filebar",
    {},
    make(
      "h3",
      {},
      hasBody ? foldButton(path, body, startsOpen) : make("span.fold", {}),
      hasBody || fileAt.has(path) ? sourceLink(path) : make("span.path", {}, path),
    ),
    severity && statusBadge(severity),
    make("span.faint", {}, sentence(status), aside && `, ${aside}`),
    make("span.tags", {}, countTags(lines), namedFigures(patch)),
  );
  return make("section.file", {}, bar, body);
}

/** Those with the most gaps first, and those with nothing to show last. */
function rankedFiles() {
  const ranked = data.change.map((file) => {
    const lines = markCounts(file.path);
    const gaps = [...lines].reduce((sum, [mark, count]) => sum + (MARKS[mark].isGap ? count : 0), 0);
    const severity = findingsOfChange(file.path)[0]?.group.severity;
    const startsOpen = gaps > 0 || severity === "error" || data.change.length <= MOST_FILES_ALL_OPEN;
    return { ...file, lines, gaps, severity, startsOpen };
  });
  const interest = ({ severity, lines }) => 2 * (severity === "error") + (lines.size > 0);
  return ranked.sort((a, b) => b.gaps - a.gaps || interest(b) - interest(a));
}

export function changeView() {
  const ranked = rankedFiles();
  if (!ranked.length) return make("p.callout", {}, "The change touches no file.");
  const [allLines, figures] = [allMarkCounts(), namedFigures(data.patch)];
  const list = make("div.changes", {});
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
    figures.length > 0 && make("p.overall", {}, make("b", {}, "New code"), figures),
    make("div.toolbar", {}, filterBox("Filter changed files", draw), caption, gapControls()),
    make("div.tally", {}, legend(allLines), make("span.tags", {}, countTags(allLines))),
    list,
  ];
}
