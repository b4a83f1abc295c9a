// Shows the view that the address names, where the reader last left it.
import { addressOf, currentView, parameter, remember, remembered } from "./address.js";
import { reveal } from "./cursor.js";
import { data, files } from "./data.js";
import { fill, make, number } from "./dom.js";
import { changeView } from "./views/change.js";
import { filesView } from "./views/files.js";
import { functionsView } from "./views/functions.js";
import { mapView } from "./views/map.js";
import { rulesView } from "./views/rules.js";
import { sourceView } from "./views/source.js";
import { summaryView } from "./views/summary.js";

// Browsers limit how often the history may be written.
const SCROLL_PAUSE = 120;

function noChangeView() {
  return make("p.callout", {}, "This run was given no change. Name one with ", make("code", {}, "--base"), ".");
}

const TABS = [
  { view: "summary", name: "Summary", draw: summaryView },
  { view: "change", name: "Change", draw: data.change ? changeView : noChangeView, count: data.change?.length },
  { view: "rules", name: "Rules", draw: rulesView, count: data.rules?.length },
  { view: "files", name: "Files", draw: filesView, count: files.length },
  { view: "functions", name: "Functions", draw: functionsView, count: data.functionCount },
  { view: "map", name: "Map", draw: mapView },
];

export const tabLinks = TABS.map(({ view, name, count }) =>
  make("a", { href: addressOf(view) }, name, count > 0 && [" ", make("small", {}, number(count))]),
);

const main = document.getElementById("view");
let [scrollTimer, hasNavigated] = [0, false];

function controlsOfView() {
  return [...main.querySelectorAll("a, button, input")];
}

function rememberPlace() {
  clearTimeout(scrollTimer);
  remember({ scroll: scrollY, focus: controlsOfView().indexOf(document.activeElement) });
  // A list's tab leads back to it as it was filtered and sorted.
  const at = TABS.findIndex(({ view }) => view === currentView());
  if (at > 0) tabLinks[at].href = location.hash;
}

function restorePlace() {
  const target = main.querySelector(".target");
  if (remembered("scroll") !== undefined) {
    (controlsOfView()[remembered("focus")] ?? target ?? main).focus({ preventScroll: true });
    scrollTo(0, remembered("scroll"));
    return;
  }
  scrollTo(0, 0);
  if (target?.matches("tr")) reveal(target);
  else if (target) target.focus();
  else if (hasNavigated) main.focus({ preventScroll: true });
}

function showView(verdict) {
  clearTimeout(scrollTimer);
  const isSource = currentView() === "file";
  const tab = isSource ? null : (TABS.find(({ view }) => view === currentView()) ?? TABS[0]);
  TABS.forEach((own, at) => {
    tabLinks[at].ariaCurrent = own === tab ? "page" : null;
  });
  document.title = `${tab?.name ?? parameter("path")} · ${verdict} · Coverage`;
  // The sources are at the page's end, which the browser may not have reached.
  if (document.readyState === "loading" && (isSource || tab.view === "change")) {
    fill(main, make("p.faint", {}, "Loading…"));
    document.addEventListener("DOMContentLoaded", () => showView(verdict), { once: true });
    return;
  }
  fill(main, tab ? tab.draw() : sourceView());
  if (remembered("isFromWithin") === undefined) remember({ isFromWithin: hasNavigated });
  restorePlace();
}

export function openTab(at) {
  tabLinks[at]?.click();
}

/** `verdict` is for the window's title. */
export function startRouter(verdict) {
  history.scrollRestoration = "manual";
  addEventListener("scroll", () => {
    clearTimeout(scrollTimer);
    scrollTimer = setTimeout(rememberPlace, SCROLL_PAUSE);
  });
  addEventListener("click", (event) => event.target.closest("a") && rememberPlace(), true);
  addEventListener("beforeunload", rememberPlace);
  addEventListener("popstate", () => {
    hasNavigated = true;
    showView(verdict);
  });
  showView(verdict);
}
