// A finding, with what to do about it and every place that it points at.
import { addressOf, sourceLink } from "./address.js";
import { data } from "./data.js";
import { append, joined, make, sentence } from "./dom.js";
import { growingList } from "./table.js";

const PLACES_AT_FIRST = 8;
const STATUS_LABELS = {
  error: ["bad", "✗ Failed"],
  failed: ["bad", "✗ Failed"],
  warning: ["warn", "! Warning"],
  warned: ["warn", "! Warning"],
  passed: ["good", "✓ Passed"],
  waived: ["faint", "– Waived"],
  skipped: ["faint", "– Skipped"],
};

/** Of a finding's severity or a rule's status. */
export function statusBadge(status) {
  const [tone, label] = STATUS_LABELS[status];
  return make(`span.badge.${tone}`, {}, label);
}

/** By path, the findings that point into a file, each with its group. The gravest come first. */
export const findingsAt = new Map();
for (const group of data.groups ?? []) {
  for (const finding of group.findings) {
    for (const path of new Set([finding.file, ...finding.places.map((place) => place.path)])) {
      append(findingsAt, path, { group, finding, line: path === finding.file && finding.line });
    }
  }
}

function remedyOf({ remedy }) {
  return remedy && ["; ", make("strong", {}, sentence(remedy))];
}

/** As it is shown in the source. */
export function briefFinding({ group, finding }) {
  const details = finding.details.map((detail) => ["; ", sentence(detail)]);
  return [
    statusBadge(group.severity),
    " ",
    make("b", {}, group.heading),
    ": ",
    sentence(finding.cause),
    remedyOf(finding),
    details,
  ];
}

function placeItem({ path, function: name, ranges }) {
  const links = ranges.map(([first, last], at) => {
    const lines = first === last ? first : `${first}-${last}`;
    return sourceLink(path, lines, at > 0 ? `${lines}` : undefined);
  });
  return make("li", {}, joined(links, ", "), name && [" in ", sentence(name)]);
}

function subjectLink({ file, line, directory }) {
  if (!directory) return file && sourceLink(file, line);
  const filter = directory === "." ? "" : directory.replace(/\/?$/, "/");
  return make("a.path", { href: addressOf("files", { filter }) }, directory);
}

/** The link takes the place of the path where the sentence has that, and otherwise follows it. */
function linkedStatement(finding) {
  const [words, link] = [sentence(finding.cause), subjectLink(finding)];
  const names = [finding.file, finding.directory, link?.textContent];
  const at = words.findIndex((word) => word.textContent && names.includes(word.textContent));
  if (at >= 0) words[at] = link;
  return [words, remedyOf(finding), at < 0 && link && !finding.places.length && [" · ", link]];
}

/** `key` names it in the history. */
export function findingItem(finding, key) {
  const advice = [
    finding.details.map((detail) => make("li", {}, sentence(detail))),
    finding.next.map(({ text, path, line }) => make("li", {}, sentence(text), ", at ", sourceLink(path, line))),
  ].flat();
  return make(
    "li.finding",
    {},
    make("p", {}, linkedStatement(finding)),
    advice.length > 0 && make("ul.places", {}, advice),
    finding.places.length > 0 && growingList("ul.places", key, finding.places, PLACES_AT_FIRST, placeItem),
  );
}
