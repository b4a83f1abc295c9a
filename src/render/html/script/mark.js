// The signs and words by which lines differ, so that none depends on colour.
import { marksAt } from "./data.js";
import { make, number } from "./dom.js";

/** Whether a line ran. */
export const STATES = {
  hit: { sign: "✓", meaning: "ran" },
  miss: { sign: "✗", meaning: "never ran" },
  part: { sign: "◐", meaning: "ran in part" },
  excluded: { sign: "⊘", meaning: "excluded" },
};

/** What the change did to a line: `Mark` in `marks.rs`. The gravest come first. */
export const MARKS = {
  lost: { sign: "▼", word: "lost", meaning: "it, or a part, ran in the baseline and no longer does", isGap: true },
  dropped: { sign: "▽", word: "dropped out", meaning: "ran in the baseline, and is in no report now", isGap: true },
  uncovered: { sign: "!", word: "uncovered", meaning: "new, and never ran", isGap: true },
  unmeasured: { sign: "?", word: "unmeasured", meaning: "code that no report measures", isGap: true },
  partial: { sign: "±", word: "partial", meaning: "new, and ran only in part", isGap: true },
  flaky: { sign: "~", word: "flaky", meaning: "comes and goes, so it isn't lost" },
  new: { sign: "+", word: "new", meaning: "new, and ran" },
  changed: { sign: "·", word: "changed", meaning: "new, but no report counts this line" },
  refactored: { sign: "=", word: "refactored", meaning: "only reformatted, moved or renamed" },
};

export function markTag(mark, count) {
  const { sign, word, meaning } = MARKS[mark];
  const text = count ? ` ${number(count)} ${word}` : ` ${word}`;
  return make(`span.tag.${mark}`, { title: meaning }, sign, make("span", {}, text));
}

/** How many of a file's lines have each mark. */
export function markCounts(path) {
  const lines = new Map();
  for (const [first, last, mark] of marksAt.get(path) ?? []) {
    lines.set(mark, (lines.get(mark) ?? 0) + last - first + 1);
  }
  return lines;
}

/** New lines are left to the patch figure, which counts only those that can run. */
export function countTags(lines) {
  const marks = Object.keys(MARKS).filter((mark) => mark !== "new" && mark !== "changed" && lines.has(mark));
  return marks.map((mark) => markTag(mark, lines.get(mark)));
}

/** `marks` is a map or a set of those that need explaining. */
export function legend(marks) {
  const states = Object.values(STATES).map(({ sign, meaning }) => make("li", {}, `${sign} ${meaning}`));
  const shown = Object.keys(MARKS).filter((mark) => marks.has(mark));
  const tags = shown.map((mark) => make("li", {}, markTag(mark), ` ${MARKS[mark].meaning}`));
  return make("details", {}, make("summary", {}, "What the signs mean"), make("ul.legend", {}, states, tags));
}

/** How many lines have each mark, in all files. */
export function allMarkCounts() {
  const lines = new Map();
  for (const path of marksAt.keys()) {
    for (const [mark, count] of markCounts(path)) lines.set(mark, (lines.get(mark) ?? 0) + count);
  }
  return lines;
}
