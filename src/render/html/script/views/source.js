// One file: its figures, which stay in view, and its lines.
import { goBack, parameter, sourceLink } from "../address.js";
import { gapControls, moveTo } from "../cursor.js";
import { changeAt, data, fileAt, files, listingAt } from "../data.js";
import { counted, make, sentence } from "../dom.js";
import { namedFigures, shownDelta, shownFigure } from "../figure.js";
import { briefFinding, findingsAt, statusBadge } from "../finding.js";
import { linesOf, listingCaveat, listingTable, whyNoLines } from "../listing.js";
import { legend, markCounts } from "../mark.js";
import { growingList } from "../table.js";

const FINDINGS_ABOVE_SOURCE = 5;

function fileFigures(path) {
  const file = fileAt.get(path);
  const figures = data.metrics.map(
    ({ heading }, at) =>
      file?.now[at] &&
      make("span", {}, `${heading} `, shownFigure(file.now[at]), " ", shownDelta(file.now[at], file.before?.[at])),
  );
  return make(
    "p.overall",
    {},
    file && !file.isUnmeasured ? figures : make("span.warn", {}, "In no report"),
    namedFigures(changeAt.get(path)?.patch, " in new code"),
  );
}

function noLinesNote(path) {
  const renamed = !fileAt.has(path) && files.find((file) => file.oldPath === path);
  if (!renamed) return make("p.callout", {}, sentence(whyNoLines(path)));
  return make("p.callout", {}, "It was renamed to ", sourceLink(renamed.path), ".");
}

function unlistedFindings(path) {
  const [file, listed] = [fileAt.get(path), findingsAt.get(path)?.length ?? 0];
  if (!(file?.findingCount > listed)) return null;
  const text = `This page leaves out ${counted(file.findingCount - listed, "finding")} in this file; \`--format json\` lists all.`;
  return make("p", {}, !listed && [statusBadge(file.severity), " "], sentence(text));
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
  return [
    caveats.length > 0 && make("p.callout", {}, sentence(caveats.join(" "))),
    legend(markCounts(listing.path)),
    table,
  ];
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
    unlistedFindings(path),
    listing ? listingBody(listing, lines) : noLinesNote(path),
  );
}
