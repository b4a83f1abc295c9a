// The files that a rule judged together: all of its own, a directory's or an owner's.
import { addressOf } from "./address.js";
import { data, fileOf, files, ruleAt } from "./data.js";
import { joined, make } from "./dom.js";

function unitKey(rule, name) {
  return JSON.stringify([rule, name ?? ""]);
}

const units = new Map(data.units?.map((unit) => [unitKey(unit.rule, unit.name), unit]));

/** With the figures that the rule's suites give them. Only a unit with a finding is known. */
export function filesOfUnit(rule, name) {
  const unit = units.get(unitKey(rule, name));
  if (!unit) return null;
  const ofSuites = data.suiteFiles.find(([suites]) => JSON.stringify(suites) === JSON.stringify(unit.suites));
  const all = ofSuites ? ofSuites[1].map(fileOf) : files;
  return unit.runs.flatMap(([first, count]) => all.slice(first, first + count));
}

/** Of the files behind a finding, with those that miss most first. */
export function unitAddress({ unit, metric }) {
  if (!unit || !units.has(unitKey(...unit))) return null;
  return addressOf("files", { rule: unit[0], unit: unit[1], metric, sort: "-missed" });
}

/** Such as "the suite `unit`"; nothing for a rule that is judged on all reports. */
export function suitesOf(rule) {
  const suites = (ruleAt.get(rule)?.suites ?? []).map((suite) => make("code", {}, suite));
  return suites.length > 0 && [suites.length > 1 ? "the suites " : "the suite ", joined(suites, ", ")];
}
