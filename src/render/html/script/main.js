// The frame around every view: the verdict, the tabs and the keys.
import { addressOf, currentView, goBack } from "./address.js";
import { stepToGap, stepToLine, toggleParts } from "./cursor.js";
import { data } from "./data.js";
import { commitName, counted, fill, make } from "./dom.js";
import { openTab, startRouter, tabLinks } from "./router.js";
import { undecidedView } from "./views/summary.js";

const KEY_HELP = [
  ["1–6", "views"],
  ["/", "filter"],
  ["n p", "next and previous gap"],
  ["j k", "next and previous line"],
  ["b", "branches"],
  ["Esc", "leave a file"],
];

function focusFilter() {
  if (!document.querySelector(".filter")) tabLinks.find((link) => link.hash.startsWith("#files")).click();
  // The view may be drawn only after this event.
  const focus = () => document.querySelector(".filter")?.select();
  if (document.querySelector(".filter")) focus();
  else addEventListener("popstate", focus, { once: true });
}

const KEYS = new Map([
  ["/", focusFilter],
  ["n", () => stepToGap(1)],
  ["p", () => stepToGap(-1)],
  ["j", () => stepToLine(1)],
  ["k", () => stepToLine(-1)],
  ["b", toggleParts],
  ["Escape", () => currentView() === "file" && goBack()],
  ...tabLinks.map((_, at) => [`${at + 1}`, () => openTab(at)]),
]);

function onKey(event) {
  if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (KEYS.has(event.key)) {
    event.preventDefault();
    KEYS.get(event.key)();
  }
}

function verdictWords() {
  if (data.error) return ["bad", "⚠ Could not decide"];
  if (!data.passed) return ["bad", "✗ Failed"];
  if (data.override) return ["warn", "✓ Passed by an override"];
  const hasWarnings = data.warnings.length > 0 || data.groups.some((group) => group.severity === "warning");
  return hasWarnings ? ["warn", "✓ Passed with warnings"] : ["good", "✓ Passed"];
}

function showFrame() {
  const [tone, verdict] = verdictWords();
  const warnings = data.warnings?.length;
  const heading = make(
    "div.verdict",
    {},
    make("h1", {}, make(`span.${tone}`, {}, verdict), data.outcome && [" ", make("span.outcome", {}, data.outcome)]),
    warnings > 0 && make("a.badge.warn", { href: addressOf("summary") }, `! ${counted(warnings, "input warning")}`),
    data.commit && make("span.faint.commit", {}, "Commit ", commitName(data.commit)),
  );
  const masthead = document.getElementById("masthead");
  masthead.className = `is-${tone}`;
  fill(masthead, heading, !data.error && make("nav.tabs", { ariaLabel: "Views" }, tabLinks));
  if (data.error) {
    document.title = `${verdict} · Coverage`;
    fill(document.getElementById("view"), undecidedView());
    return;
  }
  const help = KEY_HELP.map(([keys, use]) =>
    make(
      "span",
      {},
      keys.split(" ").map((key) => [make("kbd", {}, key), " "]),
      use,
    ),
  );
  fill(document.getElementById("keys"), help);
  addEventListener("keydown", onKey);
  startRouter(verdict);
}

showFrame();
