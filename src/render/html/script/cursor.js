// The line that the reader is on, and moving it from gap to gap.
import { currentView, setParameters } from "./address.js";
import { make } from "./dom.js";

/** The part of the window that the bar of the row's file doesn't hide. */
function clearArea(row) {
  const bar = row.closest(".file").querySelector(".filebar").getBoundingClientRect();
  return { top: Math.max(0, bar.bottom), bottom: innerHeight };
}

/** Negative if the row is above the window, positive if below, and 0 if it is in view. */
function offScreen(row) {
  const [box, area] = [row.getBoundingClientRect(), clearArea(row)];
  if (box.top < area.top - 1) return -1;
  return box.top + Math.min(box.height, 40) > area.bottom ? 1 : 0;
}

export function reveal(row) {
  row.focus({ preventScroll: true });
  if (offScreen(row)) scrollBy(0, row.getBoundingClientRect().top - innerHeight * 0.4);
}

export function moveTo(row) {
  for (const other of document.querySelectorAll("tr.target")) other.classList.remove("target");
  row.classList.add("target");
  reveal(row);
  if (currentView() === "file") setParameters({ line: row.dataset.line });
}

/** To the next row that fits `selector`, from the cursor if that is in view, else from the window. */
function step(selector, direction) {
  const rows = [...document.querySelectorAll(selector)];
  if (direction < 0) rows.reverse();
  const cursor = document.querySelector("tr.target");
  const beyond = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const found =
    cursor && !offScreen(cursor)
      ? rows.find((row) => cursor.compareDocumentPosition(row) & beyond)
      : rows.find((row) => offScreen(row) !== -direction);
  if (found) moveTo(found);
  return found;
}

export function stepToLine(direction) {
  step("tr.line", direction);
}

export function stepToGap(direction) {
  let found = step("tr.gap", direction);
  const moreFiles = document.querySelector(".changes > .more");
  if (!found && direction > 0 && moreFiles) {
    moreFiles.click();
    found = step("tr.gap", direction);
  }
  const status = document.querySelector(".gaps [role=status]");
  if (status) status.textContent = found ? "" : `No gap ${direction > 0 ? "below" : "above"}`;
}

export function toggleParts() {
  const areHidden = document.body.classList.toggle("without-parts");
  document.querySelector(".gaps [aria-pressed]")?.setAttribute("aria-pressed", !areHidden);
}

export function gapControls() {
  const ariaPressed = `${!document.body.classList.contains("without-parts")}`;
  return make(
    "div.gaps",
    {},
    make("span.faint", { role: "status" }),
    make("button", { onclick: () => stepToGap(-1), title: "Previous gap (p)", ariaLabel: "Previous gap" }, "↑"),
    make("button", { onclick: () => stepToGap(1), title: "Next gap (n)" }, "↓ Next gap"),
    make("button", { onclick: toggleParts, title: "Show each branch's count (b)", ariaPressed }, "Branches"),
  );
}
