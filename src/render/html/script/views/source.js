// One file: its figures, which stay in view, and its lines.
import { goBack, parameter } from "../address.js";
import { gapControls, moveTo } from "../cursor.js";
import { changeAt, data, fileAt, listingAt } from "../data.js";
import { make, sentence } from "../dom.js";
import { shownDelta, shownFigure } from "../figure.js";
import { briefFinding, findingsAt } from "../finding.js";
import { linesOf, listingCaveat, listingTable } from "../listing.js";
import { legend, markCounts } from "../mark.js";
import { growingList } from "../table.js";

const FINDINGS_ABOVE_SOURCE = 5;

function fileFigures(path) {
  const [file, patch] = [fileAt.get(path), changeAt.get(path)?.patch?.[0]];
  const figures = data.metrics.map(
    ({ heading }, at) =>
      file?.now[at] &&
      make("span", {}, `${heading} `, shownFigure(file.now[at]), " ", shownDelta(file.now[at], file.before?.[at])),
  );
  return make(
    "p.overall",
    {},
    file ? figures : make("span.warn", {}, "In no report"),
    patch && make("span", {}, "New code ", shownFigure(patch)),
  );
}

function whyNoLines(path) {
  const file = fileAt.get(path);
  if (!file) return "This run has no such file. It may have been renamed, deleted or excluded.";
  if (file.hasOnlyTotals) {
    return "Its report gives only totals, so there are no lines to show. Give covkeeper a report that lists lines, such as LCOV.";
  }
  return "Its source didn't fit in this page. `covkeeper explain` with its path lists the lines that never ran.";
}

/** Marks the rows of the address's `line`, which may be a range. False if there are none. */
function markTarget(table) {
  const [first, last = first] = parameter("line").split("-").map(Number);
  const rows = [...table.querySelectorAll("tr.line")];
  const named = rows.filter(({ dataset }) => first <= Number(dataset.line) && Number(dataset.line) <= last);
  for (const row of named) row.classList.add("target");
  return named.length > 0;
}

function followLineLink(event) {
  const link = event.target.closest("td.number a");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    moveTo(link.closest("tr"));
  }
}

function listingBody(listing, lines) {
  const table = listingTable(listing, lines);
  table.onclick = followLineLink;
  const isLineAbsent = !markTarget(table) && parameter("line") && `Line ${parameter("line")} is not among those here.`;
  const caveats = [listingCaveat(listing), isLineAbsent].filter(Boolean);
  return [caveats.length > 0 && make("p.callout", {}, caveats.join(" ")), legend(markCounts(listing.path)), table];
}

export function sourceView() {
  const path = parameter("path");
  const listing = listingAt(path);
  const lines = listing ? linesOf(listing) : [];
  const saidAtLines = new Set(lines.flatMap((line) => line.findings));
  const findings = (findingsAt.get(path) ?? []).filter((own) => !saidAtLines.has(own));
  return make(
    "section.file.whole",
    {},
    make(
      "div.filebar",
      {},
      make("button.back", { onclick: goBack, ariaLabel: "Back", title: "Back (Esc)" }, "←"),
      make("h2.path", {}, path || "No file"),
      listing && gapControls(),
      fileFigures(path),
    ),
    growingList("div", "findings", findings, FINDINGS_ABOVE_SOURCE, (own) => make("p", {}, briefFinding(own))),
    listing ? listingBody(listing, lines) : make("p.callout", {}, sentence(whyNoLines(path))),
  );
}
