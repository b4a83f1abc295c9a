// A finding, with what to do about it and every place that it points at.
import { sourceLink } from "./address.js";
import { data } from "./data.js";
import { append, joined, make, sentence } from "./dom.js";
import { growingList } from "./table.js";
import { suitesOf, unitAddress } from "./unit.js";

const PLACES_AT_FIRST = 8;
const STATUS_LABELS = {
  error: ["bad", "✗ Failed"],
  failed: ["bad", "✗ Failed"],
  warning: ["warn", "! Warning"],
  warned: ["warn", "! Warning"],
  passed: ["good", "✓ Passed"],
  overridden: ["warn", "– Overridden"],
  waived: ["faint", "– Waived"],
  skipped: ["faint", "– Skipped"],
};

/** Of a finding's severity or a rule's status. */
export function statusBadge(status) {
  const [tone, label] = STATUS_LABELS[status];
  return make(`span.badge.${tone}`, {}, label);
}

/** Of two severities, either of which may be absent. */
export function graver(a, b) {
  return ["error", "warning", "waived"].find((severity) => severity === a || severity === b);
}

/** By path, the findings that point into a file, each with its group and lines. The gravest come first. */
export const findingsAt = new Map();
for (const group of data.groups ?? []) {
  for (const finding of group.findings) {
    const rangesAt = new Map([[finding.file, []]]);
    for (const { path, ranges } of finding.places) {
      for (const range of ranges) append(rangesAt, path, range);
    }
    for (const [path, ranges] of rangesAt) {
      append(findingsAt, path, { group, finding, line: path === finding.file && finding.line, ranges });
    }
  }
}

/** Its severity, its rule, and that rule's suites. */
export function groupLabel(group) {
  const suites = suitesOf(group.rule);
  return [statusBadge(group.severity), " ", make("b", {}, group.heading), suites && [", on ", suites, " alone"]];
}

function remedyOf({ remedy }) {
  return remedy && ["; ", make("strong", {}, sentence(remedy))];
}

/** As it is shown in the source. */
export function briefFinding({ group, finding }) {
  const details = finding.details.map((detail) => ["; ", sentence(detail)]);
  return [groupLabel(group), ": ", sentence(finding.cause), remedyOf(finding), details];
}

function placeItem({ path, function: name, ranges }) {
  const links = ranges.map(([first, last], at) => {
    const lines = first === last ? first : `${first}-${last}`;
    return sourceLink(path, lines, at > 0 ? `${lines}` : undefined);
  });
  return make("li", {}, joined(links, ", "), name && [" in ", sentence(name)]);
}

function subjectLink(finding) {
  if (finding.file) return sourceLink(finding.file, finding.line);
  const href = unitAddress(finding);
  return href && (finding.unit[1] ? make("a.path", { href }, finding.unit[1]) : make("a", { href }, "Its files"));
}

/** The link takes the place of the path where the sentence has that, and otherwise follows it. */
function linkedStatement(finding) {
  const [words, link] = [sentence(finding.cause), subjectLink(finding)];
  const names = [finding.file, link?.textContent];
  const at = words.findIndex((word) => word.textContent && names.includes(word.textContent));
  if (at >= 0 && link) words[at] = link;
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
