// The first view: warnings, totals, the trend, and every finding under its rule.
import { addressOf, parameter } from "../address.js";
import { data } from "../data.js";
import { counted, make, number, sentence, unseenHeading } from "../dom.js";
import { counts, meter, rate, shownDelta } from "../figure.js";
import { findingItem, groupLabel } from "../finding.js";
import { allMarkCounts, countTags, MARKS } from "../mark.js";
import { growingList } from "../table.js";
import { trendCard } from "../trend.js";

const FINDINGS_AT_FIRST = 10;
const GROUPS_AT_FIRST = 50;

function warningsBox() {
  const item = ({ code, message }) => make("li", {}, sentence(message), " ", make("small", {}, code));
  return make(
    "section.callout.warnings",
    {},
    make("h2", {}, `! ${counted(data.warnings.length, "warning")} about this run's input`),
    growingList("ul", "warnings", data.warnings, 5, item),
  );
}

function figureCard(heading, now, before, href) {
  return make(
    "a.card",
    { href },
    make("span.faint", {}, heading),
    make("span.large", {}, rate(now), " ", shownDelta(now, before)),
    meter(now),
    make("small", {}, counts(now)),
  );
}

function totalCards() {
  const cards = data.metrics.map(({ key, heading }, at) =>
    figureCard(heading, data.totals[at], data.baseline?.[at], addressOf("files", { sort: key })),
  );
  const ofPatch = data.metrics.map(
    ({ key, heading }, at) =>
      (at === 0 || data.patchLimits.includes(key)) &&
      data.patch?.[at] &&
      figureCard(`${heading} in new code`, data.patch[at], null, addressOf("change")),
  );
  return make("div.cards", {}, ofPatch, cards, trendCard());
}

/** What a reviewer would want to see, whether or not a rule minds it. */
function leads() {
  const gaps = new Map([...allMarkCounts()].filter(([mark]) => MARKS[mark].isGap));
  const unmeasured = data.unmeasuredFiles.length;
  return [
    gaps.size > 0 &&
      make("p.tally", {}, make("a", { href: addressOf("change") }, "The change's lines"), countTags(gaps)),
    unmeasured > 0 &&
      make(
        "p",
        {},
        make("a", { href: addressOf("files", { only: "unmeasured" }) }, counted(unmeasured, "source file")),
        ` ${unmeasured === 1 ? "is" : "are"} in no report, and so in no figure.`,
      ),
  ];
}

function groupSection(group, index, isTarget) {
  const findings = group.findings.map((finding, at) => [finding, `places ${index} ${at}`]);
  const unlisted = group.count - group.findings.length;
  return make(
    `section.group.${group.severity}${isTarget ? ".target" : ""}`,
    { tabIndex: -1 },
    make("h3", {}, groupLabel(group), group.count > 1 && [" ", make("small", {}, counted(group.count, "finding"))]),
    growingList("ul.findings", `findings ${index}`, findings, FINDINGS_AT_FIRST, (own) => findingItem(...own)),
    unlisted > 0 &&
      make("p.faint", {}, sentence(`${number(unlisted)} more are not in this page; \`--format json\` lists all.`)),
  );
}

function findingsSection() {
  const target = data.groups.findIndex((group) => group.rule === parameter("rule"));
  const draw = ([at, group]) => groupSection(group, at, at === target);
  return [
    make("h2", {}, "Findings"),
    data.groups.length
      ? growingList("div", "groups", [...data.groups.entries()], Math.max(GROUPS_AT_FIRST, target + 1), draw)
      : make("p.faint", {}, "No rule found anything."),
  ];
}

export function summaryView() {
  const notes = data.notes.map((note) => make("li", {}, sentence(note)));
  if (data.command)
    notes.push(make("li", {}, "To reproduce, make the reports and run ", make("code", {}, data.command)));
  return [
    data.override && make("p.callout.warnings", {}, sentence(data.override)),
    data.warnings.length > 0 && warningsBox(),
    unseenHeading("Totals"),
    totalCards(),
    leads(),
    findingsSection(),
    data.waysThrough && make("p", {}, sentence(data.waysThrough)),
    notes.length > 0 && [make("h2", {}, "About this run"), make("ul.notes", {}, notes)],
  ];
}

export function undecidedView() {
  return make("p.callout.reason", {}, sentence(data.error));
}
