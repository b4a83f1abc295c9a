// Every rule with its figures and targets, and the suites.
import { addressOf } from "../address.js";
import { data } from "../data.js";
import { commitName, counted, joined, make } from "../dom.js";
import { shownDelta, shownFigure } from "../figure.js";
import { statusBadge } from "../finding.js";
import { plainTable, tableRow } from "../table.js";

function ruleName({ name, paths, suites }, findings) {
  const quoted = (texts) =>
    joined(
      texts.map((text) => make("code", {}, text)),
      " ",
    );
  return [
    make("b", {}, name),
    findings > 0 && [" · ", make("a", { href: addressOf("summary", { rule: name }) }, counted(findings, "finding"))],
    make(
      "small.scope",
      {},
      paths.join() === "**" ? "all files" : quoted(paths),
      suites.length > 0 && [" in ", quoted(suites)],
    ),
  ];
}

function checkName({ name, severity }) {
  return [name, severity && [" ", statusBadge(severity)]];
}

function checkFigure({ now, counts }) {
  if (!now && counts.length) return counts.join(", ");
  return make("span", {}, shownFigure(now), counts.length > 0 && [" ", make("small.scope", {}, counts.join(", "))]);
}

function rulesTable() {
  const findings = new Map();
  for (const { rule, count } of data.groups) findings.set(rule, (findings.get(rule) ?? 0) + count);
  const ofRule = [
    { heading: "Status", isText: true, cell: (rule) => statusBadge(rule.status) },
    { heading: "Rule", isText: true, cell: (rule) => ruleName(rule, findings.get(rule.name)) },
  ];
  const ofCheck = [
    { heading: "Check", isText: true, cell: checkName },
    { heading: "Figure", cell: checkFigure },
    { heading: "Target", isText: true, cell: (check) => check.target },
    data.baseline && { heading: "Delta", cell: (check) => shownDelta(check.now, check.before) },
  ].filter(Boolean);
  const body = (rule) => {
    const rows = (rule.checks.length ? rule.checks : [{ counts: [] }]).map((check) => tableRow(ofCheck, check));
    const cells = [...tableRow(ofRule, rule).cells];
    for (const cell of cells) cell.rowSpan = rows.length;
    rows[0].prepend(...cells);
    return make("tbody", {}, rows);
  };
  return plainTable("Rules", [...ofRule, ...ofCheck], data.rules.map(body));
}

function suitesTable() {
  const status = (suite) =>
    suite.status === "carried"
      ? [make("span.badge.warn", {}, "↪ Carried"), " It didn't run, and its inputs are unchanged."]
      : make("span.badge.good", {}, "✓ Fresh");
  const columns = [
    { heading: "Suite", isText: true, cell: (suite) => make("b", {}, suite.name) },
    { heading: "Status", isText: true, cell: status },
    { heading: "Measured at", cell: (suite) => suite.commit && commitName(suite.commit) },
  ];
  const rows = data.suites.map((suite) => tableRow(columns, suite));
  return plainTable("Suites", columns, make("tbody", {}, rows));
}

export function rulesView() {
  return [make("h2", {}, "Rules"), rulesTable(), data.suites.length > 0 && [make("h2", {}, "Suites"), suitesTable()]];
}
